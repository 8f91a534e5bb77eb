#include "support/policy_flags.h"

#include "support/limit_flags.h"

namespace jobglot::support {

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
