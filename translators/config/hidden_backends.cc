#include "translators/config/hidden_backends.h"

#include <array>
#include <memory>

#include "absl/algorithm/container.h"

namespace jobglot::config {

bool CanBeHidden(absl::string_view name) {
  constexpr auto kNames =
      std::to_array<absl::string_view>({"gridengine", "htcondor", "lsf", "pbs"});
  return absl::c_linear_search(kNames, name);
}

Registry WithoutHidden(const Registry& built_in,
                       absl::FunctionRef<bool(const std::string& name)> is_plugin) {
  const auto is_hidden = [&](const std::shared_ptr<const Backend>& backend) {
    return CanBeHidden(backend->name()) && is_plugin(backend->name());
  };
  if (absl::c_none_of(built_in.all(), is_hidden)) return built_in;
  Registry visible;
  for (const auto& backend : built_in.all()) {
    // Add fails only for a name that is taken, and those of `built_in` are distinct.
    if (!is_hidden(backend)) visible.Add(*backend).IgnoreError();
  }
  return visible;
}

}  // namespace jobglot::config
