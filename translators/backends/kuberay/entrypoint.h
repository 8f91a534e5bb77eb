// What a RayJob runs, which is its entrypoint and its runtime environment, and how these pass
// through KubeRay's submitter.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_ENTRYPOINT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_ENTRYPOINT_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::kuberay {

// Reads an entrypoint and its `env_vars` as a Jobs API request. The job has no groups if that
// fails.
v1::Job WorkOf(const std::string& entrypoint, document::Node env_vars, const Limits& limits);

// Both fill the head's first container, which must exist. With `take_variables`, plain env_vars
// become that container's variables.
void ReadEntrypoint(const document::Cursor& spec, const Limits& limits, ParsedJob& parsed);
void ReadRuntimeEnv(const document::Cursor& spec, const Limits& limits, bool take_variables,
                    ParsedJob& parsed);

// The submitter is the pod that runs `ray job submit`. Outside HTTPMode the operator pastes the
// entrypoint, unquoted, into that command line for bash. Ray joins the resulting words again, with
// double quotes around those that hold a space, and gives them to a second shell.

// Whether `entrypoint` means the same after both shells as it would to one.
bool SurvivesSubmitter(absl::string_view entrypoint);

// Whether text inside the runtime environment or the metadata arrives unchanged. The operator puts
// those in double quotes.
bool SurvivesQuoting(absl::string_view text);

// Puts shell text in a variable of the head's container, and gives an entrypoint that runs it.
std::string PassInVariable(absl::string_view text, v1::Container& head);

// The inverse: the text, if `entrypoint` runs the head's last variable, which is then removed.
std::optional<std::string> TakeFromVariable(absl::string_view entrypoint, v1::Container& head);

// A submitterPodTemplate for the head's pod template. Null if the operator's own will do, unless
// `always` is set. `gpus` says whether the pod's selectors were meant for nodes with GPUs.
document::Node SubmitterFor(const document::Node& head, bool gpus, bool always);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_ENTRYPOINT_H_
