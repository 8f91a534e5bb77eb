// The spec of a batch Job: how many pods it runs, and what follows a failure.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SPEC_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SPEC_H_

#include <array>
#include <cstdint>
#include <optional>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

// The API server's bound on an Indexed Job's parallelism, and on indices with limits of their own.
inline constexpr int64_t kMaxTrackedIndices = 100'000;

inline constexpr int32_t kDefaultBackoffLimit = 6;
inline constexpr std::array<absl::string_view, 2> kJobRestartPolicies = {"Never", "OnFailure"};

// The count at `key`, which is not taken. Reports one that is out of range.
std::optional<int64_t> PeekCount(const document::Cursor& spec, absl::string_view key);

// Takes a Job's counts, retries and deadline. `suspend` and the template are left to the caller.
void ReadJobSpec(const document::Cursor& spec, v1::Job& job);

// The spec without its template. Adds to `pod_spec` what the Job needs there.
document::Node WriteJobSpec(const v1::Job& job, const Layout& layout, document::Node& pod_spec,
                            Report& report);

// Reports a count of failures that the workloads of a split array would have to share.
void ReportSplitRetries(const v1::Job& job, const Layout& layout, Report& report);

// Reports that restarts in place rule out a podFailurePolicy.
void ReportLostNodesCount(Report& report);

// Takes the policy of a Job's `spec` into the job's retries if it would be written again as it is,
// and returns whether it did. Otherwise all of it stays native, since the order of rules matters.
bool TakeFailurePolicy(const document::Cursor& spec, v1::Job& job);

// Adds the policy for the pods of `group` to a Job's `spec`: the writer's `own_rules`, which may be
// an empty list, and the job's exit rules. `per_index`: the Job has a backoffLimitPerIndex.
void AddFailurePolicy(const v1::Job& job, const v1::TaskGroup& group, document::Node own_rules,
                      bool per_index, document::Node& spec);

// Reports the exit rules that act otherwise in such a policy.
void ReportExitRules(const v1::Job& job, const Layout& layout, bool per_index, Report& report);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_JOB_SPEC_H_
