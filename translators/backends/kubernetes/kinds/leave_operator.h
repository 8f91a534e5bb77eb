// Makes a job independent of the operator that it was written for, so that it can run on another
// manager or as another kind.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_LEAVE_OPERATOR_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_LEAVE_OPERATOR_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

// What the job becomes.
enum class NewForm : uint8_t {
  // A plain Job, which has one group.
  kJob,
  // A workload that is best with one group, but can have several.
  kFewGroups,
  // Any other workload, or a job of another manager.
  kAnyGroups,
};

struct NewHome {
  NewForm form = NewForm::kAnyGroups;
  const BackendTraits& target;
  const Context& context;
  // Called once the job has its final groups. Returns the names of all its pods, or nothing if
  // they are known only at run time.
  absl::FunctionRef<std::vector<std::string>(v1::Job&)> name_pods;
};

// Gives the job's containers what its operator would have, and removes the kind's spellings and
// native settings. The job must have such a kind.
void LeaveOperator(v1::Job& job, const NewHome& home, Report& report);

// The same for a job that was only given its kind, and so needs nothing of the operator.
void ForgetOperator(v1::Job& job, Report& report);

// Removes and reports the native settings in a workload's spec, which no other kind shares. Only
// ttlSecondsAfterFinished stays.
void DropWorkloadSettings(document::Node spec, v1::Job& job, Report& report);

// The names that a launch script gives the job's pods on the context's cluster. Nothing if it
// gives them none.
std::vector<std::string> PodNamesOnNodes(const v1::Job& job, const BackendTraits& target,
                                         const Context& context);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_LEAVE_OPERATOR_H_
