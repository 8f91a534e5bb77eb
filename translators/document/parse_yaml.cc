#include "translators/document/parse_yaml.h"

#include <yaml.h>

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"
#include "translators/core/encoding.h"
#include "translators/core/look_alikes.h"
#include "translators/document/edit.h"
#include "translators/document/syntax_hints.h"
#include "translators/document/tree_builder.h"

namespace jobglot::document {
namespace {

absl::string_view ViewOf(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

std::optional<std::string> AnchorOf(const yaml_event_t& event) {
  const yaml_char_t* name = event.type == YAML_SCALAR_EVENT ? event.data.scalar.anchor
                            : event.type == YAML_SEQUENCE_START_EVENT
                                ? event.data.sequence_start.anchor
                                : event.data.mapping_start.anchor;
  if (name == nullptr) return std::nullopt;
  return std::string(ViewOf(name));
}

// A guess, which decides only how soon a refusal comes: each of these marks starts up to two nodes.
bool MayPassNodeLimit(absl::string_view text, const Limits& limits) {
  static constexpr CharSet kMarks(",:-?[{");
  const int64_t most_marks = limits.nodes / 2;
  return std::ssize(text) > most_marks &&
         std::count_if(text.begin(), text.end(), [](char c) { return kMarks.Has(c); }) > most_marks;
}

// Methods that return false have reported why.
class YamlReader {
 public:
  YamlReader(absl::string_view text, const Limits& limits, Report& report, Dialect dialect)
      : text_(text), report_(report), dialect_(dialect), budget_(limits, report) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(
        &parser_, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()),
        text.size());
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  bool ReadStream(std::vector<Node>& documents) {
    while (Advance()) {
      if (event_.type == YAML_STREAM_END_EVENT) return true;
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      Node document;
      if (!Advance() || !ReadNode(1, document)) return false;
      if (!document.is_null()) documents.push_back(std::move(document));
    }
    return false;
  }

  // Checks the syntax and the limits as ReadStream does, but builds no tree.
  bool MeasureStream() {
    measuring_ = true;
    std::vector<Node> none;
    return ReadStream(none);
  }

 private:
  struct Anchored {
    Node node;
    int64_t cost;
    int height;
  };

  int line() const { return static_cast<int>(event_.start_mark.line) + 1; }

  bool Refuse(int at_line, std::string message, absl::string_view hint) {
    report_.AddAt(Code::kSyntaxError, {"", at_line}, std::move(message), std::string(hint));
    return false;
  }

  bool Advance() {
    const size_t last_line = event_.start_mark.line;
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return true;
    const absl::string_view problem = absl::NullSafeStringView(parser_.problem);
    const absl::string_view context = absl::NullSafeStringView(parser_.context);
    const absl::string_view before = text_.substr(0, parser_.problem_offset);
    size_t at = parser_.error == YAML_READER_ERROR ? std::count(before.begin(), before.end(), '\n')
                                                   : parser_.problem_mark.line;
    const bool ends_in_brackets =
        absl::StrContains(context, "flow ") && parser_.eof != 0 && parser_.unread <= 1;
    // After a bracket or a comma, libyaml's context is the missing item, past the last line.
    const size_t context_line = ends_in_brackets ? std::min(parser_.context_mark.line, last_line)
                                                 : parser_.context_mark.line;
    // What was left open is found out only later, but is mended where it began.
    if (ends_in_brackets || absl::StrContains(problem, "found unexpected") ||
        absl::StrContains(context, "simple key")) {
      at = context_line;
    }
    std::string message = absl::StrCat("this is not valid YAML or JSON: ", problem);
    if (!context.empty()) {
      absl::StrAppend(&message, " ", context, " from line ", context_line + 1);
    }
    const bool in_block = parser_.error == YAML_SCANNER_ERROR && parser_.flow_level == 0;
    return Explain({problem, context, at, parser_.problem_mark.column, in_block},
                   std::move(message));
  }

  // Refuses with `message`, unless the text shows a plainer cause.
  bool Explain(const SyntaxFault& fault, std::string message) {
    SyntaxAdvice advice = AdviceFor(text_, fault);
    if (!advice.cause.empty()) message = std::move(advice.cause);
    return Refuse(static_cast<int>(fault.line) + 1, std::move(message), advice.hint);
  }

  // Warns of a key or a value that YAML takes otherwise than its author must have meant.
  void Question(absl::string_view text, yaml_scalar_style_t style) {
    if (style == YAML_LITERAL_SCALAR_STYLE || style == YAML_FOLDED_SCALAR_STYLE) return;
    if (looks_for_helm_ && HasHelmPlaceholder(text)) {
      looks_for_helm_ = false;
      report_.AddAt(Code::kSuspiciousValue, {"", line()},
                    "this looks like a Helm template, whose placeholders stay as they are",
                    std::string(kRenderHelmHint));
    }
    if (style != YAML_PLAIN_SCALAR_STYLE) return;
    if (const std::optional<LookAlike> odd = FindLookAlikeAtEdge(text)) {
      report_.AddAt(Code::kSuspiciousValue, {"", line()},
                    absl::StrCat("YAML takes ", odd->name, " as a part of the text"),
                    absl::StrCat(odd->Fix(), ", or put the text in quotes if it is meant"));
    }
  }

  // Fills a null node with what the current event starts.
  bool ReadNode(int depth, Node& node) {
    const int first_line = line();
    if (event_.type == YAML_ALIAS_EVENT) return ReadAlias(depth, node);
    const int64_t spent_before = budget_.spent();
    const int deepest_outside = std::exchange(deepest_, depth);
    if (!budget_.AllowDepth(depth, first_line) || !budget_.Spend(1, first_line)) return false;

    std::optional<std::string> anchor = AnchorOf(event_);
    const bool read = ReadContents(depth, node);
    node.set_line(first_line);
    if (read && anchor) {
      const int64_t cost = budget_.spent() - spent_before;
      if (!budget_.Spend(cost, first_line)) return false;
      anchors_.insert_or_assign(*std::move(anchor), Anchored{node, cost, deepest_ - depth});
    }
    deepest_ = std::max(deepest_, deepest_outside);
    return read;
  }

  bool ReadContents(int depth, Node& node) {
    if (event_.type == YAML_SCALAR_EVENT) return ReadScalar(node);
    if (measuring_) return MeasureChildren(depth);
    return event_.type == YAML_SEQUENCE_START_EVENT ? ReadList(depth, node) : ReadMap(depth, node);
  }

  bool MeasureChildren(int depth) {
    Node unused;
    while (Advance()) {
      if (event_.type == YAML_SEQUENCE_END_EVENT || event_.type == YAML_MAPPING_END_EVENT)
        return true;
      if (!ReadNode(depth + 1, unused)) return false;
    }
    return false;
  }

  bool ReadAlias(int depth, Node& node) {
    const absl::string_view name = ViewOf(event_.data.alias.anchor);
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      return Refuse(line(), absl::StrCat("the alias ", Quoted(name), " names no finished anchor"),
                    "define the anchor above, or quote a value that starts with *");
    }
    const Anchored& anchored = found->second;
    deepest_ = std::max(deepest_, depth + anchored.height);
    if (!budget_.AllowDepth(deepest_, line()) || !budget_.Spend(anchored.cost, line()))
      return false;
    constexpr int64_t kOutputBytesOfNode = 32;
    if (!measuring_ && !report_.Spend(anchored.cost * kOutputBytesOfNode)) return false;
    ReplaceValue(node, anchored.node);
    node.set_line(line());
    node.set_literal_block(false);
    return true;
  }

