#include "translators/batch/header/native_values.h"

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace jobglot::batch {

std::optional<std::string> OptionTextOf(const google::protobuf::Value& value, bool in_list) {
  if (value.has_string_value()) return value.string_value();
  if (value.has_number_value()) {
    const double number = value.number_value();
    return number == std::trunc(number) ? absl::StrFormat("%.0f", number)
                                        : absl::StrFormat("%.15g", number);
  }
  if (!value.has_list_value() || in_list) return std::nullopt;
  std::vector<std::string> items;
  for (const google::protobuf::Value& item : value.list_value().values()) {
    std::optional<std::string> text = OptionTextOf(item, true);
    if (!text) return std::nullopt;
    items.push_back(*std::move(text));
  }
  return absl::StrJoin(items, ",");
}

google::protobuf::Value NativeValueOf(const std::optional<std::string>& text) {
  google::protobuf::Value value;
  int32_t number = 0;
  if (!text) {
    value.set_bool_value(true);
  } else if (absl::SimpleAtoi(*text, &number) && absl::StrCat(number) == *text) {
    value.set_number_value(number);
  } else {
    value.set_string_value(*text);
  }
  return value;
}

}  // namespace jobglot::batch
