// Reads what a RayJob runs: its entrypoint and its runtime environment.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_ENTRYPOINT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_ENTRYPOINT_H_

#include <string>

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/document/cursor.h"

namespace jobglot::kuberay {

// The job that ray_job makes of an entrypoint that runs with `env_vars`. It has no groups if that
// fails.
v1::Job WorkOf(const std::string& entrypoint, document::Node env_vars, const Limits& limits);

// These fill the head's first container, which exists.
void ReadEntrypoint(const document::Cursor& spec, const Limits& limits, ParsedJob& parsed);
void ReadRuntimeEnv(const document::Cursor& spec, const Limits& limits, bool lift_variables,
                    ParsedJob& parsed);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_ENTRYPOINT_H_
