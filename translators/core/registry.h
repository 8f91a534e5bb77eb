// Backends by name.
#ifndef JOBGLOT_TRANSLATORS_CORE_REGISTRY_H_
#define JOBGLOT_TRANSLATORS_CORE_REGISTRY_H_

#include <memory>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "translators/core/backend.h"

namespace jobglot {

class Registry {
 public:
  // Refuses a name that is taken.
  absl::Status Add(Backend backend);

  // Null if there is none.
  const Backend* Find(absl::string_view name) const;

  // Sorted by name.
  const std::vector<std::shared_ptr<const Backend>>& all() const { return backends_; }
  std::vector<absl::string_view> names() const;

 private:
  std::vector<std::shared_ptr<const Backend>> backends_;
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_REGISTRY_H_
