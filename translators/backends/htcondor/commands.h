// The commands of a submit description.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_COMMANDS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_COMMANDS_H_

#include <array>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/log_names.h"

namespace jobglot::batch::htcondor {

inline constexpr absl::string_view kManager = "htcondor";

// The native entry that holds the queue statements, unless the job's array says all. With several,
// it also has the commands that differ between them.
inline constexpr absl::string_view kQueueEntry = "queue";

const OptionTable& Commands();

// The usual spelling of a command's name. Any other name stays as it is.
std::string CanonicalName(absl::string_view name);

// Whether condor_submit acts on this name. Any other is only a macro.
bool IsCommand(absl::string_view name);

// The value of a command that takes true or false, if it is either.
std::optional<bool> ParseBoolean(absl::string_view text);

inline constexpr auto kLogSigns =
    std::to_array<LogSign>({{"$(Cluster)", 'A'}, {"$(Process)", 'a'}});

// The variables in which HTCondor tells libraries how many CPUs a job has.
inline constexpr absl::string_view kThreadVariables =
    "OMP_NUM_THREADS OMP_THREAD_LIMIT MKL_NUM_THREADS OPENBLAS_NUM_THREADS NUMEXPR_NUM_THREADS "
    "JULIA_NUM_THREADS GOMAXPROCS CUBACORES PYTHON_CPU_COUNT ROOT_MAX_THREADS TF_NUM_THREADS "
    "TF_LOOP_PARALLEL_ITERATIONS";

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_COMMANDS_H_
