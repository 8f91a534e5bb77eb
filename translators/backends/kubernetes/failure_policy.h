// A Job's podFailurePolicy: the job's exit rules, and the rule for a pod that loses its node.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_FAILURE_POLICY_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_FAILURE_POLICY_H_

#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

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

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_FAILURE_POLICY_H_
