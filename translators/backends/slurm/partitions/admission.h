// Fits a job's final directives to the site's partitions.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_ADMISSION_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_ADMISSION_H_

#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/backends/slurm/partitions/cluster.h"
#include "translators/backends/slurm/syntax/directives.h"
#include "translators/core/report.h"

namespace jobglot::slurm {

// Turns each group's flavor into a constraint and, if any partition is described, reports whether
// the job can ever start. `components` holds the directives of each group.
void AdmitToPartitions(const v1::Job& job, const Partitions& partitions,
                       std::vector<Directives>& components, Report& report);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_ADMISSION_H_
