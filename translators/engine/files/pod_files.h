// Included files on a manager with pods, where a ConfigMap of the job's own holds them.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_FILES_POD_FILES_H_
#define JOBGLOT_TRANSLATORS_ENGINE_FILES_POD_FILES_H_

#include <optional>
#include <string>

#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"

namespace jobglot::files {

// Adds the ConfigMap, and to every group a volume that shows it.
void AddFilesVolume(v1::Job& job);

// Makes the files appear in `folder` of one main container. If `folder` is empty, the container
// starts in a scratch volume that holds them. Returns whether they are read-only there.
bool MountFiles(v1::Job& job, ContainerId id, std::string folder, Report& report);

// Whether a group has the volume that AddFilesVolume adds.
bool HasFilesVolume(const v1::TaskGroup& group);

// The inverse of MountFiles, for a job whose `files` are restored. Returns the folder.
std::optional<std::string> UnmountFiles(v1::Job& job, ContainerId id, Report& report);

// Restores the job's `files` from the ConfigMap. False if that or a volume has been changed.
bool ReadFilesVolume(v1::Job& job);

// Removes the ConfigMap and the volumes. False if a container still uses one.
bool RemoveFilesVolume(v1::Job& job);

}  // namespace jobglot::files

#endif  // JOBGLOT_TRANSLATORS_ENGINE_FILES_POD_FILES_H_
