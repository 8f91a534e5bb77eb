// The shell that gives the jobs of one queue item their own program, variables and files.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_JOB_LINES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_JOB_LINES_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "translators/backends/htcondor/job_values.h"

namespace jobglot::batch::htcondor {

// What all jobs of a description share.
struct JobPlan {
  // The program runs in a scratch folder, with copies of its inputs.
  bool transfers = false;
  // It would not, in a pool that shares the submit folder.
  bool may_run_in_place = false;
  // A program that is named without a folder is one of the submit folder's.
  bool program_travels = true;
  // Files in the submit folder last, so logs can be written there.
  bool writes_logs = false;
};

struct JobLines {
  // Always as many, in the same order, so that those which all items share can be told.
  std::vector<std::string> lines;
  // The files of the submit folder that the jobs need, and whether they name any to bring back.
  std::vector<std::string> inputs;
  bool has_outputs = false;
  bool has_standard_input = false;
  // The command and the cause, if something cannot be carried out.
  std::optional<std::pair<std::string, std::string>> problem;
};

// "$@" is the part of the command line that the job's fields hold.
JobLines LinesFor(JobValues& values, const JobPlan& plan);

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_JOB_LINES_H_
