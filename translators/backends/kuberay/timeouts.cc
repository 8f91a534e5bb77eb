#include "translators/backends/kuberay/timeouts.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/kuberay/model.h"
#include "translators/core/quantity.h"
#include "translators/launch/differences.h"
#include "translators/ray_job/work.h"

namespace jobglot::kuberay {
namespace {

// The exit code of timeout(1), which the driver and the head's wrapper use too.
constexpr int kTimedOut = 124;
// What an attempt needs beyond its limit, to start and stop Ray.
constexpr int64_t kSecondsAroundAttempt = 120;

bool LimitsRetriedAttempts(const v1::Job& job) {
  return job.time_limit().seconds() > 0 && job.retries().limit() > 0;
}

}  // namespace

void RetryTimeouts(v1::Job& job, Report& report) {
  // The driver limits the elements of an array.
  if (!LimitsRetriedAttempts(job) || job.has_array()) return;
  if (absl::c_any_of(job.groups(), [](const v1::TaskGroup& group) {
        return !group.containers(0).wrapper().empty();
      })) {
    return report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, "time_limit",
                      "KubeRay does not retry an attempt that runs out of time",
                      "set deadline in its place, or allow no retries");
  }
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    if (!HasEntrypoint(group.containers(0))) continue;
    group.mutable_containers(0)->set_wrapper(
        absl::StrCat("exec timeout -k ", std::max<int64_t>(launch::GraceOf(group), 1), " ",
                     job.time_limit().seconds(), " \"$@\"\n"));
  }
  job.clear_time_limit();
  report.Add(Code::kConverted, "time_limit",
             "`timeout` limits each attempt, since KubeRay would not retry after its own limit");
}

int64_t MakeTimeoutFinal(v1::Job& job, const BackendTraits& target, Report& report) {
  if (!LimitsRetriedAttempts(job)) return 0;
  auto& rules = *job.mutable_retries()->mutable_exit_rules();
  v1::ExitRule& rule = *rules.Add();
  rule.set_action(v1::EXIT_ACTION_FAIL_JOB);
  rule.add_codes(kTimedOut);
  std::rotate(rules.pointer_begin(), rules.pointer_end() - 1, rules.pointer_end());
  report.Add(Code::kConverted, "time_limit",
             absl::StrCat("an attempt that runs out of time ends with exit code ", kTimedOut,
                          ", which is not retried"));
  if (target.Includes(ray_job::kRay)) return 0;
  const int64_t seconds = job.time_limit().seconds();
  job.clear_time_limit();
  // One allocation holds all attempts.
  if (target.allocates_nodes() && !job.has_deadline()) {
    job.mutable_deadline()->set_seconds(
        SaturatingMultiply(seconds + kSecondsAroundAttempt, int64_t{job.retries().limit()} + 1));
  }
  return seconds;
}

void RestoreTimeLimit(int64_t seconds, v1::Job& job) {
  if (seconds <= 0) return;
  job.mutable_time_limit()->set_seconds(seconds);
  auto& rules = *job.mutable_retries()->mutable_exit_rules();
  if (!rules.empty() && rules[0].codes_size() == 1 && rules[0].codes(0) == kTimedOut) {
    rules.erase(rules.begin());
  }
}

}  // namespace jobglot::kuberay
