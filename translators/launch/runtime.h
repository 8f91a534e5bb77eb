// The command that starts one container.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_RUNTIME_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_RUNTIME_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/launch/script_builder.h"
#include "translators/launch/shell_text.h"
#include "translators/launch/volumes.h"

namespace jobglot::launch {

// Where apptainer keeps an image's entrypoint.
inline constexpr absl::string_view kRunscript = "/.singularity.d/runscript";

// Words that give a container what WritePodSetup has made. Each option has a line of its own.
inline constexpr absl::string_view kEnterPod = "${pod_enter[@]}";
inline constexpr absl::string_view kSharedMemoryOption =
    R"(--mount="type=bind,src=${pod_shm},dst=/dev/shm")";
inline constexpr absl::string_view kHostNameOption = R"(--hostname="${pod_name}")";
inline constexpr absl::string_view kPodmanHostsOption = R"("${pod_aliases[@]/#/--add-host=}")";

// The statement that fetches the container's image ahead of its start. Empty if there is no need.
std::string FetchOf(const Subject& subject);

// Adds the statements that prepare the container to `out`, and returns its command, which takes
// the shell's place or ends it. The container's `args` stand on a line of their own.
std::string WriteContainer(const Subject& subject, const std::vector<Bind>& binds, Lines& out);

// An image as the runtime spells it, and back.
std::string ImageFor(Runtime runtime, absl::string_view image);
std::string ImageFrom(Runtime runtime, absl::string_view spelled);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_RUNTIME_H_
