#include "translators/batch/header/amounts.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/core/quantity.h"

namespace jobglot::batch {
namespace {

constexpr absl::string_view kUnitLetters = "kmgtp";
constexpr int kBitsPerUnit = 10;

}  // namespace

std::optional<int64_t> ParseClock(absl::string_view text, int64_t unit) {
  constexpr int64_t kHour = 3600;
  const std::vector<absl::string_view> parts = absl::StrSplit(text, ':');
  double seconds = 0;
  for (auto part = parts.rbegin(); part != parts.rend(); ++part, unit *= unit == kHour ? 24 : 60) {
    absl::string_view rest = *part;
    const std::optional<double> count = rest.empty() ? 0 : ConsumeDecimal(rest);
    if (!count || !rest.empty() || unit > 24 * kHour) return std::nullopt;
    seconds += *count * static_cast<double>(unit);
  }
  if (text.empty() || seconds > std::numeric_limits<int32_t>::max()) return std::nullopt;
  return static_cast<int64_t>(std::ceil(seconds));
}

std::string FormatClock(int64_t seconds) {
  return absl::StrFormat("%02d:%02d:%02d", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::optional<double> ConsumeDecimal(absl::string_view& text) {
  const size_t size = std::min(text.find_first_not_of("0123456789."), text.size());
  double number = 0;
  if (!absl::SimpleAtod(text.substr(0, size), &number)) return std::nullopt;
  text.remove_prefix(size);
  return number;
}

int64_t BinaryUnit(char letter) {
  const size_t place = kUnitLetters.find(absl::ascii_tolower(letter));
  return place == absl::string_view::npos ? 0 : int64_t{1} << (kBitsPerUnit * (place + 1));
}

std::optional<int64_t> BytesOf(double count, int64_t unit) {
  constexpr double kMostBytes = 0x1p60;
  const double bytes = std::ceil(count * static_cast<double>(unit));
  return unit > 0 && bytes <= kMostBytes ? std::optional(static_cast<int64_t>(bytes))
                                         : std::nullopt;
}

std::string FormatUnits(int64_t bytes, int64_t unit) {
  constexpr int kMostDigits = 3;
  for (int digits = 0; digits <= kMostDigits; ++digits) {
    std::string text =
        absl::StrFormat("%.*f", digits, static_cast<double>(bytes) / static_cast<double>(unit));
    if (double count = 0; absl::SimpleAtod(text, &count) && BytesOf(count, unit) == bytes)
      return text;
  }
  return absl::StrCat(DivideUp(bytes, unit));
}

std::pair<int64_t, char> InLargestUnit(int64_t bytes) {
  for (const char letter : {'t', 'g', 'm', 'k'}) {
    if (bytes > 0 && bytes % BinaryUnit(letter) == 0) return {bytes / BinaryUnit(letter), letter};
  }
  return {bytes, '\0'};
}

}  // namespace jobglot::batch
