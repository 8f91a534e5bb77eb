#include "support/shared_flags.h"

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

void AddPolicyFlags(CLI::App& app, config::Policy& policy) {
  constexpr const char* kGroup = "What a source may do";
  const auto add_patterns = [&](const char* name, std::vector<std::string>& patterns,
                                const char* help) {
    app.add_option(name, patterns, help)
        ->type_name("PATTERN")
        ->allow_extra_args(false)
        ->group(kGroup);
  };
  add_patterns("--allow-env", policy.allowed_variables, "Variables that a team may read: SITE_*");
  add_patterns("--allow-endpoint", policy.allowed_endpoints,
               "Plugins that a team may name: *.{namespace}.svc:*");

  const auto add_limit = [&](const char* name, auto& limit, const char* help) {
    AddLimitFlag(app, name, limit, help)->group(kGroup);
  };
  config::SourceLimits& limits = policy.limits;
  add_limit("--max-source-bytes", limits.bytes, "The size of one of the operator's files");
  add_limit("--max-team-source-bytes", limits.team_bytes, "The size of a team's file or ConfigMap");
  add_limit("--max-source-profiles", limits.profiles, "The profiles of one source");
  add_limit("--max-source-backends", limits.backends, "The backends of one source");
  add_limit("--max-namespace-sources", limits.config_maps_per_namespace,
            "The ConfigMaps of one namespace");
}

}  // namespace jobglot::support
