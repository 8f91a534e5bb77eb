#include "support/limit_flags.h"

namespace jobglot::support {

std::vector<CLI::Option*> AddLimitFlags(CLI::App& app, Limits& limits) {
  // Trees are walked by recursion, on a thread's stack.
  constexpr int kDeepest = 512;
  std::vector<CLI::Option*> options = {
      AddLimitFlag(app, "--max-document-bytes", limits.document_bytes, "The size of a job's file"),
      AddLimitFlag(app, "--max-nesting", limits.nesting, "The depth of its YAML or JSON", kDeepest),
      AddLimitFlag(app, "--max-nodes", limits.nodes, "Its keys and values, with aliases expanded"),
      AddLimitFlag(app, "--max-array-size", limits.array_size, "The elements of a job array"),
      AddLimitFlag(app, "--max-replicas", limits.replicas, "The replicas of a group"),
      AddLimitFlag(app, "--max-diagnostics", limits.diagnostics, "The diagnostics that are listed"),
  };
  for (CLI::Option* option : options) option->group(kLimitsGroup);
  return options;
}

void AddBatchLimitFlags(CLI::App& app, Limits& limits) {
  AddLimitFlag(app, "--max-batch-size", limits.batch_size,
               "The jobs of a batch, and the targets of a Validate")
      ->group(kLimitsGroup);
  AddLimitFlag(app, "--max-reply-bytes", limits.reply_bytes,
               "The output of one call, for all its jobs and targets")
      ->group(kLimitsGroup);
}

}  // namespace jobglot::support
