// Which of a step's GPUs each task sees.
#ifndef JOBGLOT_RUNTIME_SLURM_GPU_BINDING_H_
#define JOBGLOT_RUNTIME_SLURM_GPU_BINDING_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/slurm/options.h"

namespace jobglot::run::slurm {

// The value of SLURM_TRES_BIND, which the options state or imply. It may be empty.
std::string TresBinding(const Options& options);

// A mask over the `gpus` that the step has on a node, for the task with this local ID. Nothing if
// the binding is malformed.
std::optional<uint64_t> BoundGpus(std::string_view binding, int64_t local_id, int gpus);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_GPU_BINDING_H_
