// Reads the jobs that squeue and sacct print with --json.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_JOB_JSON_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_JOB_JSON_H_

#include "translators/document/node.h"
#include "translators/status/statuses.h"

namespace jobglot::batch::slurm {

// One item of the list "jobs".
void ReadJsonJob(const document::Node& job, status::Collector& out);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_JOB_JSON_H_
