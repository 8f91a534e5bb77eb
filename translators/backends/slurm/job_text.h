// Reads the jobs that scontrol and sacct print as text.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_JOB_TEXT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_JOB_TEXT_H_

#include "absl/strings/string_view.h"
#include "translators/status/statuses.h"

namespace jobglot::batch::slurm {

// `scontrol show job`, with or without --oneliner.
void ReadScontrolJobs(absl::string_view text, status::Collector& out);

// sacct's table with its header, with or without --parsable2.
void ReadAccounting(absl::string_view text, status::Collector& out);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_JOB_TEXT_H_