  bool ReadScalar(Node& node) {
    const auto& scalar = event_.data.scalar;
    const absl::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    if (!budget_.Spend(Budget::CostOfText(text.size()) - 1, line())) return false;
    if (measuring_) return true;
    Question(text, scalar.style);
    node.set_literal_block(scalar.style == YAML_LITERAL_SCALAR_STYLE);
    if (scalar.tag != nullptr) return ReadTagged(text, ViewOf(scalar.tag), node);
    scalar.style == YAML_PLAIN_SCALAR_STYLE ? node.BecomePlain(text) : node.BecomeString(text);
    return true;
  }

  bool ReadTagged(absl::string_view text, absl::string_view tag, Node& node) {
    absl::ConsumePrefix(&tag, "tag:yaml.org,2002:");
    if (tag == "binary") {
      std::string bytes;
      if (!absl::Base64Unescape(text, &bytes) || !IsUtf8(bytes)) {
        return Refuse(line(), "the !!binary value is not text in base64", "remove the tag");
      }
      node.BecomeString(bytes);
      node.set_literal_block(false);
      return true;
    }
    const bool typed = tag == "int" || tag == "float" || tag == "bool" || tag == "null";
    typed ? node.BecomePlain(text) : node.BecomeString(text);
    if (!typed && tag != "str" && tag != "!") {
      report_.AddAt(Code::kSuspiciousValue, {"", line()},
                    absl::StrCat("the tag ", Quoted(tag), " is ignored"),
                    "quote a value that starts with !");
    }
    return true;
  }

