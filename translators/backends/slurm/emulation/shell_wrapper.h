// The few lines of shell that stand in for Slurm around a script that needs no launcher. They set
// its variables, write its log files and pass signals on.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_SHELL_WRAPPER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_SHELL_WRAPPER_H_

#include <cstdint>
#include <string>

#include "translators/emulation/settings.h"

namespace jobglot::batch::slurm {

struct WrapperParts {
  // The script runs `module`.
  bool modules = false;
  // The wrapper may be a container's first process, which alone gets the signal to stop.
  bool first_process = false;
  // In seconds. Zero: none.
  int64_t time_limit = 0;
};

// `settings` are the words that the runtime would get.
std::string ShellWrapperFor(const emulation::Words& settings, const WrapperParts& parts);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_SHELL_WRAPPER_H_
