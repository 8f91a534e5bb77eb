// Fits a job's final directives to the site's partitions.

namespace jobglot::batch::slurm {

// See AdmitToPartitions. `components` holds the directives of each group.
void AdmitDirectives(const v1::Job& job, const Partitions& partitions, std::vector<Directives>& components, Report& report);

}  // namespace jobglot::batch::slurm
