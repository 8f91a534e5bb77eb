// Reads what a RayJob runs: its entrypoint and its runtime environment.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_ENTRYPOINT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_ENTRYPOINT_H_

#include <string>

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/document/cursor.h"

namespace jobglot::kuberay {

// Reads an entrypoint and its `env_vars` as a Jobs API request. The job has no groups if that
// fails.
v1::Job WorkOf(const std::string& entrypoint, document::Node env_vars, const Limits& limits);

// Both fill the head's first container, which must exist. With `take_variables`, plain env_vars
// become that container's variables.
void ReadEntrypoint(const document::Cursor& spec, const Limits& limits, ParsedJob& parsed);
void ReadRuntimeEnv(const document::Cursor& spec, const Limits& limits, bool take_variables,
                    ParsedJob& parsed);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_ENTRYPOINT_H_
