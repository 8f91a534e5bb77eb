#include "runtime/tasks/process_tree.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <string>
#include <string_view>

#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace jobglot::run {
namespace {

// A stopped process forks no more, so each round of stopping finds only what the last one missed.
constexpr int kMostFreezingRounds = 8;

struct ListedProcess {
  int pid;
  int parent;
  int session;
  bool is_descendant;
  bool is_chosen;
};

bool Holds(const std::vector<int>& numbers, int number) {
  for (const int each : numbers) {
    if (each == number) return true;
  }
  return false;
}

// In the order of their IDs. Empty if /proc is missing or shows another PID namespace.
std::vector<ListedProcess> ListProcesses() {
  std::vector<ListedProcess> processes;
  char self[16] = {};
  if (readlink("/proc/self", self, sizeof self - 1) < 0 || ParseNumber(self) != getpid()) return {};
  DIR* folder = opendir("/proc");
  if (folder == nullptr) return {};
  while (const dirent* entry = readdir(folder)) {
    const int pid = ParseNumber(entry->d_name).value_or(0);
    if (pid == 0) continue;
    // "PID (NAME) STATE PARENT GROUP SESSION ...", where the name may hold anything.
    const std::string stat = ReadFileOrNothing(Cat({"/proc/", pid, "/stat"}));
    std::string_view fields = stat;
    fields.remove_prefix(fields.rfind(')') + 1);
    int numbers[5];
    for (int& number : numbers) number = ParseNumber(ConsumeUntil(fields, ' ')).value_or(0);
    processes.push_back({pid, numbers[2], numbers[4], false, false});
  }
  closedir(folder);
  return processes;
}

// Adds those that are not yet in `found`, parents first. Without `sessions`, all descendants.
bool FindDescendants(const std::vector<int>* sessions, std::vector<int>& found) {
  std::vector<ListedProcess> processes = ListProcesses();
  const int self = getpid();
  for (bool changed = true; changed;) {
    changed = false;
    for (ListedProcess& process : processes) {
      if (process.is_descendant) continue;
      const auto parent =
          std::ranges::lower_bound(processes, process.parent, {}, &ListedProcess::pid);
      if (parent == processes.end() || parent->pid != process.parent) continue;
      if (parent->pid != self && !parent->is_descendant) continue;
      process.is_descendant = changed = true;
      process.is_chosen = !sessions || parent->is_chosen || Holds(*sessions, process.session);
      if (process.is_chosen && !Holds(found, process.pid)) found.push_back(process.pid);
    }
  }
  return !processes.empty();
}

bool SignalTree(int signal, const std::vector<int>* sessions) {
  const bool freeze = signal == SIGTERM || signal == SIGKILL;
  std::vector<int> found;
  for (int round = 0; round < kMostFreezingRounds; ++round) {
    const size_t known = found.size();
    if (!FindDescendants(sessions, found) && round == 0) return false;
    if (!freeze || found.size() == known) break;
    for (size_t i = known; i < found.size(); ++i) kill(found[i], SIGSTOP);
  }
  for (const int pid : found) kill(pid, signal);
  // Children go on first, so that no parent sees them stopped.
  for (size_t i = found.size(); signal == SIGTERM && i > 0; --i) kill(found[i - 1], SIGCONT);
  return true;
}

}  // namespace

void AdoptOrphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

bool SignalDescendants(int signal) {
  if (getpid() != 1) return SignalTree(signal, nullptr);
  // The first process of a container reaches all of it, and nothing else, in one call.
  kill(-1, signal);
  kill(-1, SIGCONT);
  return true;
}

bool SignalSessions(int signal, const std::vector<int>& sessions) {
  return SignalTree(signal, &sessions);
}

}  // namespace jobglot::run
