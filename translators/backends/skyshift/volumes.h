// Between spec.volumes, where each entry is a volume and its one mount, and a group's.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_VOLUMES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_VOLUMES_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::skyshift {

// Where SkyShift mounts an empty folder in memory, without being asked.
inline constexpr absl::string_view kScratchPath = "/scratch";

// `spec` is for the group's field, and the group has its container.
void ReadVolumes(const document::Cursor& spec, v1::TaskGroup& group);

// Those that the group's first container mounts.
document::Node WriteVolumes(const v1::Job& job, Report& report);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_VOLUMES_H_
