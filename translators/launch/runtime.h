// The command that starts one container.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_RUNTIME_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_RUNTIME_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/launch/draft.h"
#include "translators/launch/shell_text.h"
#include "translators/launch/volumes.h"

namespace jobglot::launch {

// Where apptainer keeps an image's entrypoint.
inline constexpr absl::string_view kRunscript = "/.singularity.d/runscript";

// Adds the statements that prepare the container to `out`, and returns its command without `exec`.
// The container's `args` stand on a line of their own.
std::string WriteContainer(const Subject& subject, const std::vector<Bind>& binds, Lines& out);

// An image as the runtime spells it, and back.
std::string ImageFor(Runtime runtime, absl::string_view image);
std::string ImageFrom(Runtime runtime, absl::string_view spelled);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_RUNTIME_H_
