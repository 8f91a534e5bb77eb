#include "tests/fuzz/fuzzer/mutator.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "tests/support/testing.h"
#include "translators/core/encoding.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

namespace jobglot::fuzz {
namespace {

using document::Node;

constexpr size_t kMostOfOneKind = 24;
constexpr absl::string_view kDirective = "#SBATCH ";
constexpr absl::string_view kSeparators = ",:-%=/.*";

// Empty unless the text is YAML or JSON, of mappings.
std::vector<Node> TreesOf(absl::string_view text) {
  if (absl::StartsWith(text, "#!") || !IsUtf8(text)) return {};
  Report report;
  auto trees = document::Parse(text, Limits(), report, document::Dialect::kPlain);
  if (!trees.ok() || !absl::c_all_of(*trees, [](const Node& tree) { return tree.is_map(); }))
    return {};
  return *std::move(trees);
}

// Items of a list are known by the list's key, and documents by their kind.
std::string PlaceOf(const Node& parent, const std::string& place, const Node& child) {
  return parent.is_list() ? place + "[]" : child.key() == "spec" ? place + ".spec" : child.key();
}

void ListNodes(Node& node, const std::string& place,
               std::vector<std::pair<Node*, std::string>>& all) {
  all.emplace_back(&node, place);
  for (Node& child : node.children()) ListNodes(child, PlaceOf(node, place, child), all);
}

void Replace(Node& node, Node value) {
  value.set_key(node.key());
  node = std::move(value);
}

template <typename Item>
void Keep(std::vector<Item>& kept, const Item& item) {
  if (kept.size() < kMostOfOneKind && !absl::c_linear_search(kept, item)) kept.push_back(item);
}

std::string MutateBytes(std::string text) {
  const size_t size = text.size();
  text.resize(size + 32);
  text.resize(LLVMFuzzerMutate(reinterpret_cast<uint8_t*>(text.data()), size, text.size()));
  return text;
}

}  // namespace

Mutator::Mutator(std::vector<std::string> words) : words_(std::move(words)) {
  Node awkward = testing::ParseOne(testing::ReadFile("tests/fuzz/awkward.yaml"));
  for (const Node& each : awkward.At("texts").children()) texts_.push_back(each.text());
  for (const Node& each : awkward.At("numbers").children()) numbers_.push_back(each.text());
  lines_[""].emplace_back();
}

void Mutator::Learn(absl::string_view seed) {
  const std::vector<Node> trees = TreesOf(seed);
  for (const Node& tree : trees) LearnTree(tree, std::string(tree.TextAt("kind")));
  if (!trees.empty()) return;
  for (const absl::string_view line : absl::StrSplit(seed, '\n')) {
    const size_t start = absl::StartsWith(line, kDirective) ? kDirective.size() : 0;
    Keep(lines_[std::string(line.substr(0, line.find_first_of(" =", start)))], std::string(line));
  }
}

void Mutator::LearnTree(const Node& node, const std::string& place) {
  for (const Node& child : node.children()) {
    Keep(parts_[place][child.key()], child);
    LearnTree(child, PlaceOf(node, place, child));
  }
}

std::string Mutator::Mutate(const std::string& input, unsigned seed) {
  random_.seed(seed);
  return Below(12) == 0 ? MutateBytes(input) : MutateText(input);
}

std::string Mutator::MutateText(const std::string& text) {
  std::vector<Node> trees = Below(12) == 0 ? std::vector<Node>() : TreesOf(text);
  if (trees.empty()) return MutateLines(text);
  if (Below(40) == 0) trees.emplace_back(OneOf(trees));
  MutateTree(OneOf(trees));
  if (trees.size() == 1 && absl::StartsWith(text, "{")) return document::ToJson(trees.front());
  return absl::StrJoin(trees, "---\n", [](std::string* out, const Node& tree) {
    out->append(document::ToYaml(tree));
  });
}

std::string Mutator::MutateLines(const std::string& text) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  // In a long script, the directives would otherwise hardly ever be chosen.
  const size_t directives =
      absl::c_count_if(lines, [](const auto& line) { return absl::StartsWith(line, kDirective); });
  const auto near_top = lines.begin() + Below(std::min(lines.size(), directives + 2));
  const auto line = Below(2) == 0 ? near_top : lines.begin() + Below(lines.size());
  switch (Below(8)) {
    case 0:
      lines.erase(line);
      break;
    case 1:
      lines.insert(line, std::string(OneOf(lines)));
      break;
    case 2:
    case 3: {
      std::string known = OneOf(std::next(lines_.begin(), Below(lines_.size()))->second);
      lines.insert((absl::StartsWith(known, kDirective) ? near_top : line) + 1, std::move(known));
      break;
    }
    case 4:
      if (directives > 0) {
        lines.insert(near_top + 1, absl::StrCat(kDirective, "--", OneOf(words_),
                                                Below(4) == 0 ? "" : "=" + MutateWord("1")));
        break;
      }
      [[fallthrough]];
    default:
      *line = MutateWord(*line);
  }
  return absl::StrJoin(lines, "\n");
}

