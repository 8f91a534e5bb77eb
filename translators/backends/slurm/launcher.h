// How the body of a batch script starts containers with srun.

namespace jobglot::batch::slurm {

const Launcher& SrunLauncher();

inline bool StartsOwnTasks(const v1::Job& job) { return job.written_for() == kManager; }

}  // namespace jobglot::batch::slurm
