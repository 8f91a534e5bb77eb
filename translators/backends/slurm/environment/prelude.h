// The shell that stands in for Slurm around a batch script.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_PRELUDE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_PRELUDE_H_

#include <string>

#include "absl/strings/string_view.h"

namespace jobglot::slurm {

// The parts that a script may need. Without any, there is no prelude.
struct Needs {
  bool variables = false;
  bool array = false;
  bool gpus = false;
  bool srun = false;
  bool scontrol = false;
  bool modules = false;
  bool several_nodes = false;
  bool several_groups = false;
};

// A container's wrapper.
std::string PreludeFor(const Needs& needs);

// Whether the wrapper starts as every prelude does.
bool LooksLikePrelude(absl::string_view wrapper);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_ENVIRONMENT_PRELUDE_H_
