// What a job takes for granted because it was written as a pod.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_POD_NEEDS_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_POD_NEEDS_H_

#include <cstdint>
#include <set>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::launch {

// A group's spelling, before the name of a host volume that is made as an empty file if need be.
inline constexpr absl::string_view kCreateHostFile = "create-host-file:";

// Likewise, before the letter of `test` that a host volume must pass, a colon and the volume's
// name.
inline constexpr absl::string_view kCheckHostPath = "check-host-path:";

enum class LocalhostUse : uint8_t {
  kNone,
  // Containers run side by side, or the job names localhost.
  kPossible,
  // Containers run side by side, and the job names localhost or a port.
  kLikely,
};

LocalhostUse LocalhostUseOf(const v1::Job& job, int group);

// The TCP ports that the group's containers are known to listen on.
std::set<int32_t> ListeningPortsOf(const v1::TaskGroup& group);

// The fact that a pod's host name ends in. Unspecified if the group's pods have no index.
v1::Fact IndexInHostName(const v1::TaskGroup& group);

// Whether the group's commands, variables or config maps speak of the host name.
bool ReadsHostName(const v1::Job& job, int group);

// Whether the group's pods need host names of their own: to carry their index, or because there are
// several and the job may tell them apart by name.
bool NeedsHostNames(const v1::Job& job, int group);

// Whether the group's commands name a program that changes users or owners, or installs packages.
bool SeemsToNeedRoot(const v1::Job& job, int group);

bool HasProbes(const v1::TaskGroup& group);

// Whether the job needs a launch script for one of the above, or to make a host path.
bool NeedsPodSetup(const v1::Job& job);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_POD_NEEDS_H_
