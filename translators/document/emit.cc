#include "translators/document/emit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"
#include "translators/core/encoding.h"
#include "translators/core/look_alikes.h"

namespace jobglot::document {
namespace {

// Text that grows by many short pieces, which std::string would each take through several calls.
class Output {
 public:
  size_t size() const { return size_; }
  void Add(char c) { *Grow(1) = c; }
  void Add(absl::string_view text) { absl::c_copy(text, Grow(text.size())); }
  void AddBlanks(size_t count) { Grow(count); }
  void Insert(size_t at, absl::string_view text) {
    text_.insert(at, text.data(), text.size());
    size_ += text.size();
  }

  std::string Take() && {
    text_.resize(size_);
    return std::move(text_);
  }

 private:
  // Returns the start of the new bytes.
  char* Grow(size_t bytes) {
    size_ += bytes;
    if (size_ > text_.size()) Enlarge();
    return text_.data() + size_ - bytes;
  }

  [[gnu::noinline]] void Enlarge() {
    constexpr size_t kSpare = 2000;
    text_.resize(size_ + kSpare, ' ');
  }

  // Past `size_`, it has only blanks.
  std::string text_;
  size_t size_ = 0;
};

constexpr auto kTypedWords =
    std::to_array<absl::string_view>({"y", "n", "yes", "no", "on", "off", "true", "false", "null"});
constexpr size_t kLongestTypedWord = 5;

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
  static constexpr CharSet kLetters("aAeEfFlLnNoOrRsStTuUyY");
  return kLetters.HasAll(text) &&
         absl::c_any_of(kTypedWords, [&](auto word) { return absl::EqualsIgnoreCase(word, text); });
}

// Whether the start alone rules out syntax, numbers, dates and times.
bool StartsAsText(absl::string_view text) {
  const char first = text.front();
  if (absl::ascii_isalpha(first) || first == '/' || first == '$') return true;
  if (first == '.') return absl::StartsWith(text, "./") || absl::StartsWith(text, "../");
  if (first == '-') {
    const size_t word = absl::StartsWith(text, "--") ? 2 : 1;
    return word < text.size() && absl::ascii_isalpha(text[word]);
  }
  // An amount with its unit, such as 16Gi or 7200s.
  static constexpr CharSet kInNumber("0123456789.");
  static constexpr CharSet kInUnit("mkshKMGPi");
  const absl::string_view unit = text.substr(kInNumber.RunIn(text));
  return absl::ascii_isdigit(first) && !unit.empty() && kInUnit.HasAll(unit);
}

// The commonest case of CanBePlain.
bool IsPlainWord(absl::string_view text) {
  static constexpr CharSet kStarts("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ/");
  return !text.empty() && kStarts.Has(text.front()) && kWordCharacters.HasAll(text) &&
         (text.size() > kLongestTypedWord || !IsTypedWord(text));
}

// Whether the text needs no quotes. `in_flow` is for the inside of brackets.
bool CanBePlain(absl::string_view text, bool in_flow) {
  if (text.empty() || !StartsAsText(text) || text.back() == ' ' || text.back() == ':') return false;
  if (IsTypedWord(text)) return false;
  if (kWordCharacters.HasAll(text)) return true;
  if (FindLookAlikeAtEdge(text)) return false;
  if (static constexpr CharSet kEndsInFlow(",[]{}:? "); in_flow && kEndsInFlow.HasAny(text))
    return false;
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
void AppendDoubleQuoted(absl::string_view text, Output& out) {
  constexpr absl::string_view kEscaped = "\"\\\n\r\t";
  constexpr absl::string_view kEscapes = "\"\\nrt";
  out.Add('"');
  while (true) {
    const size_t run = PrintableRun(text, '"', '\\');
    out.Add(text.substr(0, run));
    text.remove_prefix(run);
    if (text.empty()) break;
    const CodePoint point = FirstCodePoint(text);
    if (const size_t known = kEscaped.find(text.front()); known != absl::string_view::npos) {
      out.Add('\\');
      out.Add(kEscapes[known]);
    } else {
      out.Add(absl::StrFormat("\\u%04x", point.size == 0 ? 0xFFFD : static_cast<int>(point.value)));
    }
    text.remove_prefix(std::max<size_t>(point.size, 1));
  }
  out.Add('"');
}

// In whichever quotes need fewer escapes.
void AppendYamlQuoted(absl::string_view text, Output& out) {
  int saved = 0;
  for (const char c : text)
    saved += static_cast<int>(c == '"' || c == '\\') - static_cast<int>(c == '\'');
  if (saved > 0 && PrintableRun(text) == text.size()) {
    out.Add(absl::StrCat("'", absl::StrReplaceAll(text, {{"'", "''"}}), "'"));
  } else {
    AppendDoubleQuoted(text, out);
  }
}

constexpr size_t kIndent = 2;
constexpr size_t kLongestFlowList = 72;
// A key that is written as `key:` must end within 1024 characters.
constexpr size_t kLongestSimpleKey = 1000;

void AppendYamlString(absl::string_view text, bool in_flow, Output& out) {
  if (IsPlainWord(text) || CanBePlain(text, in_flow)) {
    out.Add(text);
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

void AppendInline(const Node& node, bool in_flow, Output& out) {
  if (node.is_string()) {
    AppendYamlString(node.text(), in_flow, out);
  } else if (node.is_scalar()) {
    out.Add(node.CanonicalText());
  } else {
    out.Add(node.is_map() ? '{' : '[');
    for (const Node& item : node.children()) {
      if (&item != node.children().data()) out.Add(", ");
      if (node.is_map()) {
        AppendYamlString(item.key(), true, out);
        out.Add(": ");
      }
      AppendInline(item, true, out);
    }
    out.Add(node.is_map() ? '}' : ']');
  }
}

void AppendBlock(absl::string_view text, size_t indent, size_t most, Output& out) {
  out.Add('|');
  // A parser takes the indentation from the first line, unless it is told.
  if (absl::StrContains(" \t\n", text.front())) out.Add(absl::StrCat(kIndent));
  if (!absl::ConsumeSuffix(&text, "\n")) {
    out.Add('-');
  } else if (text.back() == '\n') {
    out.Add('+');
  }
  out.Add('\n');
  for (size_t start = 0; start <= text.size() && out.size() <= most;) {
    const absl::string_view line = text.substr(start, text.find('\n', start) - start);
    start += line.size() + 1;
    if (!line.empty()) out.AddBlanks(indent);
    out.Add(line);
    out.Add('\n');
  }
}

void AppendKey(const std::string& key, size_t indent, Output& out) {
  const size_t start = out.size();
  AppendYamlString(key, false, out);
  if (out.size() - start > kLongestSimpleKey) {
    out.Insert(start, "? ");
    out.Add('\n');
    out.AddBlanks(indent);
  }
  out.Add(':');
}

void AppendCollection(const Node& node, size_t indent, size_t most, Output& out);

// The output stands after a key or a dash; later lines get `indent`. Stops soon after `out` has
// more than `most` bytes.
void AppendValue(const Node& node, bool has_key, size_t indent, size_t most, Output& out) {
  const bool is_inline = node.empty() || FitsOnOneLine(node);
  if (is_inline || !has_key) {
    out.Add(' ');
  } else {
    out.Add('\n');
    out.AddBlanks(indent);
  }
  if (!is_inline) return AppendCollection(node, indent, most, out);
  if (node.is_string() && CanBeBlock(node.text()))
    return AppendBlock(node.text(), indent, most, out);
  AppendInline(node, false, out);
  out.Add('\n');
}

void AppendCollection(const Node& node, size_t indent, size_t most, Output& out) {
  for (const Node& child : node.children()) {
    if (out.size() > most) return;
    if (&child != node.children().data()) out.AddBlanks(indent);
    node.is_list() ? out.Add('-') : AppendKey(child.key(), indent, out);
    AppendValue(child, node.is_map(), indent + kIndent, most, out);
  }
}

void AppendJsonScalar(const Node& node, Output& out) {
  // JSON has no infinite number, so that too becomes a string.
  if (node.is_string() || !std::isfinite(node.as_double())) {
    AppendDoubleQuoted(node.text(), out);
  } else {
    out.Add(node.CanonicalText());
  }
}

void AppendJson(const Node& node, bool compact, size_t indent, size_t most, Output& out) {
  if (node.is_scalar()) {
    AppendJsonScalar(node, out);
    return;
  }
  const auto break_line = [&](size_t width) {
    if (compact) return;
    out.Add('\n');
    out.AddBlanks(width);
  };
  out.Add(node.is_map() ? '{' : '[');
  for (const Node& child : node.children()) {
    if (out.size() > most) return;
    if (&child != node.children().data()) out.Add(compact ? ", " : ",");
    break_line(indent + kIndent);
    if (node.is_map()) {
      AppendDoubleQuoted(child.key(), out);
      out.Add(": ");
    }
    AppendJson(child, compact, indent + kIndent, most, out);
  }
  if (!node.empty()) break_line(indent);
  out.Add(node.is_map() ? '}' : ']');
}

std::string YamlUpTo(size_t most, const Node& node) {
  Output out;
  if (FitsOnOneLine(node)) {
    AppendInline(node, false, out);
    out.Add('\n');
  } else {
    AppendCollection(node, 0, most, out);
  }
  return std::move(out).Take();
}

std::string JsonUpTo(size_t most, const Node& node) {
  Output out;
  AppendJson(node, false, 0, most, out);
  out.Add('\n');
  return std::move(out).Take();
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
  Output out;
  AppendJson(node, true, 0, SIZE_MAX, out);
  return std::move(out).Take();
}

}  // namespace jobglot::document
