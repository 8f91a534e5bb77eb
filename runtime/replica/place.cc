#include "runtime/replica/place.h"

#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "runtime/contract.h"
#include "runtime/job/state.h"
#include "runtime/replica/folder.h"

namespace jobglot::run {
namespace {

constexpr char kPodIndex[] = "JOB_COMPLETION_INDEX";
constexpr char kRankFact[] = "JOBGLOT_RANK";
constexpr char kHostsFact[] = "JOBGLOT_HOSTS";
constexpr char kAllHostsFact[] = "JOBGLOT_ALL_HOSTS";
constexpr char kArrayIndexFact[] = "JOBGLOT_ARRAY_INDEX";

int64_t SmallNumber(const Environment& environment, const char* name, int64_t fallback) {
  return std::min<int64_t>(environment.Number(name, fallback), INT32_MAX - 1);
}

bool SetFactsOfPod(const Settings& settings, int64_t nodes, Environment& environment,
                   std::string& error) {
  const int64_t index = environment.Number(kPodIndex, -1);
  const int64_t elements = std::max<int64_t>(settings.array.size(), 1);
  if (index < 0 || index >= nodes * elements) {
    return Fail(error,
                {kPodIndex, " is '", environment.Get(kPodIndex), "', but the job has ",
                 nodes * elements, " pods. Change its size in the script and convert it again"});
  }
  Words hosts;
  for (int64_t pod = index - index % nodes; std::cmp_less(hosts.size(), nodes); ++pod) {
    hosts.push_back(ReplaceAll(environment.Get(contract::kPodsVariable), "*", Cat({pod})));
  }
  environment.Set(kRankFact, index % nodes);
  environment.Set("JOBGLOT_SIZE", nodes);
  for (const char* name : {kHostsFact, kAllHostsFact}) environment.Set(name, Join(hosts, ","));
  if (!settings.array.empty()) environment.Set(kArrayIndexFact, settings.array[index / nodes]);
  return true;
}

bool FindNode(const Settings& settings, const Plan& plan, const Environment& environment,
              Place& place, std::string& error) {
  place.hosts =
      Split(environment.Get(environment.Has(kAllHostsFact) ? kAllHostsFact : kHostsFact), ',');
  if (place.hosts.size() != plan.nodes.size()) {
    return Fail(error, {"the job has ", plan.nodes.size(), " nodes, but ", kHostsFact, " names ",
                        place.hosts.size()});
  }
  int64_t rank = environment.Number(kRankFact, -1);
  for (const NodeSize& node : plan.nodes) {
    if (node.group == settings.group && rank-- == 0) return true;
    ++place.node;
  }
  return Fail(error, {kRankFact, " is '", environment.Get(kRankFact),
                      "', which is no node of group ", settings.group});
}

// Kubernetes counts from before it pulls the image, which is when it makes the runtime's volume.
int64_t PodStart(const Settings& settings, const Environment& environment) {
  struct stat program;
  if (!environment.Has(kPodIndex) || !ProgramPath().starts_with(contract::kFolder) ||
      stat(contract::kPath, &program) != 0) {
    return kNever;
  }
  const int64_t age = time(nullptr) - program.st_mtime;
  // A pod that old would have been stopped, so such a time is the file's own.
  return NowMs() - (age > 0 && age < settings.time_limit ? age * 1000 : 0);
}

}  // namespace

bool FindPlace(const Settings& settings, const Plan& plan, Environment& environment, Place& place,
               std::string& error) {
  const int64_t nodes = plan.nodes.size();
  if (nodes < 1 || nodes > kMostNodes)
    return Fail(error, {"a job has 1 to ", kMostNodes, " nodes"});
  if (environment.Has(contract::kPodsVariable) &&
      !SetFactsOfPod(settings, nodes, environment, error)) {
    return false;
  }
  if (nodes > 1 && !FindNode(settings, plan, environment, place, error)) return false;
  if (!settings.array.empty()) {
    place.array_index = SmallNumber(environment, kArrayIndexFact,
                                    settings.array.size() == 1 ? settings.array[0] : -1);
    if (place.array_index < 0) return Fail(error, {"an array needs ", kArrayIndexFact});
  }

  place.job_id = environment.Get(contract::kJobIdVariable);
  place.key = environment.Get(contract::kKeyVariable);
  environment.Unset(contract::kKeyVariable);
  if (place.key.empty() && place.job_id.size() >= contract::kShortestKey) place.key = place.job_id;
  if (place.key.empty() && nodes > 1) {
    return Fail(error, {"several replicas need a key. Set ", contract::kKeyVariable,
                        " to the same random text on all of them"});
  }
  if (place.job_id.empty()) place.job_id = place.key.empty() ? RandomBytes(16) : place.key;

  place.manager_restarts = environment.Has(contract::kRestartsVariable);
  place.restarts = SmallNumber(environment, contract::kRestartsVariable, 0);
  place.counted_from = PodStart(settings, environment);
  place.wait_ms = SmallNumber(environment, "JOBGLOT_WAIT_SECONDS", 1800) * 1000;
  place.silence_ms =
      std::max<int64_t>(SmallNumber(environment, "JOBGLOT_SILENCE_SECONDS", 120), 1) * 1000;
  return true;
}

}  // namespace jobglot::run
