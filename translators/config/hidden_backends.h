// Some backends were built in after plugins could have their names. Such a plugin keeps its name,
// and hides the built-in backend.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_HIDDEN_BACKENDS_H_
#define JOBGLOT_TRANSLATORS_CONFIG_HIDDEN_BACKENDS_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "translators/core/registry.h"

namespace jobglot::config {

// Whether a plugin may have this name although a built-in backend has it.
bool CanBeHidden(absl::string_view name);

// `built_in` without the backends that can be hidden and whose name is a plugin's.
Registry WithoutHidden(const Registry& built_in,
                       absl::FunctionRef<bool(const std::string& name)> is_plugin);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_HIDDEN_BACKENDS_H_
