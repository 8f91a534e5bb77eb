// KubeRay's submitter, the pod that runs `ray job submit`. Outside HTTPMode the operator pastes the
// entrypoint, unquoted, into that command line for bash. Ray joins the resulting words again, with
// double quotes around those that hold a space, and gives them to a second shell.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_SUBMITTER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_SUBMITTER_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/document/node.h"

namespace jobglot::kuberay {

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

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_SUBMITTER_H_
