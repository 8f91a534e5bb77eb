#include "translators/core/quantity.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/report.h"

namespace jobglot {
namespace {

__extension__ using Wide = unsigned __int128;

constexpr int64_t kLargestAmount = std::numeric_limits<int64_t>::max();
// A mantissa below this, times the largest binary suffix, fits in 128 bits.
constexpr uint64_t kMantissaBound = 10'000'000'000'000'000'000U;
constexpr int kLargestExponent = 1000;

struct Suffix {
  absl::string_view text;
  int power_of_ten;
  int power_of_two;
};

// From the largest, which is the order in which FormatBytes tries them.
constexpr auto kSuffixes = std::to_array<Suffix>({
    {"Ei", 0, 60},
    {"E", 18, 0},
    {"Pi", 0, 50},
    {"P", 15, 0},
    {"Ti", 0, 40},
    {"T", 12, 0},
    {"Gi", 0, 30},
    {"G", 9, 0},
    {"Mi", 0, 20},
    {"M", 6, 0},
    {"Ki", 0, 10},
    {"k", 3, 0},
    {"", 0, 0},
    {"m", -3, 0},
    {"u", -6, 0},
    {"n", -9, 0},
});

struct Decimal {
  Wide mantissa = 0;
  int64_t exponent = 0;
  bool rounded = false;
};

std::optional<Decimal> ConsumeDecimal(absl::string_view& text) {
  Decimal number;
  bool any_digit = false;
  bool in_fraction = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    const char c = text.front();
    if (c == '.' && !in_fraction) {
      in_fraction = true;
      continue;
    }
    if (!absl::ascii_isdigit(c)) break;
    any_digit = true;
    if (in_fraction) --number.exponent;
    if (number.mantissa * 10 < kMantissaBound) {
      number.mantissa = number.mantissa * 10 + (c - '0');
    } else {
      ++number.exponent;
      number.rounded |= c != '0';
    }
  }
  if (number.rounded) ++number.mantissa;
  return any_digit ? std::optional(number) : std::nullopt;
}

std::optional<Suffix> FindSuffix(absl::string_view text) {
  if (text.empty()) return Suffix{};
  for (const Suffix& suffix : kSuffixes) {
    if (suffix.text.size() == text.size() && suffix.text[0] == text[0] && suffix.text == text)
      return suffix;
  }
  int exponent = 0;
  const bool is_exponent = (text.front() == 'e' || text.front() == 'E') &&
                           text.find_first_not_of("+-0123456789", 1) == absl::string_view::npos &&
                           absl::SimpleAtoi(text.substr(1), &exponent);
  if (!is_exponent) return std::nullopt;
  return Suffix{text, std::clamp(exponent, -kLargestExponent, kLargestExponent), 0};
}

absl::StatusOr<Quantity> ParseScaled(absl::string_view text, int scale) {
  const auto refuse = [&](absl::string_view why) {
    return absl::InvalidArgumentError(absl::StrCat(Quoted(text), why));
  };
  absl::string_view rest = text;
  const bool negative = absl::ConsumePrefix(&rest, "-");
  if (!negative) absl::ConsumePrefix(&rest, "+");
  const std::optional<Decimal> number = ConsumeDecimal(rest);
  if (!number) return refuse(" is not an amount");
  const std::optional<Suffix> suffix = FindSuffix(rest);
  if (!suffix) return refuse(absl::StrCat(" has the unknown unit ", Quoted(rest)));
  if (number->mantissa == 0) return Quantity{};
  if (negative) return refuse(" is negative");

  Wide value = number->mantissa << suffix->power_of_two;
  bool rounded = number->rounded;
  int64_t exponent = number->exponent + suffix->power_of_ten + scale;
  for (; exponent > 0 && value < kLargestAmount; --exponent) value *= 10;
  for (; exponent < 0; ++exponent) {
    const bool remainder = value % 10 != 0;
    rounded |= remainder;
    value = value / 10 + (remainder ? 1 : 0);
  }
  if (value >= kLargestAmount) return refuse(" is too large");
  return Quantity{static_cast<int64_t>(value), rounded};
}

}  // namespace

absl::StatusOr<Quantity> ParseUnits(absl::string_view text) { return ParseScaled(text, 0); }

absl::StatusOr<Quantity> ParseMillis(absl::string_view text) { return ParseScaled(text, 3); }

std::string AmountPattern() {
  std::string units = "[eE][-+]?[0-9]+";
  for (const Suffix& suffix : kSuffixes) absl::StrAppend(&units, "|", suffix.text);
  return absl::StrCat("^([+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(", units, "))?$");
}

std::string FormatBytes(int64_t bytes) {
  for (const Suffix& suffix : kSuffixes) {
    if (bytes == 0 || suffix.text.empty()) break;
    int64_t unit = int64_t{1} << suffix.power_of_two;
    for (int i = 0; i < suffix.power_of_ten; ++i) unit *= 10;
    if (bytes % unit == 0) return absl::StrCat(bytes / unit, suffix.text);
  }
  return absl::StrCat(bytes);
}

std::string FormatMillis(int64_t millis) {
  return millis % kMilli == 0 ? absl::StrCat(millis / kMilli) : absl::StrCat(millis, "m");
}

int64_t SaturatingAdd(int64_t a, int64_t b) {
  return a > kLargestAmount - b ? kLargestAmount : a + b;
}

int64_t SaturatingMultiply(int64_t a, int64_t b) {
  return b != 0 && a > kLargestAmount / b ? kLargestAmount : a * b;
}

}  // namespace jobglot
