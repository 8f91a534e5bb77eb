// How the first replica gets from its own start to the script's.
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string>
#include <vector>

#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/job/launch.h"
#include "runtime/job/manager.h"
#include "runtime/job/state.h"
#include "runtime/replica/admission.h"
#include "runtime/replica/leader.h"
#include "runtime/replica/naming.h"
#include "runtime/wire/hmac.h"
#include "runtime/wire/message.h"
#include "runtime/wire/network.h"
#include "runtime/wire/records.h"
#include "runtime/wire/resolver.h"

namespace jobglot::run {
namespace {

constexpr size_t kMostNamesInLine = 10;
// Longer than a cluster's DNS keeps an answer, which is 30 seconds as a rule.
constexpr int64_t kDnsPatienceMs = 60'000;
constexpr int kDnsPauseMs = 500;
constexpr int kScriptWindow = 512 * 1024;

// After a restart, DNS may still give the address of the pod that was replaced.
bool Resolves(const std::string& host, const Node& node, bool to_its_address) {
  for (const Address& address : Resolve(host)) {
    if (!to_its_address || address.Text() == node.address) return true;
  }
  return false;
}

}  // namespace

void Leader::ListAbsent(const char* complaint) {
  std::string names;
  size_t count = 0;
  for (size_t node = 1; node < peers_.size(); ++node) {
    if (peers_[node].present || ++count > kMostNamesInLine) continue;
    Append(names, {count > 1 ? ", " : "", "replica ", node, " (", setup_.place.hosts[node], ")"});
  }
  if (count > kMostNamesInLine) Append(names, {" and ", count - kMostNamesInLine, " more"});
  if (gate_.refused() > 0) names += ". A peer without the job's key was refused";
  replica_.Say({complaint, names});
}

void Leader::Gather() {
  std::string error;
  if (peers_.size() > 1 && !gate_.Open(error)) return Stop(Ending::kFinal, {error});
  Patience patience(setup_.place.wait_ms);
  while (!stopping_) {
    size_t present = 1;
    for (Peer& peer : peers_) {
      present += peer.present;
      if (!peer.present || peer.introduction.age_ms < 0) continue;
      // The manager stops the job as soon as the oldest replica's time is up.
      const int64_t age = std::min<int64_t>(peer.introduction.age_ms, INT64_MAX / 4);
      setup_.place.counted_from = std::min(setup_.place.counted_from, NowMs() - age);
      peer.introduction.age_ms = -1;
    }
    if (present == peers_.size()) break;
    if (const char* complaint = patience.Complaint()) ListAbsent(complaint);
    if (patience.exhausted()) return Stop(Ending::kFinal, {"the job cannot start"});
    patience.Watch(poller_);
    Turn();
  }
}

void Leader::DescribeNodes() {
  Place& place = setup_.place;
  peers_[0].introduction = replica_.Introduce();
  std::vector<const Introduction*> replicas;
  for (const NodeSize& size : setup_.plan.nodes) {
    const Introduction& replica = peers_[replicas.size()].introduction;
    replicas.push_back(&replica);
    place.restarts = std::max(place.restarts, replica.restarts);
    Node& node = job_.nodes.emplace_back();
    node.group = size.group;
    node.gpus = replica.gpus;
    const size_t gpus = node.gpus.size();
    node.free = node.total = {size.cpus, size.memory_mb,
                              gpus >= kMostGpusOnNode ? UINT64_MAX : (uint64_t{1} << gpus) - 1};
  }
  if (peers_.size() == 1) {
    job_.nodes[0].name = HostName();
    job_.nodes[0].address = Address::Loopback().Text();
    return;
  }
  const NamingResult naming = NameNodes(place.hosts, replicas, job_.nodes);
  added_hosts_ = naming.hosts;
  needs_dns_ = naming.needs_dns;
}

// No peer's name is asked for before all have come, since a negative answer would be cached.
void Leader::AwaitNames() {
  DescribeNodes();
  const Place& place = setup_.place;
  const int64_t deadline = NowMs() + std::min(kDnsPatienceMs, place.wait_ms);
  for (size_t node = 0; needs_dns_ && node < peers_.size() && !stopping_;) {
    const std::string& host = place.hosts[node];
    if (IsNumericHost(host) || Resolves(host, job_.nodes[node], place.restarts > 0)) {
      ++node;
    } else if (NowMs() >= deadline) {
      return replica_.Say({host, " does not resolve yet; starting anyway"});
    } else {
      for (const int64_t again = NowMs() + kDnsPauseMs; NowMs() < again; Turn())
        poller_.WakeAt(again);
    }
  }
}

void Leader::StartScript() {
  const Settings& settings = setup_.settings;
  Place& place = setup_.place;
  for (size_t node = 1; node < peers_.size(); ++node) {
    const Naming naming = {job_.nodes[node].name, job_.nodes[node].address, added_hosts_};
    peers_[node].link.Send(
        {.type = Type::kNaming, .number = place.restarts, .data = Encode(naming)});
  }
  std::string error;
  if (!replica_.Settle({job_.nodes[0].name, job_.nodes[0].address, added_hosts_}, error)) {
    return Stop(Ending::kFinal, {error});
  }
  const Words& command = replica_.script_command();
  if (command.empty()) return Stop(Ending::kFinal, {"the first replica was given no script"});

  place.counted_from = std::min(place.counted_from, NowMs());
  job_.id = 1'000'000 + HmacNumber(place.job_id, "job number") % 9'000'000;
  job_.array_index = place.array_index;
  job_.restarts = place.restarts;
  job_.may_requeue = !settings.no_requeue;
  job_.start_time = time(nullptr) - (NowMs() - place.counted_from) / 1000;
  job_.time_limit = settings.time_limit;
  job_.variables = replica_.host().environment;
  job_.command = settings.script ? setup_.folder.PathOf("script") : command[0];
  job_.folder = CurrentFolder();
  setup_.manager->prepare(settings, job_);
  setup_.prepare_more(job_);

  NodeLaunch part;
  part.launch.environment = job_.variables;
  part.launch.append = settings.append;
  part.launch.whole_lines = false;
  part.launch.keep_leftovers = true;
  part.launch.error_prefix = "jobglot-run: ";
  part.launch.pid_variable = setup_.manager->pid_variable;
  part.numbers.push_back(0);
  Task& task = part.tasks.emplace_back();
  task.command = command;
  task.input_file = job_.input;
  task.output = {false, !job_.output.empty(), job_.output};
  task.error = job_.error.empty() ? task.output : Destination{false, true, job_.error};
  replica_.Deliver({.type = Type::kStart, .number = kScriptWindow, .data = Encode(part)});
}

}  // namespace jobglot::run
