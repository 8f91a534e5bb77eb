// What a pod has before its containers start: its host name, its /dev/shm and its localhost.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_POD_SETUP_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_POD_SETUP_H_

#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/launch/script_builder.h"

namespace jobglot::launch {

// A pod's host name without its index. With several groups the name is a JobSet's:
// JOB-GROUP-0-INDEX.
std::string HostNameStem(const v1::Job& job, int group);

// Whether the script gives the group's pods host names of their own, where its runtime can.
bool SetsHostNames(const v1::Job& job, int group);

// Whether WritePodSetup makes temporary folders for a supervised replica.
bool SetupMakesFolders(absl::Span<const ContainerContext> containers);

// Adds the statements for one replica with these containers. ReadBack needs none of them, so they
// belong in a marked block.
void WritePodSetup(absl::Span<const ContainerContext> containers, bool supervised, Lines& out);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_POD_SETUP_H_
