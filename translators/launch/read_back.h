// Reads a job's fields back from a launch script. A backend calls ReadBack, then MergeFields, then
// ConfirmReadBack. If one fails on a script for which IsLaunchScript holds, it has been edited.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_READ_BACK_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_READ_BACK_H_

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/launch/container_settings.h"

namespace jobglot::launch {

struct ScriptFields {
  // Only the fields that a ScriptWriter writes are set.
  v1::Job job;
  // The runtime that starts the containers with an image.
  ContainerRuntime runtime = ContainerRuntime::kNone;
};

// Whether a ScriptWriter wrote the script: it has the hash line or a container's annotation.
bool IsLaunchScript(absl::string_view script);

// The fields that the script seems to state. Unknown statements are skipped, so this is a guess.
std::optional<ScriptFields> ReadBack(absl::string_view script);

// Replaces the parts of `job` that a ScriptWriter writes with those of `fields`, which has no more
// groups. The resources and settings of a group's first container stay with its first main one.
void MergeFields(const v1::Job& fields, v1::Job& job);

// Checks the guess, and moves scripts and wrappers from the job's commands to their own fields.
// `writes_same_script` must write `job` again, and compare the two scripts' ComparableForm.
bool ConfirmReadBack(v1::Job& job, absl::FunctionRef<bool()> writes_same_script);

// The script without what a person or another release may change freely: its comments other than
// the "#!" line, its helpers unless one is edited, and the words that only call those helpers.
std::string ComparableForm(absl::string_view script);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_READ_BACK_H_