// Changes one run of letters or of digits, more often one near the end, where values are.
std::string Mutator::MutateWord(std::string text) {
  size_t start = std::max(Below(text.size() + 1), Below(text.size() + 1));
  size_t end = start;
  const bool is_number = start > 0 && absl::ascii_isdigit(text[start - 1]);
  const auto belongs = is_number ? absl::ascii_isdigit : absl::ascii_isalpha;
  while (start > 0 && belongs(text[start - 1])) --start;
  while (end < text.size() && belongs(text[end])) ++end;
  if (is_number && Below(4) > 0) return text.replace(start, end - start, OneOf(numbers_));
  switch (Below(7)) {
    case 0:
      return text.replace(start, end - start, OneOf(words_));
    case 1:
      return text.replace(start, end - start, OneOf(texts_));
    case 2:
      return text.insert(end, OneOf(texts_));
    case 3:
      return text.insert(end, absl::StrCat(std::string(1, OneOf(kSeparators)), OneOf(numbers_)));
    case 4:
      return text.insert(end, Below(300), 'a');
    default:
      return MutateBytes(std::move(text));
  }
}

void Mutator::Graft(Node& parent, const std::string& place) {
  const auto known = parts_.find(place);
  Node part = Node::Plain(OneOf(Below(2) == 0 ? numbers_ : words_));
  part.set_key(OneOf(Below(4) == 0 ? texts_ : words_));
  if (known != parts_.end() && Below(8) > 0)
    part = OneOf(std::next(known->second.begin(), Below(known->second.size()))->second);
  const std::string key = part.key();
  if (parent.is_list()) {
    parent.Append(std::move(part));
  } else {
    parent.Set(key, std::move(part));
  }
}

void Mutator::MutateTree(Node& root) {
  std::vector<std::pair<Node*, std::string>> all;
  ListNodes(root, std::string(root.TextAt("kind")), all);
  const auto& [node, place] = OneOf(all);
  std::vector<Node>& children = node->children();
  const size_t choice = Below(20);
  if (choice == 0 && node != &root) {
    const Node others[] = {Node(), Node::Map(), Node::List(), Node::Bool(false), *OneOf(all).first};
    Replace(*node, others[Below(std::size(others))]);
  } else if (!node->is_scalar()) {
    if (choice > 5 || children.empty()) return Graft(*node, place);
    if (choice > 2) {
      children.erase(children.begin() + Below(children.size()));
    } else if (node->is_list()) {
      children.emplace_back(OneOf(children));
    } else {
      Node& child = OneOf(children);
      child.set_key(MutateWord(child.key()));
    }
  } else if (node->kind() == Node::Kind::kBool) {
    Replace(*node, Node::Bool(!node->as_bool()));
  } else if (choice < (node->is_number() ? 18U : 3U)) {
    Replace(*node, Node::Plain(OneOf(numbers_)));
  } else if (absl::StrContains(node->text(), '\n')) {
    Replace(*node, Node::String(MutateText(node->text())));
  } else {
    Replace(*node, Node::String(choice < 7 ? OneOf(texts_) : MutateWord(node->text())));
  }
}

}  // namespace jobglot::fuzz
