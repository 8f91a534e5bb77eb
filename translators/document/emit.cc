#include "translators/document/emit.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/document/scalar_style.h"

namespace jobglot::document {
namespace {

constexpr size_t kIndent = 2;
constexpr size_t kLongestFlowList = 72;
// A key that is written as `key:` must end within 1024 characters.
constexpr size_t kLongestSimpleKey = 1000;

// About the size of its YAML, and seldom less.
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

// The output stands where the node's first line begins; later lines get `indent`. Stops soon after
// `out` has more than `most` bytes.
void AppendYaml(const Node& node, size_t indent, size_t most, std::string& out) {
  if (node.is_string() && indent > 0 && CanBeBlock(node.text())) {
    AppendBlock(node.text(), indent, most, out);
    return;
  }
  if (FitsOnOneLine(node)) {
    AppendInline(node, false, out);
    out += '\n';
    return;
  }
  for (const Node& child : node.children()) {
    if (out.size() > most) return;
    if (&child != node.children().data()) out.append(indent, ' ');
    if (node.is_list()) {
      out += "- ";
    } else {
      AppendKey(child.key(), indent, out);
      if (FitsOnOneLine(child)) {
        out += ' ';
      } else {
        out += '\n';
        out.append(indent + kIndent, ' ');
      }
    }
    AppendYaml(child, indent + kIndent, most, out);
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
  AppendYaml(node, 0, most, out);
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
