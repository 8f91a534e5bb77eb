#include "runtime/tasks/spawn.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string_view>

#include "runtime/base/system.h"

namespace jobglot::run {
namespace {

const std::string& WantedFolder(const Launch& launch, const Task& task) {
  return task.folder.empty() ? launch.folder : task.folder;
}

// All that follows runs in the new process, whose memory the program will replace.

void ResetSignals() {
  for (int signal = 1; signal < NSIG; ++signal) ::signal(signal, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

void Connect(int fd, int standard_fd) {
  dup2(fd >= 0 ? fd : open("/dev/null", O_RDWR | O_CLOEXEC), standard_fd);
}

void EnterFolder(const Launch& launch, const Task& task) {
  const std::string& folder = WantedFolder(launch, task);
  if (folder.empty() || chdir(folder.c_str()) == 0) return;
  const bool gives_up = launch.fallback_folder.empty();
  PrintError({launch.error_prefix, "couldn't chdir to `", folder, "': ", LastError(),
              gives_up ? "" : Cat({": going to ", launch.fallback_folder, " instead"})});
  if (gives_up || chdir(launch.fallback_folder.c_str()) != 0) _exit(EXIT_FAILURE);
}

void OpenInput(const Launch& launch, const Task& task) {
  if (task.input_from_client || task.input_file.empty()) return;
  const int file = open(task.input_file.c_str(), O_RDONLY | O_CLOEXEC);
  if (file >= 0 && dup2(file, STDIN_FILENO) >= 0) return;
  PrintError({launch.error_prefix, "cannot read ", task.input_file, ": ", LastError()});
  _exit(EXIT_FAILURE);
}

void ApplyLimits(const Host& host, const Launch& launch) {
  prlimit(0, RLIMIT_NOFILE, &host.open_files, nullptr);
  for (const Limit& wanted : launch.limits) {
    rlimit limit;
    if (getrlimit(wanted.resource, &limit) != 0) continue;
    limit.rlim_cur = std::min<rlim_t>(wanted.value, limit.rlim_max);
    prlimit(0, static_cast<decltype(RLIMIT_NOFILE)>(wanted.resource), &limit, nullptr);
  }
}

Environment EnvironmentOf(const Host& host, const NodeLaunch& part, const Task& task,
                          const TaskEnds& ends) {
  const Launch& launch = part.launch;
  Environment environment = launch.over_replica_environment ? host.environment : launch.environment;
  if (launch.over_replica_environment) {
    for (const std::string& entry : launch.environment.entries) environment.Apply(entry);
  }
  for (const std::string& entry : host.own_variables) environment.Apply(entry);
  for (const std::string& change : task.variables) {
    environment.Apply(ReplaceAll(change, ends.port == 0 ? "" : kChannelPort, Cat({ends.port})));
  }
  if (!launch.pid_variable.empty()) environment.Set(launch.pid_variable, getpid());
  // Unlike the original, the copy stays open in the program.
  if (ends.channel >= 0) environment.Set(launch.channel_variable, dup(ends.channel));
  return environment;
}

// As execve takes them, and with this node's private folder in place of the caller's.
char* const* ForThisNode(const Words& words, const Host& host, const NodeLaunch& part) {
  char** list = new char*[words.size() + 1]();
  for (size_t next = 0; const std::string& word : words) {
    list[next++] = (new std::string(ReplaceAll(word, part.caller_folder, host.folder)))->data();
  }
  return list;
}

[[noreturn]] void BecomeTask(const Host& host, const NodeLaunch& part, const Task& task,
                             const TaskEnds& ends) {
  const Launch& launch = part.launch;
  setsid();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  ResetSignals();
  Connect(ends.input, STDIN_FILENO);
  Connect(ends.output, STDOUT_FILENO);
  Connect(ends.error, STDERR_FILENO);
  if (launch.umask >= 0) umask(launch.umask);
  EnterFolder(launch, task);
  OpenInput(launch, task);

  const Environment environment = EnvironmentOf(host, part, task, ends);
  // A script may have made its TMPDIR on the first node only.
  MakeFoldersOf(Cat({environment.Get("TMPDIR"), "/"}));
  char* const* const variables = ForThisNode(environment.entries, host, part);
  char* const* const arguments = ForThisNode(task.command, host, part);
  std::string program = Cat({task.command.empty() ? "" : arguments[0]});
  if (program.find('/') == std::string::npos) {
    const std::string_view path =
        (environment.Has("PATH") ? environment : host.environment).Get("PATH");
    const std::string found =
        FindProgram(program, ReplaceAll(path, part.caller_folder, host.folder));
    if (!found.empty()) program = found;
  }
  ApplyLimits(host, launch);
  execve(program.c_str(), arguments, variables);
  const int error = errno;
  PrintError({launch.error_prefix, "execve(): ", program, ": ", LastError()});
  _exit(error);
}

}  // namespace

const std::string& FolderOf(const Launch& launch, const Task& task) {
  const std::string& folder = WantedFolder(launch, task);
  const bool is_there = access(folder.c_str(), X_OK) == 0;
  return is_there || launch.fallback_folder.empty() ? folder : launch.fallback_folder;
}

int Spawn(const Host& host, const NodeLaunch& part, const Task& task, const TaskEnds& ends) {
  const int pid = _Fork();  // With one thread, fork() would add only size.
  if (pid == 0) BecomeTask(host, part, task, ends);
  return pid;
}

}  // namespace jobglot::run
