#include "translators/document/parse.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/document/parse_json.h"
#include "translators/document/parse_yaml.h"

namespace jobglot::document {
namespace {

absl::StatusOr<std::vector<Node>> ParseJsonOrYaml(absl::string_view text, const Limits& limits,
                                                  Report& report, Dialect dialect) {
  if (auto json = ParseJson(text, limits, report)) return *std::move(json);
  // kubectl reads line by line and ends each, which shows in a `|` block at the end of a file.
  if (dialect == Dialect::kKubectl && !text.empty() && text.back() != '\n')
    return ParseYaml(absl::StrCat(text, "\n"), limits, report, dialect);
  return ParseYaml(text, limits, report, dialect);
}

void AllowScalarsAsText(Node& node) {
  if (node.is_number() || node.kind() == Node::Kind::kBool) node.set_may_be_text();
  for (Node& child : node.children()) AllowScalarsAsText(child);
}

}  // namespace

absl::StatusOr<std::vector<Node>> Parse(absl::string_view text, const Limits& limits,
                                        Report& report, Dialect dialect) {
  absl::StatusOr<std::vector<Node>> documents = ParseJsonOrYaml(text, limits, report, dialect);
  if (documents.ok() && dialect == Dialect::kJobglot)
    absl::c_for_each(*documents, AllowScalarsAsText);
  return documents;
}

Node ParseWritten(absl::string_view text) {
  Report ignored;
  absl::StatusOr<std::vector<Node>> documents = Parse(text, {}, ignored);
  return documents.ok() && documents->size() == 1 ? std::move(documents->front()) : Node();
}

Parsed::Parsed(absl::string_view text, const Limits& limits, Report* payer)
    : for_kubectl_(absl::StrContains(text, "apiVersion")),
      report_(limits.diagnostics, payer),
      documents_(Parse(text, limits, report_, for_kubectl_ ? Dialect::kKubectl : Dialect::kPlain)) {
}

absl::StatusOr<std::vector<Node>> Parsed::Take(Report& report, Dialect dialect) {
  for (v1::Diagnostic& diagnostic : report_.Release()) report.Adopt(std::move(diagnostic));
  if (!documents_.ok()) return report.status();
  if (dialect == Dialect::kJobglot) absl::c_for_each(*documents_, AllowScalarsAsText);
  return std::move(documents_);
}

absl::StatusOr<std::vector<Node>> ParseOnce(absl::string_view text, const Context& context,
                                            Report& report, Dialect dialect) {
  if (context.parsed != nullptr && context.parsed->Suits(dialect))
    return context.parsed->Take(report, dialect);
  return Parse(text, context.limits, report, dialect);
}

}  // namespace jobglot::document
