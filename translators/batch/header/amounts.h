// Times and sizes, in the forms that several batch managers share.
#ifndef JOBGLOT_TRANSLATORS_BATCH_HEADER_AMOUNTS_H_
#define JOBGLOT_TRANSLATORS_BATCH_HEADER_AMOUNTS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"

namespace jobglot::batch {

// Numbers with colons between, of which the last counts `unit` seconds and each earlier one 60
// times as many, or 24 times for days. A part may be empty or have a fraction. In seconds, rounded
// up.
std::optional<int64_t> ParseClock(absl::string_view text, int64_t unit);

// "01:30:00".
std::string FormatClock(int64_t seconds);

// Removes a number, which may have a fraction, from the start of `text`.
std::optional<double> ConsumeDecimal(absl::string_view& text);

// 2^10 for 'k', 2^20 for 'm' and so on to 'p', in either case. Zero for any other character.
int64_t BinaryUnit(char letter);

// So many units in bytes, rounded up. Nothing if that is too large.
std::optional<int64_t> BytesOf(double count, int64_t unit);

// The number of units, with no more digits than it takes to give these bytes back.
std::string FormatUnits(int64_t bytes, int64_t unit);

// In the largest of the units "k" to "t" that divides it: the count, and the unit's letter or NUL.
std::pair<int64_t, char> InLargestUnit(int64_t bytes);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_HEADER_AMOUNTS_H_
