#include "translators/engine/catalog.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "translators/core/names.h"

namespace jobglot {

std::string RevisionOf(std::vector<absl::string_view> texts) {
  constexpr size_t kDigits = 16;
  std::sort(texts.begin(), texts.end());
  std::string hashes;
  for (const absl::string_view text : texts) hashes += StableHash(text, kDigits);
  return StableHash(hashes, kDigits);
}

std::vector<absl::string_view> FormatNames(const Catalog& catalog) {
  std::vector<absl::string_view> names = catalog.backends.names();
  for (const auto& [name, plugin] : catalog.plugins) names.emplace_back(name);
  return names;
}

void CheckFormat(const Catalog& catalog, const std::string& name, absl::string_view field,
                 Report& report) {
  if (catalog.backends.Find(name) != nullptr || catalog.plugins.contains(name)) return;
  report.AddAt(
      Code::kUnknownFormat, {std::string(field)},
      name.empty() ? "no format is given" : absl::StrCat("there is no format ", Quoted(name)),
      SuggestName(name, FormatNames(catalog)));
}

const Profile* FindProfile(const Catalog& catalog, const std::string& name, absl::string_view field,
                           Report& report) {
  if (name.empty()) return nullptr;
  if (const auto found = catalog.profiles.find(name); found != catalog.profiles.end()) {
    return found->second.get();
  }
  std::vector<absl::string_view> names;
  names.reserve(catalog.profiles.size());
  for (const auto& [known, profile] : catalog.profiles) names.emplace_back(known);
  std::sort(names.begin(), names.end());
  report.AddAt(Code::kUnknownProfile, {std::string(field)},
               absl::StrCat("there is no profile ", Quoted(name)),
               names.empty() ? "none is loaded; load them with --config" : ListNames(name, names));
  return nullptr;
}

}  // namespace jobglot
