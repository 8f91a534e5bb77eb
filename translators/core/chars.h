// Scans text fast. Abseil's find_first_of and StrContains build a table or call out for each byte.
#ifndef JOBGLOT_TRANSLATORS_CORE_CHARS_H_
#define JOBGLOT_TRANSLATORS_CORE_CHARS_H_

#include <array>
#include <cstddef>
#include <cstdint>

#include "absl/strings/string_view.h"

namespace jobglot {

class CharSet {
 public:
  constexpr explicit CharSet(absl::string_view members) {
    for (const char c : members) has_[static_cast<uint8_t>(c)] = true;
  }

  // ASCII letters and digits, and `more`.
  static constexpr CharSet AlnumAnd(absl::string_view more) {
    CharSet set(more);
    for (int c = 0; c < 0x80; ++c) {
      set.has_[c] |= (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
    }
    return set;
  }

  constexpr bool Has(char c) const { return has_[static_cast<uint8_t>(c)]; }

  // The size of the longest start of `text` that has only members, or none.
  constexpr size_t RunIn(absl::string_view text) const { return Run(text, true); }
  constexpr size_t RunOutside(absl::string_view text) const { return Run(text, false); }

  constexpr bool HasAll(absl::string_view text) const { return RunIn(text) == text.size(); }
  constexpr bool HasAny(absl::string_view text) const { return RunOutside(text) < text.size(); }

 private:
  constexpr size_t Run(absl::string_view text, bool of_members) const {
    size_t size = 0;
    while (size < text.size() && Has(text[size]) == of_members) ++size;
    return size;
  }

  std::array<bool, 256> has_{};
};

// What the name of a shell's variable is made of.
inline constexpr CharSet kNameCharacters = CharSet::AlnumAnd("_");

// The size of the longest start of a long text whose bytes pass the test. If that only compares,
// the compiler tests a block at once.
template <typename Test>
size_t RunWhere(absl::string_view text, Test test) {
  constexpr size_t kBlock = 32;
  size_t size = 0;
  for (; size + kBlock <= text.size(); size += kBlock) {
    // A pointer, since the view checks each index.
    const char* block = text.data() + size;
    uint8_t passed = 0;
    for (size_t i = 0; i < kBlock; ++i) passed += test(static_cast<uint8_t>(block[i]));
    if (passed != kBlock) break;
  }
  while (size < text.size() && test(static_cast<uint8_t>(text[size]))) ++size;
  return size;
}

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_CHARS_H_
