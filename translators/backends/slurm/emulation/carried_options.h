// The options of sbatch that no other manager has, and that the stand-in for Slurm carries out:
// log files, signals, exported variables and the layout of tasks.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_CARRIED_OPTIONS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_CARRIED_OPTIONS_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/slurm/emulation/variables.h"
#include "translators/emulation/settings.h"

namespace jobglot::batch::slurm {

// The value of a native option of the job as sbatch would take it; "1" for a flag.
std::optional<std::string> NativeText(const v1::Job& job, const char* option);

// Gives the first container the variables that --export assigns.
void CarryExports(v1::Job& job);

// Works out the tasks from --ntasks-per-gpu, or the GPUs from the tasks.
void ResolveTasksPerGpu(v1::Job& job);

// Moves the native options that become variables or settings out of the job.
void TakeNativeOptions(v1::Job& job, Variables& variables, emulation::Words& options);

// Undoes all of these, and removes from `variables` those that it has explained. False if an option
// is unknown.
bool RestoreOptions(const emulation::Words& options, Variables& variables, v1::Job& job);

// The file that sbatch writes if the job names none.
absl::string_view DefaultLogOf(const v1::Job& job);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_EMULATION_CARRIED_OPTIONS_H_
