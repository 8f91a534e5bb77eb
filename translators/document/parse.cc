#include "translators/document/parse.h"

#include <optional>
#include <string>
#include <utility>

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
  if (documents.ok() && dialect == Dialect::kJobglot) {
    for (Node& document : *documents) AllowScalarsAsText(document);
  }
  return documents;
}

absl::StatusOr<std::vector<Node>> Parsed::Take(Report& report) {
  for (v1::Diagnostic& diagnostic : report_.Release()) report.Adopt(std::move(diagnostic));
  if (!documents_.ok()) return report.status();
  return std::move(documents_);
}

}  // namespace jobglot::document
