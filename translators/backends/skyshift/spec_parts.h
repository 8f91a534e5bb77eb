// Reads and writes a job's spec.volumes (volumes.cc), spec.resources (resources.cc), native
// settings (native.cc) and spec.run (run.cc). Each entry of spec.volumes is a volume with its one
// mount.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_SPEC_PARTS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_SPEC_PARTS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/skyshift/variables.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::skyshift {

// Where SkyShift mounts an empty folder in memory, without being asked.
inline constexpr absl::string_view kScratchPath = "/scratch";

// `spec` is for the group's field, and the group has its container.
void ReadVolumes(const document::Cursor& spec, v1::TaskGroup& group);

// The volumes that the group's first container mounts.
document::Node WriteVolumes(const v1::Job& job, Report& report);

// `spec` is for the container's field. A second GPU model is left where it is.
void ReadResources(const document::Cursor& spec, v1::Container& container);

// The resources of the group's first container. Empty if it states none.
document::Node WriteResources(const v1::TaskGroup& group, Report& report);

// Takes spec.native_configs, which carries other managers' settings. All that is then left of the
// spec becomes native_configs.skyshift. The job must have its group and container.
void ReadNative(const document::Cursor& spec, ParsedJob& parsed);

// Merges SkyShift's own settings into the spec, and puts other managers' in spec.native_configs.
void WriteNative(const v1::Job& job, document::Node& spec, Report& report);

// spec.run is a container's command line as one text for /bin/sh -c.

// Empty if the image's entrypoint runs. What must come before the command (the working directory,
// variables that only a replica knows) is joined to it with &&, on one line.
std::string WriteRun(const v1::Container& container, Variables& variables, Report& report);

// `run` in base64, with the shell that decodes it, if SkyShift would not pass it on as it is. A job
// that was read from a SkyShift file keeps its own text.
std::string ProtectRun(const v1::Job& job, std::string run, absl::string_view field,
                       Report& report);

// Undoes ProtectRun and WriteRun. Any other text becomes the argument of /bin/sh -c.
void ReadRun(const std::string& stated, v1::Container& container);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_SPEC_PARTS_H_
