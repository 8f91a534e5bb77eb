// SkyShift's job file.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_BACKEND_H_

#include "translators/core/backend.h"

namespace jobglot::skyshift {

Backend NewBackend();

// Its Format, in reader.cc and writer.cc. The job is written after its companions.
absl::StatusOr<std::vector<ParsedJob>> ReadJobs(absl::string_view text, const Context& context,
                                                Report& report);
absl::StatusOr<std::vector<v1::Document>> WriteJob(const v1::Job& job, const Context& context,
                                                   Report& report);

// Its Emulation, in emulation.cc: POD_RANK and /scratch, which SkyShift gives every job.
void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                     Report& report);
bool UnpackEnvironment(v1::Job& job, Report& report);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_BACKEND_H_
