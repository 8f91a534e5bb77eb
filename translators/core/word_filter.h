// Tells at a glance that a word is none of some fixed words, which saves searching a table.
#ifndef JOBGLOT_TRANSLATORS_CORE_WORD_FILTER_H_
#define JOBGLOT_TRANSLATORS_CORE_WORD_FILTER_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"

namespace jobglot {

inline constexpr size_t kWordBuckets = 128;

// A quick hash of a word that is not empty.
constexpr size_t WordBucket(absl::string_view word) {
  const size_t first = static_cast<uint8_t>(word.front());
  const size_t last = static_cast<uint8_t>(word.back());
  return ((5 * first) + last + (27 * word.size())) % kWordBuckets;
}

class WordFilter {
 public:
  static constexpr WordFilter ForAnyWord() {
    WordFilter filter;
    filter.bits_ = {UINT64_MAX, UINT64_MAX};
    return filter;
  }

  constexpr void Add(absl::string_view word) {
    if (!word.empty()) bits_[WordBucket(word) / 64] |= uint64_t{1} << (WordBucket(word) % 64);
  }

  // True for every word that was added, and for a few others. False for the empty one.
  constexpr bool MayHave(absl::string_view word) const {
    return !word.empty() && (bits_[WordBucket(word) / 64] >> (WordBucket(word) % 64) & 1) != 0;
  }

 private:
  std::array<uint64_t, kWordBuckets / 64> bits_{};
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_WORD_FILTER_H_
