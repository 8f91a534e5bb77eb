#include "translators/document/syntax_hints.h"

#include <array>
#include <optional>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/core/look_alikes.h"

namespace jobglot::document {
namespace {

struct NumberedLine {
  absl::string_view text;
  // From 1.
  size_t number = 0;
};

// The fault's own line and then the one before it, since libyaml often notices a fault late.
std::vector<NumberedLine> LinesNear(absl::string_view text, size_t fault_line) {
  std::vector<NumberedLine> lines;
  size_t number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (number++ > fault_line) break;
    if (number >= fault_line) lines.insert(lines.begin(), {line, number});
  }
  return lines;
}

bool IsAboutTab(const SyntaxFault& fault, absl::string_view line) {
  const absl::string_view indent = line.substr(0, line.find_first_not_of(" \t"));
  return fault.in_block && (absl::StrContains(indent, '\t') ||
                            (fault.column < line.size() && line[fault.column] == '\t'));
}

// Whether a template's mark stands where YAML expects a key or a value.
bool StartsPlaceholder(absl::string_view line) {
  line = absl::StripLeadingAsciiWhitespace(line);
  constexpr auto kMarks = std::to_array<absl::string_view>({"{{", "{%", "<%"});
  return absl::c_any_of(kMarks, [&](absl::string_view mark) {
    const size_t at = line.find(mark);
    return at != absl::string_view::npos && line.find_first_of("\"'#") > at;
  });
}

bool StartsWithSlashes(absl::string_view text) {
  return absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "//");
}

SyntaxAdvice AdviceForTemplate(absl::string_view text) {
  if (HasHelmPlaceholder(text))
    return {"this is a Helm template, not yet YAML", std::string(kRenderHelmHint)};
  return {"this is a template, such as Jinja's or Go's, not yet YAML",
          "fill in its placeholders first, with the tool that it was written for"};
}

// libyaml says what it met; this says what people usually did.
absl::string_view UsualHint(const SyntaxFault& fault) {
  struct Advice {
    absl::string_view clue;
    absl::string_view hint;
  };
  static constexpr auto kAdvice = std::to_array<Advice>({
      {"tab character", "indent with spaces"},
      {"escape", "in double quotes write a backslash as \\\\, or use single quotes"},
      {"quoted scalar", "close the quote"},
      {"flow ", "close the bracket, and put commas between the items"},
      {"cannot start any token", "quote a value that starts with @, % or `"},
      {"mapping values", "check the indentation, and quote a value that holds \": \""},
      {"simple key", "write each entry as \"key: value\""},
      {"control characters", "remove the character, or write it as an escape in double quotes"},
      {"as a key", "write each entry as \"key: value\", and quote a value that starts with {"},
  });
  for (const Advice& advice : kAdvice) {
    if (absl::StrContains(fault.problem, advice.clue) ||
        absl::StrContains(fault.context, advice.clue)) {
      return advice.hint;
    }
  }
  return "check the indentation of this line and the one before";
}

}  // namespace

SyntaxAdvice AdviceFor(absl::string_view text, const SyntaxFault& fault) {
  const std::vector<NumberedLine> lines = LinesNear(text, fault.line);
  if (!lines.empty() && IsAboutTab(fault, lines.front().text))
    return {"this line is indented with a tab, which YAML forbids", "indent with spaces"};
  for (const auto& [line, number] : lines) {
    if (absl::StartsWith(line, "```")) return {"", "remove the ``` lines around the text"};
    if (StartsPlaceholder(line) || HasHelmPlaceholder(line)) return AdviceForTemplate(text);
    if (const std::optional<LookAlike> odd = FindLookAlike(line)) {
      // A visible one may well be meant, as a dash in a comment is.
      return {"", absl::StrCat("line ", number, " has ", odd->name, "; ", odd->Fix(),
                               odd->is_blank() ? "" : absl::StrCat(", or ", UsualHint(fault)))};
    }
  }
  // YAML reads such a comment as text, and may fail only some lines later.
  const bool has_comment =
      StartsWithSlashes(text) ||
      absl::c_any_of(lines, [](const NumberedLine& line) { return StartsWithSlashes(line.text); });
  if (has_comment) return {"", "remove the // comments, which neither JSON nor YAML has"};
  return {"", std::string(UsualHint(fault))};
}

bool HasHelmPlaceholder(absl::string_view text) {
  static constexpr auto kHelmWords = std::to_array<absl::string_view>(
      {".Values.", ".Release.", ".Chart.", "include \"", "toYaml "});
  const size_t opening = text.find("{{");
  return opening != absl::string_view::npos && absl::c_any_of(kHelmWords, [&](auto word) {
           return absl::StrContains(text.substr(opening), word);
         });
}

}  // namespace jobglot::document
