// Puts the runtime where a job's containers find it, and takes it away again.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_DELIVERY_H_
#define JOBGLOT_TRANSLATORS_EMULATION_DELIVERY_H_

#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/emulation/runtime_binary.h"

namespace jobglot::emulation {

// The name of the volume that holds the runtime, and of the init container that fills it.
inline constexpr absl::string_view kRuntimeVolume = "jobglot-runtime";

// The runtime for the processor of the job's nodes. If this build lacks it, that is an error.
RuntimeBinary RuntimeFor(const v1::Job& job, const Profile* profile, Report& report);

// Mounts the runtime in each group's first container, from a config map of the job's own.
void CarryRuntime(v1::Job& job, const Profile* profile, Report& report);

// Mounts it from a scratch volume, into which an init container copies it from `image`.
void CopyRuntimeFrom(const std::string& image, v1::Job& job);

// For a target that mounts nothing: gives each group's first container a wrapper that unpacks it.
void CarryRuntimeInWrapper(v1::Job& job, const Profile* profile, Report& report);
void RemoveRuntimeWrapper(v1::Job& job);

// Adds a volume, for the caller to give a source, at the runtime's folder in the first container.
v1::Volume& MountRuntime(v1::TaskGroup& group);

// Undoes any of the three ways to mount it.
void RemoveRuntime(v1::Job& job, Report& report);

// Notes that a job which is read back carried the runtime for arm64, so that it gets that again.
void KeepArm64(v1::Job& job);

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_DELIVERY_H_
