#include "translators/shell/scope.h"

#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/shell/words.h"

namespace jobglot::shell {

std::optional<std::string> Scope::Find(absl::string_view name) {
  std::optional<std::string> value;
  if (size_t position = 0; name == "@" || (absl::SimpleAtoi(name, &position) && position > 0)) {
    if (!arguments_) return NewUnknownPart();
    if (name == "@") value = absl::StrJoin(*arguments_, absl::string_view(&kFieldBreak, 1));
    if (position > 0 && position <= arguments_->size()) value = (*arguments_)[position - 1];
  } else if (const auto found = values_.find(name); found != values_.end()) {
    value = found->second;
  } else {
    value = environment_(name);
  }
  if (value && !Spend(value->size())) return "";
  return value;
}

std::string Scope::Expand(absl::string_view name, int line) {
  if (std::optional<std::string> value = Find(name)) return *std::move(value);
  if (!expects_any_ && seen_unset_.emplace(name).second)
    unset_.push_back({std::string(name), line});
  return NameSize(name) == 0 ? NewUnknownPart() : UnknownPart(name);
}

void Scope::Set(absl::string_view name, std::string value) {
  constexpr size_t kLongestValue = size_t{16} * 1024;
  constexpr size_t kUsualCount = 12;
  if (!skips_next_assignment_.empty() && skips_next_assignment_.erase(name) > 0) return;
  if (values_.empty()) values_.reserve(kUsualCount);
  values_[name] = value.size() > kLongestValue ? NewUnknownPart() : std::move(value);
}

void Scope::MarkTestedForUnset(absl::string_view name) {
  MarkOptional(name);
  if (!values_.contains(name) && !environment_(name).value_or("").empty())
    skips_next_assignment_.emplace(name);
}

std::string Scope::NewUnknownPart() { return UnknownPart(absl::StrCat(++unknown_parts_)); }

std::vector<UnsetVariable> Scope::UnsetVariables() const {
  std::vector<UnsetVariable> unset = unset_;
  std::erase_if(unset, [&](const UnsetVariable& each) {
    return values_.contains(each.name) || optional_.contains(each.name);
  });
  return unset;
}

bool Scope::Spend(size_t bytes) {
  budget_ -= static_cast<int64_t>(bytes);
  return !exhausted();
}

bool Scope::Descend() {
  constexpr int kDeepest = 48;
  if (++depth_ > kDeepest) budget_ = -1;
  return !exhausted();
}

}  // namespace jobglot::shell
