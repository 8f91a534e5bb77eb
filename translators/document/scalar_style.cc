#include "translators/document/scalar_style.h"

#include <algorithm>
#include <array>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "translators/core/chars.h"
#include "translators/core/encoding.h"
#include "translators/core/look_alikes.h"

namespace jobglot::document {
namespace {

constexpr auto kTypedWords =
    std::to_array<absl::string_view>({"y", "n", "yes", "no", "on", "off", "true", "false", "null"});

// Plain wherever they stand, also between brackets.
constexpr CharSet kWordCharacters = CharSet::AlnumAnd("-_./=");

// Not so for control characters, nor for what YAML 1.1 takes as a line break.
bool StandsForItself(CodePoint point) {
  const char32_t c = point.value;
  return point.size > 0 && c >= 0x20 && (c < 0x7F || c > 0x9F) && c != 0x2028 && c != 0x2029 &&
         c != 0xFEFF && c != 0xFFFE && c != 0xFFFF;
}

// The size of the longest start of `text` that is printable and has none of the ASCII `stops`.
size_t PrintableRun(absl::string_view text, char stop = '\0', char other_stop = '\0') {
  size_t at = 0;
  while (at < text.size()) {
    const char c = text[at];
    if (c >= ' ' && c <= '~') {
      if (c == stop || c == other_stop) break;
      ++at;
    } else if (const CodePoint point = FirstCodePoint(text.substr(at)); StandsForItself(point)) {
      at += point.size;
    } else {
      break;
    }
  }
  return at;
}

bool IsTypedWord(absl::string_view text) {
  if (text.size() > 5) return false;
  const char first = absl::ascii_tolower(text.front());
  return std::any_of(kTypedWords.begin(), kTypedWords.end(), [&](absl::string_view word) {
    return word.front() == first && word.size() == text.size() &&
           absl::EqualsIgnoreCase(word, text);
  });
}

// Whether the start alone rules out syntax, numbers, dates and times.
bool StartsAsText(absl::string_view text) {
  const char first = text.front();
  if (absl::ascii_isalpha(first) || first == '/' || first == '$') return true;
  if (first == '.') return absl::StartsWith(text, "./") || absl::StartsWith(text, "../");
  if (first == '-') {
    const size_t word = text.find_first_not_of('-');
    return word <= 2 && absl::ascii_isalpha(text[word]);
  }
  // An amount with its unit, such as 16Gi or 7200s.
  const size_t unit = text.find_first_not_of("0123456789.");
  return absl::ascii_isdigit(first) && unit != absl::string_view::npos &&
         text.find_first_not_of("mkshKMGPi", unit) == absl::string_view::npos;
}

}  // namespace

bool CanBePlain(absl::string_view text, bool in_flow) {
  if (text.empty() || !StartsAsText(text) || text.back() == ' ' || text.back() == ':') return false;
  if (IsTypedWord(text)) return false;
  if (kWordCharacters.HasAll(text)) return true;
  if (FindLookAlikeAtEdge(text)) return false;
  if (in_flow && text.find_first_of(",[]{}:? ") != absl::string_view::npos) return false;
  return PrintableRun(text, ':', '#') == text.size() ||
         (PrintableRun(text) == text.size() && !absl::StrContains(text, ": ") &&
          !absl::StrContains(text, " #"));
}

bool CanBeBlock(absl::string_view text) {
  if (!absl::StrContains(text, '\n') || absl::StripAsciiWhitespace(text).empty()) return false;
  text.remove_prefix(
      RunWhere(text, [](uint8_t c) { return (c >= ' ' && c <= '~') || c == '\n' || c == '\t'; }));
  for (size_t at = PrintableRun(text); at < text.size(); at += PrintableRun(text.substr(at))) {
    if (text[at] != '\n' && text[at] != '\t') return false;
    ++at;
  }
  return true;
}

void AppendDoubleQuoted(absl::string_view text, std::string& out) {
  constexpr absl::string_view kEscaped = "\"\\\n\r\t";
  constexpr absl::string_view kEscapes = "\"\\nrt";
  out += '"';
  while (true) {
    const size_t run = PrintableRun(text, '"', '\\');
    out.append(text.data(), run);
    text.remove_prefix(run);
    if (text.empty()) break;
    const CodePoint point = FirstCodePoint(text);
    if (const size_t known = kEscaped.find(text.front()); known != absl::string_view::npos) {
      out += '\\';
      out += kEscapes[known];
    } else {
      absl::StrAppendFormat(&out, "\\u%04x",
                            point.size == 0 ? 0xFFFD : static_cast<int>(point.value));
    }
    text.remove_prefix(std::max<size_t>(point.size, 1));
  }
  out += '"';
}

void AppendYamlQuoted(absl::string_view text, std::string& out) {
  const auto count = [&](char c) { return std::count(text.begin(), text.end(), c); };
  if (count('"') + count('\\') > count('\'') && PrintableRun(text) == text.size()) {
    absl::StrAppend(&out, "'", absl::StrReplaceAll(text, {{"'", "''"}}), "'");
  } else {
    AppendDoubleQuoted(text, out);
  }
}

}  // namespace jobglot::document
