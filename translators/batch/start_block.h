// The marked block at the top of a generated body. It enters the job's folder, and sets:
//
//   JOBGLOT_BATCH_ID      the job's number
//   JOBGLOT_BATCH_INDEX   in an array, the job's own index, also if the manager counts otherwise
//   JOBGLOT_BATCH_NODES   with several replicas, the host of each, with commas between
//
// Its line ":" says what the directives do not, so that the job can be read back.
#ifndef JOBGLOT_TRANSLATORS_BATCH_START_BLOCK_H_
#define JOBGLOT_TRANSLATORS_BATCH_START_BLOCK_H_

#include "translators/batch/body/launch_script.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/site/section.h"
#include "translators/core/backend.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"

namespace jobglot::batch {

// Puts the block after the body's first line, if the body needs it. `renumbers`: the manager counts
// the array's elements from its own first index.
void AddStartBlock(const Dialect& dialect, const Writing& writing, bool renumbers, Body& body);

// For a job whose directives have been read and whose script is the whole body: takes the block
// off, and turns a generated body into the fields that it stands for.
void ReadBackBody(const Dialect& dialect, const Launcher& launcher, const Site& site,
                  const Limits& limits, ParsedJob& parsed, Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_START_BLOCK_H_
