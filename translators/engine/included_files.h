// Makes a job's `files` arrive where it runs, and finds them again in a job that is read back.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_INCLUDED_FILES_H_
#define JOBGLOT_TRANSLATORS_ENGINE_INCLUDED_FILES_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/registry.h"

namespace jobglot {

// Turns `files` into wrappers, volumes and a ConfigMap, which every writer knows. Runs after
// PackEnvironment, so that the files are there before that wrapper starts the program.
void PackFiles(v1::Job& job, const BackendTraits& target, const Registry& backends, Report& report);

// The inverse. If a person has changed what PackFiles added, all of it stays as the job's own.
void UnpackFiles(v1::Job& job, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_INCLUDED_FILES_H_
