#include "translators/core/look_alikes.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "translators/core/chars.h"
#include "translators/core/encoding.h"

namespace jobglot {
namespace {

struct LookAlikeRange {
  char32_t first;
  char32_t last;
  absl::string_view plain;
  absl::string_view name;
};

// The full-width forms are in the order of ASCII, from "!" to "~".
constexpr char32_t kFirstFullWidth = 0xFF01;

constexpr auto kLookAlikeRanges = std::to_array<LookAlikeRange>({
    {0x00A0, 0x00A0, " ", "a no-break space"},
    {0x00AD, 0x00AD, "", "a soft hyphen"},
    {0x2000, 0x200A, " ", "a typographic space"},
    {0x200B, 0x200B, "", "a zero-width space"},
    {0x200C, 0x200D, "", "an invisible joining mark"},
    {0x200E, 0x200F, "", "an invisible direction mark"},
    {0x2010, 0x2012, "-", "a typographic hyphen"},
    {0x2013, 0x2013, "-", "an en dash"},
    {0x2014, 0x2015, "-", "an em dash"},
    {0x2018, 0x201B, "'", "a curly quote"},
    {0x201C, 0x201F, "\"", "a curly quote"},
    {0x2028, 0x2029, " ", "a line separator"},
    {0x202A, 0x202E, "", "an invisible direction mark"},
    {0x202F, 0x202F, " ", "a narrow no-break space"},
    {0x2032, 0x2032, "'", "a prime"},
    {0x2033, 0x2033, "\"", "a double prime"},
    {0x205F, 0x205F, " ", "a typographic space"},
    {0x2060, 0x2064, "", "an invisible joining mark"},
    {0x2066, 0x2069, "", "an invisible direction mark"},
    {0x2212, 0x2212, "-", "a minus sign"},
    {0x3000, 0x3000, " ", "a full-width space"},
    {0xFEFF, 0xFEFF, "", "a byte order mark"},
    {kFirstFullWidth, 0xFF5E, "", "a full-width character"},
});

const LookAlikeRange* RangeOf(char32_t code) {
  if (code < kLookAlikeRanges.front().first) return nullptr;
  for (const LookAlikeRange& range : kLookAlikeRanges) {
    if (code <= range.last) return code >= range.first ? &range : nullptr;
  }
  return nullptr;
}

std::string PlainFormOf(char32_t code, const LookAlikeRange& range) {
  if (range.first != kFirstFullWidth) return std::string(range.plain);
  return {static_cast<char>('!' + (code - kFirstFullWidth))};
}

std::optional<LookAlike> FirstLookAlike(absl::string_view text, size_t from, bool only_blank) {
  const size_t ascii = RunWhere(text.substr(from), [](uint8_t c) { return c < 0x80; });
  for (size_t at = from + ascii; at < text.size();) {
    const CodePoint point = FirstCodePoint(text.substr(at));
    if (const LookAlikeRange* range = RangeOf(point.value)) {
      LookAlike found{at, point.size, PlainFormOf(point.value, *range), ""};
      if (!only_blank || found.is_blank()) {
        found.name =
            absl::StrFormat("%s (U+%04X)", range->name, static_cast<uint32_t>(point.value));
        return found;
      }
    }
    at += std::max<size_t>(point.size, 1);
  }
  return std::nullopt;
}

}  // namespace

std::string LookAlike::Fix() const {
  if (plain.empty()) return "delete that character";
  return absl::StrCat("type a plain ", is_blank() ? "space" : plain, " in its place");
}

std::optional<LookAlike> FindLookAlike(absl::string_view text) {
  return FirstLookAlike(text, 0, /*only_blank=*/false);
}

std::optional<LookAlike> FindBlankLookAlike(absl::string_view text) {
  return FirstLookAlike(text, 0, /*only_blank=*/true);
}

std::optional<LookAlike> FindLookAlikeAtEdge(absl::string_view text) {
  const auto is_ascii = [](char byte) { return static_cast<uint8_t>(byte) < 0x80; };
  if (text.empty() || (is_ascii(text.front()) && is_ascii(text.back()))) return std::nullopt;
  if (auto first = FindLookAlike(text.substr(0, FirstCodePoint(text).size))) return first;
  size_t last = text.size() - 1;
  while (last > 0 && FirstCodePoint(text.substr(last)).size == 0) --last;
  return FirstLookAlike(text, last, /*only_blank=*/true);
}

std::string AsItLooks(absl::string_view text) {
  std::string looks;
  while (!text.empty()) {
    const CodePoint point = FirstCodePoint(text);
    const size_t size = std::max<size_t>(point.size, 1);
    if (const LookAlikeRange* range = RangeOf(point.value)) {
      looks += PlainFormOf(point.value, *range);
    } else {
      looks.append(text.data(), size);
    }
    text.remove_prefix(size);
  }
  return looks;
}

}  // namespace jobglot
