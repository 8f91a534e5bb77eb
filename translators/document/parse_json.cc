#include "translators/document/parse_json.h"

#include <simdjson.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/document/parse_yaml.h"
#include "translators/document/tree_builder.h"

namespace jobglot::document {
namespace {

// simdjson keeps neither lines nor the spelling of numbers, so this walks the text beside it.
class JsonTokens {
 public:
  explicit JsonTokens(absl::string_view text) : text_(text) {}

  // The next string, bare value or bracket; empty at the end.
  absl::string_view Next() {
    for (; at_ < text_.size() && absl::StrContains(" \t\r\n,:", text_[at_]); ++at_) {
      if (text_[at_] == '\n') ++line_;
    }
    if (at_ == text_.size()) return {};
    const size_t start = at_++;
    if (text_[start] == '"') {
      while (at_ < text_.size() && text_[at_] != '"') at_ += text_[at_] == '\\' ? 2 : 1;
      at_ = std::min(at_ + 1, text_.size());
    } else if (!absl::StrContains("[]{}", text_[start])) {
      at_ = std::min(text_.find_first_of(" \t\r\n,:[]{}\"", at_), text_.size());
    }
    return text_.substr(start, at_ - start);
  }

  int line() const { return line_; }
  size_t offset() const { return at_; }

 private:
  absl::string_view text_;
  size_t at_ = 0;
  int line_ = 1;
};

int DepthChange(absl::string_view token) {
  if (token == "{" || token == "[") return 1;
  return token == "}" || token == "]" ? -1 : 0;
}

absl::string_view FromStd(std::string_view text) { return {text.data(), text.size()}; }

// Fills a null node.
void BuildJson(simdjson::dom::element element, JsonTokens& tokens, Node& node, Report& report) {
  const absl::string_view token = tokens.Next();
  node.set_line(tokens.line());
  if (simdjson::dom::object object; element.get(object) == simdjson::SUCCESS) {
    MapBuilder entries(node, report);
    for (const auto [key, child] : object) {
      tokens.Next();
      const int key_line = tokens.line();
      Node& value = entries.Add(FromStd(key), key_line);
      BuildJson(child, tokens, value, report);
      value.set_line(key_line);
    }
  } else if (simdjson::dom::array array; element.get(array) == simdjson::SUCCESS) {
    node.BecomeList();
    for (const simdjson::dom::element child : array)
      BuildJson(child, tokens, node.Append(Node()), report);
  } else if (std::string_view text; element.get(text) == simdjson::SUCCESS) {
    node.BecomeString(FromStd(text));
  } else {
    node.BecomePlain(token);
  }
  if (!node.is_scalar()) tokens.Next();
}

// The top-level values, found without building anything, so that the budget is checked first.
bool SplitJson(absl::string_view text, Budget& budget, std::vector<absl::string_view>& values) {
  JsonTokens tokens(text);
  size_t start = 0;
  int depth = 0;
  for (absl::string_view token = tokens.Next(); !token.empty(); token = tokens.Next()) {
    if (token == "}" || token == "]") {
      if (--depth > 0) continue;
      values.push_back(text.substr(start, tokens.offset() - start));
      start = tokens.offset();
      continue;
    }
    if (token == "{" || token == "[") ++depth;
    if (depth <= 0) break;
    if (!budget.AllowDepth(depth, tokens.line()) ||
        !budget.Spend(Budget::CostOfText(token.size()), tokens.line())) {
      return false;
    }
  }
  if (!absl::StripAsciiWhitespace(text.substr(start)).empty()) values.clear();
  return true;
}

}  // namespace

std::optional<absl::StatusOr<std::vector<Node>>> ParseJson(absl::string_view text,
                                                           const Limits& limits, Report& report) {
  Budget budget(limits, report);
  std::vector<absl::string_view> values;
  if (!SplitJson(text, budget, values)) return report.status();
  if (values.empty()) return std::nullopt;

  simdjson::dom::parser parser;
  JsonTokens tokens(text);
  std::vector<Node> documents;
  for (const absl::string_view value : values) {
    simdjson::dom::element root;
    if (parser.parse(value.data(), value.size()).get(root) != simdjson::SUCCESS)
      return std::nullopt;
    BuildJson(root, tokens, documents.emplace_back(), report);
  }
  return documents;
}

std::string WhyNotJson(absl::string_view text, const Limits& limits) {
  simdjson::dom::parser parser;
  const simdjson::error_code fault = parser.parse(text.data(), text.size()).error();
  if (fault == simdjson::SUCCESS) return "it is not an object";
  // YAML's parser refuses most of what is not JSON, and knows the line.
  Report report;
  const bool has_place = !ParseYaml(text, limits, report, Dialect::kPlain).ok();
  const int line = has_place ? report.diagnostics().back().line() : 0;
  return absl::StrCat(line > 0 ? absl::StrCat("line ", line, ": ") : "",
                      simdjson::error_message(fault));
}

std::optional<std::vector<JsonPart>> JsonPartsOf(absl::string_view text) {
  JsonTokens tokens(text);
  const absl::string_view opening = tokens.Next();
  if (DepthChange(opening) <= 0) return std::nullopt;
  std::vector<JsonPart> parts;
  for (absl::string_view token = tokens.Next(); DepthChange(token) >= 0; token = tokens.Next()) {
    JsonPart& part = parts.emplace_back();
    if (opening == "{" && token.size() >= 2) {
      part.key = token.substr(1, token.size() - 2);
      token = tokens.Next();
    }
    const size_t start = tokens.offset() - token.size();
    for (int64_t depth = DepthChange(token); depth > 0 && !token.empty();) {
      token = tokens.Next();
      depth += DepthChange(token);
    }
    if (token.empty()) return std::nullopt;
    part.text = text.substr(start, tokens.offset() - start);
  }
  return parts;
}

}  // namespace jobglot::document
