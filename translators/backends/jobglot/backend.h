// The neutral file: a Job's JSON mapping, written as YAML.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_JOBGLOT_BACKEND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_JOBGLOT_BACKEND_H_

#include <map>
#include <string>

#include "translators/core/backend.h"
#include "translators/document/node.h"

namespace jobglot::neutral {

// Only a manager knows which of its native settings are text. For each manager that says so, by its
// name: a function that makes strings of those scalars in one of its native_configs.
using NativeTextRules = std::map<std::string, void (*)(document::Node& config)>;

Backend NewBackend(NativeTextRules rules);

}  // namespace jobglot::neutral

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_JOBGLOT_BACKEND_H_
