// The command that starts one container under Apptainer, Podman or pyxis, or directly on the node.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_CONTAINER_RUNTIME_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_CONTAINER_RUNTIME_H_

#include <array>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/launch/script_builder.h"

namespace jobglot::launch {

// Where Apptainer keeps an image's entrypoint.
inline constexpr absl::string_view kRunscript = "/.singularity.d/runscript";

// Podman's option for each PullPolicy.
inline constexpr auto kPodmanPulls =
    std::to_array<absl::string_view>({"", " --pull=always", " --pull=missing", " --pull=never"});

// Words that give a container what WritePodSetup has made. Each option has a line of its own.
inline constexpr absl::string_view kEnterPod = "${pod_enter[@]}";
inline constexpr absl::string_view kSharedMemoryOption =
    R"(--mount="type=bind,src=${pod_shm},dst=/dev/shm")";
inline constexpr absl::string_view kHostNameOption = R"(--hostname="${pod_name}")";
inline constexpr absl::string_view kPodmanHostsOption = R"("${pod_aliases[@]/#/--add-host=}")";

// The statement that pulls the container's image ahead of its start. Empty if there is no need.
std::string PullCallOf(const ContainerContext& context);

// Adds the statements that prepare the container to `out`, and returns its command, which replaces
// or ends the shell. The command has a line for the runtime, one for each of its options, one for
// the image and the program, and one for the container's `args`.
std::string WriteContainer(const ContainerContext& context, Lines& out);

struct ContainerCommand {
  ContainerRuntime runtime = ContainerRuntime::kNone;
  absl::Span<const Word> program;
  absl::Span<const Word> args;
};

// The inverse of WriteContainer, for a command's first line and its continuation lines. The image
// and the runtime's options go to `container`, where a mount names its volume's shell variable.
ContainerCommand ParseCommand(absl::Span<const Word> first_line,
                              absl::Span<const std::vector<Word>> lines, v1::Container& container);

// The job's name for an image that the script names in the runtime's own syntax.
std::string FromRuntimeImage(ContainerRuntime runtime, absl::string_view reference);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_CONTAINER_RUNTIME_H_
