#include "translators/document/parse.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/document/parse_json.h"
#include "translators/document/parse_yaml.h"

namespace jobglot::document {
namespace {

struct Untabbed {
  std::string text;
  size_t tab_width = 2;
  int first_line = 0;
};

absl::string_view IndentOf(absl::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

// An editor that indents with tabs leaves spaces only for what is less than one tab.
Untabbed ExpandIndentation(absl::string_view text) {
  const std::vector<absl::string_view> lines = absl::StrSplit(text, '\n');
  Untabbed result;
  for (const absl::string_view line : lines) {
    const absl::string_view indent = IndentOf(line);
    const size_t spaces = indent.size() - (indent.rfind('\t') + 1);
    while (indent != line && spaces >= result.tab_width && result.tab_width < 8)
      result.tab_width *= 2;
  }
  for (size_t i = 0; i < lines.size(); ++i) {
    const absl::string_view indent = IndentOf(lines[i]);
    size_t column = 0;
    for (const char c : indent)
      column += c == ' ' ? 1 : result.tab_width - column % result.tab_width;
    if (result.first_line == 0 && absl::StrContains(indent, '\t')) {
      result.first_line = static_cast<int>(i) + 1;
    }
    result.text.append(column, ' ');
    absl::StrAppend(&result.text, lines[i].substr(indent.size()), i + 1 < lines.size() ? "\n" : "");
  }
  return result;
}

absl::StatusOr<std::vector<Node>> HandOver(absl::StatusOr<std::vector<Node>> documents,
                                           Report& from, Report& to) {
  for (v1::Diagnostic& diagnostic : from.Release()) to.Adopt(std::move(diagnostic));
  if (!documents.ok()) return to.status();
  return documents;
}

}  // namespace

absl::StatusOr<std::vector<Node>> Parse(absl::string_view text, const Limits& limits,
                                        Report& report, Dialect dialect) {
  if (auto json = ParseJson(text, limits, report)) return *std::move(json);
  // kubectl reads line by line and ends each, which shows in a `|` block at the end of a file.
  std::string ended;
  if (dialect == Dialect::kKubectl && !text.empty() && text.back() != '\n') {
    ended = absl::StrCat(text, "\n");
    text = ended;
  }
  if (!absl::StrContains(text, '\t')) return ParseYaml(text, limits, report, dialect);

  // YAML forbids tabs as indentation. They are expanded only if the file is unreadable with them.
  Report as_written(limits.diagnostics);
  auto documents = ParseYaml(text, limits, as_written, dialect);
  if (!documents.ok() && !as_written.Has(Code::kLimitExceeded)) {
    const Untabbed untabbed = ExpandIndentation(text);
    if (untabbed.first_line == 0) return HandOver(std::move(documents), as_written, report);
    Report expanded(limits.diagnostics);
    if (auto again = ParseYaml(untabbed.text, limits, expanded, dialect); again.ok()) {
      report.AddAt(Code::kAssumed, {"", untabbed.first_line},
                   absl::StrCat("YAML forbids tabs as indentation; each is read as ",
                                untabbed.tab_width, " spaces"),
                   "indent with spaces");
      return HandOver(std::move(again), expanded, report);
    }
  }
  return HandOver(std::move(documents), as_written, report);
}

absl::StatusOr<std::vector<Node>> Parsed::Take(Report& report) {
  return HandOver(std::move(documents_), report_, report);
}

}  // namespace jobglot::document
