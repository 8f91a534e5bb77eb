// How the body of a script starts containers on a manager that has only a remote shell.
#ifndef JOBGLOT_TRANSLATORS_BATCH_DIALECT_LAUNCHER_H_
#define JOBGLOT_TRANSLATORS_BATCH_DIALECT_LAUNCHER_H_

#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"

namespace jobglot::batch {

// The dialect must outlive the result. Its shell relies on the variables of start_block.h.
Launcher LauncherOf(const Dialect& dialect);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_DIALECT_LAUNCHER_H_
