#include "translators/batch/header/option_table.h"

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/batch/header/values.h"
#include "translators/core/names.h"
#include "translators/shell/words.h"

namespace jobglot::batch {

constexpr ValueRule kWholeNumber = {
    [](absl::string_view value) { return ParseCount(value).has_value(); }, "a whole number"};
constexpr ValueRule kSignedNumber = {
    [](absl::string_view value) { return ParseCount(absl::StripPrefix(value, "-")).has_value(); },
    "a whole number, which may be negative"};
constexpr ValueRule kYesOrNoLetter = {[](absl::string_view value) {
                                        return shell::IsAmong(absl::AsciiStrToLower(value),
                                                              "y n yes no");
                                      },
                                      "y or n"};

const Option* OptionTable::Find(absl::string_view name) const {
  const std::string key = other == nullptr ? std::string(name) : absl::AsciiStrToLower(name);
  for (const Option& row : rows) {
    if (absl::StrContains(row.names, key) && shell::IsAmong(key, row.names)) return &row;
  }
  if (other != nullptr || OptionOf(name) == name) return other;
  const Option* list = Find(OptionOf(name));
  return list != nullptr && HasEntries(list->form) ? list : nullptr;
}

std::string OptionTable::Suggest(absl::string_view name) const {
  std::vector<absl::string_view> names;
  for (const Option& row : rows) {
    for (const absl::string_view each : absl::StrSplit(row.names, ' ')) {
      if (row.form != Form::kInternal && OptionOf(each) == each) names.push_back(each);
    }
  }
  const absl::string_view nearest = Nearest(name, names);
  return nearest.empty() ? "" : absl::StrCat("did you mean ", dashes, nearest, "?");
}

}  // namespace jobglot::batch
