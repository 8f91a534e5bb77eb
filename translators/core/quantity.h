// Exact amounts. The syntax is Kubernetes': a decimal number, then nothing, an exponent, one of
// n u m k M G T P E (powers of 1000) or one of Ki Mi Gi Ti Pi Ei (powers of 1024).
#ifndef JOBGLOT_TRANSLATORS_CORE_QUANTITY_H_
#define JOBGLOT_TRANSLATORS_CORE_QUANTITY_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace jobglot {

inline constexpr int64_t kMilli = 1000;
inline constexpr int64_t kMebibyte = int64_t{1} << 20;

struct Quantity {
  int64_t value = 0;
  // The text lay between two whole values, and `value` is the higher.
  bool rounded = false;
};

// In whole units, such as bytes. Refuses what is negative or does not fit.
absl::StatusOr<Quantity> ParseUnits(absl::string_view text);

// In thousandths, such as millicores.
absl::StatusOr<Quantity> ParseMillis(absl::string_view text);

// The shortest exact spelling: "3Gi", "500M", "193273529".
std::string FormatBytes(int64_t bytes);

// "2" or "1500m".
std::string FormatMillis(int64_t millis);

// For a value that is not negative and a positive divisor.
constexpr int64_t DivideUp(int64_t value, int64_t divisor) {
  return value / divisor + (value % divisor == 0 ? 0 : 1);
}

// For values that are not negative. They stop at the largest int64_t, which CheckJob refuses.
int64_t SaturatingAdd(int64_t a, int64_t b);
int64_t SaturatingMultiply(int64_t a, int64_t b);

// A regular expression for the spellings of an amount, or of none, that JSON Schema can use.
std::string AmountPattern();

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_QUANTITY_H_
