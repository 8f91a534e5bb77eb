// spec.native_configs, which carries other managers' settings, and native_configs.skyshift, which
// is rooted at the spec.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_NATIVE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_NATIVE_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::skyshift {

// Takes the section, and then all that is left of the spec. The job has its group and container.
void ReadNative(const document::Cursor& spec, ParsedJob& parsed);

// Merges SkyShift's own settings into the spec, and adds the section for the others.
void WriteNative(const v1::Job& job, document::Node& spec, Report& report);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_NATIVE_H_
