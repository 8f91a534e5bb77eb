#include "translators/batch/header/directives.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/core/source_map.h"

namespace jobglot::batch {

std::string Directive::flag() const {
  std::string text = std::string(dashes).append(name);
  if (dashes != "-") return text;
  if (const size_t dot = text.find('.'); dot != std::string::npos) text[dot] = ' ';
  return text;
}

std::string Directive::where() const {
  return line == kOnCommandLine ? "on the command line" : absl::StrCat("on line ", line);
}

void Directives::Set(Directive directive) {
  constexpr size_t kUsualCount = 12;
  directives_.reserve(kUsualCount);
  directive.dashes = dashes_;
  if (const Directive* found = Find(directive.name)) {
    directives_[found - directives_.data()] = std::move(directive);
  } else {
    directives_.push_back(std::move(directive));
  }
}

void Directives::Set(absl::string_view name, std::optional<std::string> value, std::string field) {
  Set({.name = std::string(name), .value = std::move(value), .field = std::move(field)});
}

const Directive* Directives::Find(absl::string_view name) const {
  const auto found = absl::c_find_if(
      directives_, [&](const Directive& directive) { return directive.name == name; });
  return found == directives_.end() ? nullptr : &*found;
}

absl::string_view Directives::ValueOf(absl::string_view name) const {
  const Directive* found = Find(name);
  if (found == nullptr || !found->value) return "";
  return *found->value;
}

std::optional<Directive> Directives::Remove(absl::string_view name) {
  const Directive* found = Find(name);
  if (found == nullptr) return std::nullopt;
  const auto position = directives_.begin() + (found - directives_.data());
  Directive removed = std::move(*position);
  directives_.erase(position);
  return removed;
}

bool FitsOnLine(absl::string_view value) {
  return absl::c_none_of(value, [](char c) { return c == '\n' || c == '\r' || c == '\0'; });
}

}  // namespace jobglot::batch
