#include "translators/core/registry.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace jobglot {
namespace {

bool NameIsBefore(const std::shared_ptr<const Backend>& backend, absl::string_view name) {
  return backend->name() < name;
}

}  // namespace

absl::Status Registry::Add(Backend backend) {
  const std::string& name = backend.name();
  if (Find(name) != nullptr) {
    return absl::AlreadyExistsError(absl::StrCat("there is already a backend ", Quoted(name)));
  }
  const auto place = std::lower_bound(backends_.begin(), backends_.end(), name, NameIsBefore);
  backends_.insert(place, std::make_shared<const Backend>(std::move(backend)));
  return absl::OkStatus();
}

const Backend* Registry::Find(absl::string_view name) const {
  const auto found = std::lower_bound(backends_.begin(), backends_.end(), name, NameIsBefore);
  return found != backends_.end() && (*found)->name() == name ? found->get() : nullptr;
}

std::vector<absl::string_view> Registry::names() const {
  std::vector<absl::string_view> names;
  names.reserve(backends_.size());
  for (const auto& backend : backends_) names.emplace_back(backend->name());
  return names;
}

}  // namespace jobglot
