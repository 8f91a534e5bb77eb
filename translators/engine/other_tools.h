// Knows the files of other tools that people give by mistake, so that a refusal can name them.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_OTHER_TOOLS_H_
#define JOBGLOT_TRANSLATORS_ENGINE_OTHER_TOOLS_H_

#include "translators/core/backend.h"

namespace jobglot {

// If the sample is such a file, reports what it is and what to do, and returns true.
bool RefuseOtherToolsFile(const Sample& sample, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_OTHER_TOOLS_H_
