// What a pod has before its containers start: its host name, its /dev/shm and its localhost.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_POD_SETUP_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_POD_SETUP_H_

#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/launch/script_builder.h"
#include "translators/launch/shell_text.h"

namespace jobglot::launch {

// Whether the script gives the group's pods host names of their own, where its runtime can.
bool NamesPods(const v1::Job& job, int group);

// Whether WritePodSetup makes folders, which only a supervisor removes.
bool SetupMakesFolders(absl::Span<const Subject> members, bool supervised);

// Adds the statements for one replica with these containers. They follow from the job's fields and
// state none, so they belong in a marked block.
void WritePodSetup(absl::Span<const Subject> members, bool supervised, Lines& out);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_POD_SETUP_H_
