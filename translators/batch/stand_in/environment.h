// What a batch manager gives a script when it runs, described so that any target can provide it.
#ifndef JOBGLOT_TRANSLATORS_BATCH_STAND_IN_ENVIRONMENT_H_
#define JOBGLOT_TRANSLATORS_BATCH_STAND_IN_ENVIRONMENT_H_

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/option_table.h"
#include "translators/core/report.h"
#include "translators/emulation/survey/source_manager.h"

namespace jobglot::batch {

// For one job.
struct RunTime {
  // Values that are known beforehand. A variable that the job sets itself is left as it is.
  std::vector<std::pair<std::string, std::string>> variables;
  // POSIX shell that sets the rest. It has $_id (a number), $_index (empty outside an array),
  // $_restarts, $_submit (the folder), $_slots (a file with a line for each task, which names its
  // host) and $jobglot_tmp (a folder that lasts as long as the job).
  std::string lines;
  bool starts_at_home = false;
  // The interpreter, if the manager does not go by the script's "#!" line.
  std::string shell;
  // The file that is the script's standard input, or empty.
  std::string input;
  // The exit statuses after which the job runs again.
  std::vector<int32_t> restart_on;
  // A warning of the time limit, as the runtime's --signal takes it, and the field that asks for
  // it.
  std::string signal;
  std::string signal_field;
};

// One of the manager's commands, as a script over jobglot-rsh.
struct StandInCommand {
  absl::string_view name;
  absl::string_view script;
};

struct Environment {
  const OptionTable* options = nullptr;
  // The native options that `prepare` gives their effect, with spaces between.
  absl::string_view carried_options;
  // The option whose entries name variables of the submitter's.
  absl::string_view variables_option;
  // Also puts the job's logs, dependencies and size in terms that need no knowledge of the manager.
  RunTime (*prepare)(v1::Job& job, const Directives& natives, Report& report) = nullptr;
  absl::Span<const StandInCommand> launchers;
  // The names under which Open MPI looks for this manager, with commas between.
  absl::string_view mpi_components;
  // For the survey of scripts. Its launchers and functions are filled in.
  emulation::SourceManager survey;
};

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_STAND_IN_ENVIRONMENT_H_
