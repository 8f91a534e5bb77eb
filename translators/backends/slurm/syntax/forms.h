// What the reader and the writer must agree on: spellings, and when tasks are evenly spread.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_FORMS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_FORMS_H_

#include <array>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/spellings.h"
#include "translators/core/shape.h"

namespace jobglot::batch::slurm {

inline constexpr absl::string_view kManager = "slurm";
inline constexpr absl::string_view kTitle = "Slurm";

// Slurm's own bound on the components of a heterogeneous job.
inline constexpr size_t kMaxComponents = 128;

namespace spelling {

// On the job.
inline constexpr absl::string_view kArrayBrackets = "slurm:array-brackets";
inline constexpr absl::string_view kDependenciesApart = "slurm:dependencies-apart";
inline constexpr absl::string_view kForeignDirectives = "slurm:foreign-directives";
inline constexpr absl::string_view kRequeue = "slurm:requeue";
inline constexpr absl::string_view kTimeUnlimited = "slurm:time-unlimited";

// On a container. Each of the first four is an option that states `gpus`; without any, --gres does.
inline constexpr absl::string_view kGres = "slurm:gres";
inline constexpr absl::string_view kGpusPerNode = "slurm:gpus-per-node";
inline constexpr absl::string_view kGpus = "slurm:gpus";
inline constexpr absl::string_view kGpusPerTask = "slurm:gpus-per-task";
inline constexpr absl::string_view kGpuCountImplied = "slurm:gpu-count-implied";
inline constexpr absl::string_view kGpuLast = "slurm:gpu-last";
inline constexpr absl::string_view kContainerImage = kImageOfManager;
inline constexpr absl::string_view kImageScheme = "slurm:image-scheme";
inline constexpr absl::string_view kModulesInImage = "slurm:modules-in-image";
inline constexpr absl::string_view kImageSlash = "slurm:image-slash";

}  // namespace spelling

// With these, the number of tasks can depend on the node's hardware.
inline constexpr std::array<absl::string_view, 7> kHardwareTaskOptions = {
    "ntasks-per-gpu",   "ntasks-per-tres",  "ntasks-per-socket", "sockets-per-node",
    "cores-per-socket", "threads-per-core", "extra-node-info"};

// Whether the group's counts leave Slurm no choice but to put equally many tasks on every node.
inline bool HasEvenTasks(const v1::TaskGroup& group) {
  if (!group.has_tasks() || group.tasks() == 1) return true;
  const Shape shape = ShapeOf(group);
  if (group.max_replicas() > shape.replicas) return false;
  if (group.has_tasks_per_replica()) {
    return shape.replicas * group.tasks_per_replica() == group.tasks();
  }
  return group.replicas() == 1 || group.replicas() == group.tasks();
}

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_FORMS_H_
