#include "translators/engine/catalog.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/names.h"

namespace jobglot {
namespace {

// How many characters the two have in common at their starts and at their ends.
ptrdiff_t SharedEnds(absl::string_view a, absl::string_view b) {
  return (std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin()) +
         (std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin());
}

// In order. Each item of a batch may ask, and an edit distance to thousands of profiles is too slow
// for that.
std::vector<absl::string_view> ProfilesLike(const Catalog& catalog, absl::string_view name) {
  constexpr ptrdiff_t kMostCompared = 32;
  std::vector<std::pair<ptrdiff_t, absl::string_view>> ranked;
  ranked.reserve(catalog.profiles.size());
  for (const auto& [known, profile] : catalog.profiles)
    ranked.emplace_back(-SharedEnds(name, known), known);
  const auto end = ranked.begin() + std::min(kMostCompared, std::ssize(ranked));
  std::partial_sort(ranked.begin(), end, ranked.end());
  std::vector<absl::string_view> names;
  for (auto each = ranked.begin(); each != end; ++each) names.push_back(each->second);
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace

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
  const std::vector<absl::string_view> names = ProfilesLike(catalog, name);
  report.AddAt(Code::kUnknownProfile, {std::string(field)},
               absl::StrCat("there is no profile ", Quoted(name)),
               names.empty() ? "none is loaded; load them with --config" : ListNames(name, names));
  return nullptr;
}

TargetName SplitTarget(const Catalog& catalog, absl::string_view target) {
  const size_t colon = target.find(':');
  const Backend* backend =
      colon == absl::string_view::npos ? nullptr : catalog.backends.Find(target.substr(0, colon));
  if (backend == nullptr || backend->traits.variants.empty()) return {std::string(target)};
  return {backend->name(), target.substr(colon + 1)};
}

void CheckVariant(const Catalog& catalog, const TargetName& target, absl::string_view field,
                  Report& report) {
  const auto& [format, variant] = target;
  const absl::Span<const absl::string_view> known = catalog.backends.Find(format)->traits.variants;
  if (absl::c_linear_search(known, variant)) return;
  report.AddAt(Code::kUnknownFormat, {std::string(field)},
               absl::StrCat(format, " has no kind ", Quoted(variant)), ListNames(variant, known));
}

}  // namespace jobglot
