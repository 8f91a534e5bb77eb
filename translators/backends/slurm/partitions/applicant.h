// Fits a job's final directives to the site's partitions.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_APPLICANT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_APPLICANT_H_

#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/site/cluster.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

// See AdmitToPartitions. `components` holds the directives of each group.
void AdmitDirectives(const v1::Job& job, const Partitions& partitions,
                     std::vector<Directives>& components, Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_PARTITIONS_APPLICANT_H_