  bool ReadList(int depth, Node& list) {
    list.BecomeList();
    while (Advance()) {
      if (event_.type == YAML_SEQUENCE_END_EVENT) return true;
      if (!ReadNode(depth + 1, list.Append(Node()))) return false;
    }
    return false;
  }

  bool ReadMap(int depth, Node& map) {
    MapBuilder entries(map, report_);
    while (Advance()) {
      if (event_.type == YAML_MAPPING_END_EVENT) return true;
      const bool unquoted =
          event_.type == YAML_SCALAR_EVENT && event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
      Node key;
      if (!ReadNode(depth + 1, key) || !Advance()) return false;
      if (!key.is_scalar() || (unquoted && absl::string_view(key.text()) == "<<")) {
        if (!ReadMerge(depth + 1, key, entries)) return false;
        continue;
      }
      Node& value = dialect_ == Dialect::kKubectl && !key.is_string()
                        ? entries.Add(key.CanonicalText(), key.line())
                        : entries.Add(key.text(), key.line());
      if (!ReadNode(depth + 1, value)) return false;
      value.set_line(key.line());
    }
    return false;
  }

  // Reads the value of a key that names no entry. Only the merge key is allowed.
  bool ReadMerge(int depth, const Node& key, MapBuilder& entries) {
    Node value;
    if (!ReadNode(depth, value)) return false;
    if (!key.is_scalar()) {
      constexpr absl::string_view kProblem = "a list or a mapping is used as a key";
      return Explain({.problem = kProblem, .line = static_cast<size_t>(key.line() - 1)},
                     std::string(kProblem));
    }
    const absl::Span<const Node> sources =
        value.is_list() ? absl::MakeConstSpan(value.children()) : absl::MakeConstSpan(&value, 1);
    for (const Node& source : sources) {
      if (!source.is_map()) {
        return Refuse(key.line(), "a merge key takes only mappings", "give it an alias of one");
      }
      for (const Node& entry : source.children()) {
        entries.Merge(entry, dialect_ == Dialect::kKubectl, key.line());
      }
    }
    return true;
  }

  absl::string_view text_;
  Report& report_;
  Dialect dialect_;
  Budget budget_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  absl::flat_hash_map<std::string, Anchored> anchors_;
  // The greatest depth within the node that is being read.
  int deepest_ = 0;
  bool measuring_ = false;
  bool looks_for_helm_ = absl::StrContains(text_, "{{");
};

}  // namespace

absl::StatusOr<std::vector<Node>> ParseYaml(absl::string_view text, const Limits& limits,
                                            Report& report, Dialect dialect) {
  // Building the tree would take half of a refusal's time, and nearly all of its memory.
  if (MayPassNodeLimit(text, limits) && !YamlReader(text, limits, report, dialect).MeasureStream())
    return report.status();
  std::vector<Node> documents;
  if (!YamlReader(text, limits, report, dialect).ReadStream(documents)) return report.status();
  return documents;
}

}  // namespace jobglot::document
