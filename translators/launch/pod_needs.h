// Finds what a job relies on because it was written for pods: its own localhost, host name or root.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_POD_NEEDS_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_POD_NEEDS_H_

#include <cstdint>
#include <set>

#include "jobglot/v1/job.pb.h"

namespace jobglot::launch {

// How likely it is that a pod needs a localhost of its own.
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

// Whether the group's commands, variables or config maps mention the host name.
bool ReadsHostName(const v1::Job& job, int group);

// The spelling of a job that was read back from a script which names its pods without an index.
inline constexpr const char* kOwnHostNames = "kubernetes:own-host-names";

// Whether the group's pods need host names of their own: to carry their index, or because there are
// several and the job may tell them apart by name.
bool NeedsHostNames(const v1::Job& job, int group);

// Whether the group's commands name a program that changes users or owners, or installs packages.
bool SeemsToNeedRoot(const v1::Job& job, int group);

bool HasProbes(const v1::TaskGroup& group);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_POD_NEEDS_H_
