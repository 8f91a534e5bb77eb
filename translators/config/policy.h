// What the operator lets a source of configuration do.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_POLICY_H_
#define JOBGLOT_TRANSLATORS_CONFIG_POLICY_H_

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/config/source.h"

namespace jobglot::config {

struct SourceLimits {
  int64_t bytes = int64_t{16} << 20;
  // As much as a ConfigMap can hold.
  int64_t team_bytes = int64_t{1} << 20;
  int profiles = 2000;
  int backends = 16;
  int config_maps_per_namespace = 32;

  int64_t BytesFor(const Source& source) const { return source.from_team ? team_bytes : bytes; }
};

struct Policy {
  // Patterns of what a team's source may read and dial. In them "{namespace}" is the ConfigMap's
  // own, and "*" any text without a dot or a colon. A "*" by itself allows all.
  std::vector<std::string> allowed_variables;
  std::vector<std::string> allowed_endpoints;
  SourceLimits limits;
  // A variable of this process; empty if it is unset. If this is null, no source may read any.
  std::function<std::string(const std::string& name)> environment;

  bool AllowsVariable(const Source& source, absl::string_view name) const;
  bool AllowsEndpoint(const Source& source, absl::string_view endpoint) const;
};

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_POLICY_H_
