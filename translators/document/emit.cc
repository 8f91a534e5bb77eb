#include "translators/document/emit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"
#include "translators/core/encoding.h"
#include "translators/core/look_alikes.h"

namespace jobglot::document {
namespace {

constexpr auto kTypedWords =
    std::to_array<absl::string_view>({"y", "n", "yes", "no", "on", "off", "true", "false", "null"});

// The characters that need no quotes wherever they stand, also between brackets.
constexpr CharSet kWordCharacters = CharSet::AlnumAnd("-_./=");

// Whether a character needs no escape. Control characters do, as do the line breaks of YAML 1.1.
bool StandsForItself(CodePoint point) {
  const char32_t c = point.value;
  return point.size > 0 && c >= 0x20 && (c < 0x7F || c > 0x9F) && c != 0x2028 && c != 0x2029 &&
         c != 0xFEFF && c != 0xFFFE && c != 0xFFFF;
}

// The size of the longest start of `text` that is printable and has none of the ASCII `stops`.
size_t PrintableRun(absl::string_view text, char stop = '\0', char other_stop = '\0') {
  const auto is_plain = [=](char c) {
    return c >= ' ' && c <= '~' && c != stop && c != other_stop;
  };
  size_t at = RunWhere(text, is_plain);
  while (at < text.size() && !absl::ascii_isascii(text[at])) {
    const CodePoint point = FirstCodePoint(text.substr(at));
    if (!StandsForItself(point)) break;
    at += point.size;
    at += RunWhere(text.substr(at), is_plain);
  }
  return at;
}

bool IsTypedWord(absl::string_view text) {
  static constexpr CharSet kFirstLetters("yYnNoOtTfF");
  if (text.size() > 5 || !kFirstLetters.Has(text.front())) return false;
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

// Whether the text needs no quotes. `in_flow` is for the inside of brackets.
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

// Whether the text has several lines, and a `|` block can hold it.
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

// In double quotes, with only those escapes that YAML and JSON share.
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

// In whichever quotes need fewer escapes.
void AppendYamlQuoted(absl::string_view text, std::string& out) {
  const auto count = [&](char c) { return std::count(text.begin(), text.end(), c); };
  if (count('"') + count('\\') > count('\'') && PrintableRun(text) == text.size()) {
    absl::StrAppend(&out, "'", absl::StrReplaceAll(text, {{"'", "''"}}), "'");
  } else {
    AppendDoubleQuoted(text, out);
  }
}

constexpr size_t kIndent = 2;
constexpr size_t kLongestFlowList = 72;
// A key that is written as `key:` must end within 1024 characters.
constexpr size_t kLongestSimpleKey = 1000;

// An estimate of the size of the node's YAML, which is seldom too low.
size_t RoomFor(const Node& node) {
  constexpr size_t kAroundEach = 16;
  size_t size = kAroundEach + node.key().size() + node.text().size() * 3 / 2;
  for (const Node& child : node.children()) size += RoomFor(child);
  return size;
}

void AppendYamlString(absl::string_view text, bool in_flow, std::string& out) {
  if (CanBePlain(text, in_flow)) {
    out.append(text.data(), text.size());
  } else {
    AppendYamlQuoted(text, out);
  }
}

bool FitsOnOneLine(const Node& node) {
  if (node.on_one_line()) return true;
  if (!node.is_list()) return node.empty();
  size_t size = 0;
  for (const Node& item : node.children()) {
    size += item.text().size() + 2;
    if (!item.is_scalar() || size > kLongestFlowList || absl::StrContains(item.text(), '\n')) {
      return false;
    }
  }
  return true;
}

void AppendInline(const Node& node, bool in_flow, std::string& out) {
  if (node.is_string()) {
    AppendYamlString(node.text(), in_flow, out);
  } else if (node.is_scalar()) {
    out += node.CanonicalText();
  } else {
    out += node.is_map() ? '{' : '[';
    for (const Node& item : node.children()) {
      if (&item != node.children().data()) out += ", ";
      if (node.is_map()) {
        AppendYamlString(item.key(), true, out);
        out += ": ";
      }
      AppendInline(item, true, out);
    }
    out += node.is_map() ? '}' : ']';
  }
}

void AppendBlock(absl::string_view text, size_t indent, size_t most, std::string& out) {
  out += '|';
  // A parser takes the indentation from the first line, unless it is told.
  if (absl::StrContains(" \t\n", text.front())) absl::StrAppend(&out, kIndent);
  if (!absl::ConsumeSuffix(&text, "\n")) {
    out += '-';
  } else if (text.back() == '\n') {
    out += '+';
  }
  out += '\n';
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (out.size() > most) return;
    if (!line.empty()) out.append(indent, ' ');
    out.append(line.data(), line.size());
    out += '\n';
  }
}

void AppendKey(const std::string& key, size_t indent, std::string& out) {
  const size_t start = out.size();
  AppendYamlString(key, false, out);
  if (out.size() - start > kLongestSimpleKey) {
    out.insert(start, "? ");
    out += '\n';
    out.append(indent, ' ');
  }
  out += ':';
}

void AppendCollection(const Node& node, size_t indent, size_t most, std::string& out);

// The output stands after a key or a dash; later lines get `indent`. Stops soon after `out` has
// more than `most` bytes.
void AppendValue(const Node& node, bool has_key, size_t indent, size_t most, std::string& out) {
  const bool is_inline = node.empty() || FitsOnOneLine(node);
  if (is_inline || !has_key) {
    out += ' ';
  } else {
    out += '\n';
    out.append(indent, ' ');
  }
  if (!is_inline) return AppendCollection(node, indent, most, out);
  if (node.is_string() && CanBeBlock(node.text()))
    return AppendBlock(node.text(), indent, most, out);
  AppendInline(node, false, out);
  out += '\n';
}

void AppendCollection(const Node& node, size_t indent, size_t most, std::string& out) {
  for (const Node& child : node.children()) {
    if (out.size() > most) return;
    if (&child != node.children().data()) out.append(indent, ' ');
    node.is_list() ? out.push_back('-') : AppendKey(child.key(), indent, out);
    AppendValue(child, node.is_map(), indent + kIndent, most, out);
  }
}

void AppendJsonScalar(const Node& node, std::string& out) {
  // JSON has no infinite number, so that too becomes a string.
  if (node.is_string() || !std::isfinite(node.as_double())) {
    AppendDoubleQuoted(node.text(), out);
  } else {
    out += node.CanonicalText();
  }
}

void AppendJson(const Node& node, bool compact, size_t indent, size_t most, std::string& out) {
  if (node.is_scalar()) {
    AppendJsonScalar(node, out);
    return;
  }
  const auto break_line = [&](size_t width) {
    if (compact) return;
    out += '\n';
    out.append(width, ' ');
  };
  out += node.is_map() ? '{' : '[';
  for (const Node& child : node.children()) {
    if (out.size() > most) return;
    if (&child != node.children().data()) out += compact ? ", " : ",";
    break_line(indent + kIndent);
    if (node.is_map()) {
      AppendDoubleQuoted(child.key(), out);
      out += ": ";
    }
    AppendJson(child, compact, indent + kIndent, most, out);
  }
  if (!node.empty()) break_line(indent);
  out += node.is_map() ? '}' : ']';
}

std::string YamlUpTo(size_t most, const Node& node) {
  std::string out;
  out.reserve(std::min(RoomFor(node), most));
  if (FitsOnOneLine(node)) {
    AppendInline(node, false, out);
    out += '\n';
  } else {
    AppendCollection(node, 0, most, out);
  }
  return out;
}

std::string JsonUpTo(size_t most, const Node& node) {
  std::string out;
  AppendJson(node, false, 0, most, out);
  out += '\n';
  return out;
}

std::string WithinBudget(std::string (*emit)(size_t, const Node&), const Node& node,
                         Report& report) {
  const int64_t room = report.room();
  std::string text = emit(room, node);
  // Text that may be cut must exhaust the budget, even if another thread has made room meanwhile.
  constexpr int64_t kMoreThanAnyBudget = int64_t{1} << 48;
  if (!report.Spend(std::ssize(text) > room ? kMoreThanAnyBudget : std::ssize(text))) return "";
  return text;
}

}  // namespace

std::string ToYaml(const Node& node) { return YamlUpTo(SIZE_MAX, node); }
std::string ToJson(const Node& node) { return JsonUpTo(SIZE_MAX, node); }

std::string ToYaml(const Node& node, Report& report) {
  return WithinBudget(YamlUpTo, node, report);
}

std::string ToJson(const Node& node, Report& report) {
  return WithinBudget(JsonUpTo, node, report);
}

std::string ToCompactJson(const Node& node) {
  std::string out;
  AppendJson(node, true, 0, SIZE_MAX, out);
  return out;
}

}  // namespace jobglot::document
