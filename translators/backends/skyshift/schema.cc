#include "translators/backends/skyshift/schema.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/document/edit.h"

namespace jobglot::skyshift {
namespace {

using document::Cursor;
using document::Node;

// Consumes letters, digits and `others`, and returns whether there were any.
bool ConsumeRun(absl::string_view& text, absl::string_view others) {
  const size_t size = CharSet::AlnumAnd(others).RunIn(text);
  text.remove_prefix(size);
  return size > 0;
}

struct SizeText {
  double mebibytes = 0;
  bool has_unit = false;
  // What follows the unit's letter, or the number. SkyShift does not look at it.
  absl::string_view rest;
};

// Only the unit's first letter counts, and with no unit the number is in GiB.
std::optional<SizeText> ParseSizeText(absl::string_view text) {
  constexpr absl::string_view kDigits = "0123456789";
  constexpr absl::string_view kUnits = "BKMGTPE";
  size_t end = std::min(text.find_first_not_of(kDigits), text.size());
  if (end == 0) return std::nullopt;
  if (end + 1 < text.size() && text[end] == '.' && absl::ascii_isdigit(text[end + 1])) {
    end = std::min(text.find_first_not_of(kDigits, end + 1), text.size());
  }
  SizeText size{.rest = text.substr(end)};
  if (!absl::SimpleAtod(text.substr(0, end), &size.mebibytes)) return std::nullopt;
  const absl::string_view unit = absl::StripLeadingAsciiWhitespace(size.rest);
  size.has_unit = !unit.empty() && absl::StrContains(kUnits, absl::ascii_toupper(unit.front()));
  if (size.has_unit && unit != size.rest) return std::nullopt;
  const size_t step = kUnits.find(size.has_unit ? absl::ascii_toupper(unit.front()) : 'G');
  size.mebibytes = std::ldexp(size.mebibytes, 10 * (static_cast<int>(step) - 2));
  size.rest.remove_prefix(size.has_unit ? 1 : 0);
  return size;
}

bool ExpectNumber(const Cursor& value, bool whole) {
  Node& node = value.node();
  double number = node.is_number() ? node.as_double() : 0;
  const bool known =
      node.is_number() || (node.is_string() && absl::SimpleAtod(node.text(), &number));
  if (!known || (whole && number != std::floor(number))) {
    return value.Expect(whole ? Node::Kind::kInt : Node::Kind::kFloat);
  }
  if (!std::isfinite(number) || std::abs(number) > kLargestNumber) {
    value.Add(Code::kInvalidValue, "the number is out of range", "use a smaller one");
    return false;
  }
  ReplaceValue(node, number == std::floor(number) ? Node::Int(static_cast<int64_t>(number))
                                                  : Node::Float(number));
  return true;
}

void RefuseUnless(bool valid, const Cursor& value, absl::string_view hint) {
  if (valid) return;
  value.Add(Code::kInvalidValue,
            absl::StrCat("SkyShift does not take ", Quoted(value.node().text()), " here"),
            std::string(hint));
}

void CheckObjectName(const Cursor& name) {
  RefuseUnless(IsDnsLabel(name.node().text()), name,
               "use at most 63 lower-case letters, digits and inner hyphens");
}

void CheckNotBlank(const Cursor& text) {
  RefuseUnless(!absl::StripAsciiWhitespace(text.node().text()).empty(), text, "give it a value");
}

void CheckImage(const Cursor& image) {
  RefuseUnless(IsImage(image.node().text()), image, kImageRule);
}

template <int64_t kHighest>
void CheckFromOne(const Cursor& count) {
  RefuseUnless(count.node().as_int() >= 1 && count.node().as_int() <= kHighest, count,
               absl::StrCat("use a number from 1 to ", kHighest));
}

void CheckChoice(const Cursor& choice, absl::Span<const absl::string_view> names) {
  const std::string& text = choice.node().text();
  if (!absl::c_linear_search(names, text)) RefuseUnless(false, choice, SuggestName(text, names));
}

void CheckRestartPolicy(const Cursor& policy) {
  CheckChoice(policy, {"Always", "OnFailure", "Never"});
}

void CheckOperator(const Cursor& name) { CheckChoice(name, {"In", "NotIn"}); }

void CheckLabelKey(const Cursor& label) {
  if (!absl::StripAsciiWhitespace(label.node().key()).empty()) return;
  label.Add(Code::kInvalidValue, "a label's key cannot be blank", "name the label");
}

void CheckSizeText(const Cursor& size) {
  const std::optional<SizeText> parsed = ParseSizeText(size.node().text());
  RefuseUnless(parsed && parsed->mebibytes <= kLargestNumber, size,
               "write a number and its unit with no space between, such as 512MB or 2GB");
  if (!parsed) return;
  const std::string rest = absl::AsciiStrToLower(parsed->rest);
  if (!rest.empty() && !(parsed->has_unit && (rest == "b" || rest == "i" || rest == "ib"))) {
    size.Add(Code::kSuspiciousValue,
             absl::StrCat("SkyShift ignores ", Quoted(parsed->rest), ", and reads this as ",
                          parsed->mebibytes, " MiB"),
             "write a number and its unit, such as 512MB or 2GB");
  } else if (!parsed->has_unit) {
    size.Add(Code::kAssumed, "for SkyShift, a number in quotes is in GiB, and a bare one in MiB");
  }
}

void CheckAmount(const Cursor& amount) {
  const std::string& key = amount.node().key();
  if ((key == "memory" || key == "disk") && amount.node().is_string()) return CheckSizeText(amount);
  if (ExpectNumber(amount, /*whole=*/false)) {
    RefuseUnless(amount.node().as_double() >= 0, amount, "use an amount that is not negative");
  }
}

// Among the filters, or among the preferences.
void CheckCriteria(const Cursor& list) {
  absl::flat_hash_set<absl::string_view> names;
  for (const Cursor& item : list.Children()) {
    const absl::string_view name = item.node().TextAt("name");
    if (!name.empty() && !names.insert(name).second) {
      item.Add(Code::kConflict, absl::StrCat("two items are called ", Quoted(name)), "rename one");
    }
    const auto has = [&](absl::string_view key) { return !Below(item.node(), {key}).empty(); };
    if (item.node().is_map() && !has("match_labels") && !has("match_expressions")) {
      item.Add(Code::kMissingField, "the item matches nothing",
               "add match_labels or match_expressions");
    }
  }
}

struct Key {
  enum Form : uint8_t { kOne, kRequired, kList, kMap };

  absl::string_view owner;
  absl::string_view name;
  Form form;
  // Of the value, or of each item or entry: an owner, or in lower case a scalar.
  absl::string_view type;
  // For each value of that type, and for the list or mapping as a whole.
  void (*rule)(const Cursor&) = nullptr;
  void (*whole_rule)(const Cursor&) = nullptr;
};

constexpr auto kKeys = std::to_array<Key>({
    {"Job", "kind", Key::kOne, "text"},
    {"Job", "metadata", Key::kOne, "Metadata"},
    {"Job", "spec", Key::kOne, "Spec"},
    {"Metadata", "name", Key::kOne, "text", CheckObjectName},
    {"Metadata", "namespace", Key::kOne, "text", CheckNotBlank},
    {"Metadata", "labels", Key::kMap, "text"},
    {"Metadata", "annotations", Key::kMap, "text"},
    {"Spec", "image", Key::kOne, "text", CheckImage},
    {"Spec", "image_pull_policy", Key::kOne, "text"},
    {"Spec", "resources", Key::kMap, "any", CheckAmount},
    {"Spec", "volumes", Key::kMap, "Volume"},
    {"Spec", "run", Key::kOne, "text"},
    {"Spec", "envs", Key::kMap, "text"},
    {"Spec", "ports", Key::kList, "count", CheckFromOne<std::numeric_limits<uint16_t>::max()>},
    {"Spec", "replicas", Key::kOne, "count", CheckFromOne<std::numeric_limits<int32_t>::max()>},
    {"Spec", "restart_policy", Key::kOne, "text", CheckRestartPolicy},
    {"Spec", "placement", Key::kOne, "Placement"},
    {"Spec", "native_configs", Key::kMap, "mapping"},
    {"Volume", "container_dir", Key::kRequired, "text"},
    {"Volume", "host_dir", Key::kOne, "text"},
    {"Volume", "type", Key::kOne, "text"},
    {"Placement", "filters", Key::kList, "Filter", nullptr, CheckCriteria},
    {"Placement", "preferences", Key::kList, "Preference", nullptr, CheckCriteria},
    {"Filter", "name", Key::kRequired, "text", CheckObjectName},
    {"Filter", "match_labels", Key::kMap, "text", CheckLabelKey},
    {"Filter", "match_expressions", Key::kList, "Expression"},
    {"Preference", "name", Key::kRequired, "text", CheckObjectName},
    {"Preference", "match_labels", Key::kMap, "text", CheckLabelKey},
    {"Preference", "match_expressions", Key::kList, "Expression"},
    {"Preference", "weight", Key::kOne, "count", CheckFromOne<100>},
    {"Expression", "key", Key::kRequired, "text", CheckNotBlank},
    {"Expression", "operator", Key::kRequired, "text", CheckOperator},
    {"Expression", "values", Key::kList, "text"},
});

void CheckKeys(const Cursor& map, absl::string_view owner);

// Returns whether the value is of that type.
bool CheckType(const Cursor& value, absl::string_view type) {
  RetypeAsPython(value.node());
  if (type == "any") return true;
  if (type == "text") return value.Expect(Node::Kind::kString);
  if (type == "count") return ExpectNumber(value, /*whole=*/true);
  if (!value.Expect(Node::Kind::kMap)) return false;
  if (type != "mapping") CheckKeys(value, type);
  return true;
}

void CheckEntry(const Cursor& entry, const Key& key) {
  const auto check = [&](const Cursor& value) {
    if (CheckType(value, key.type) && key.rule != nullptr) key.rule(value);
  };
  if (key.form == Key::kOne || key.form == Key::kRequired) return check(entry);
  if (!entry.Expect(key.form == Key::kList ? Node::Kind::kList : Node::Kind::kMap)) return;
  for (const Cursor& child : entry.Children()) check(child);
  if (key.whole_rule != nullptr) key.whole_rule(entry);
}

void CheckKeys(const Cursor& map, absl::string_view owner) {
  std::vector<absl::string_view> names;
  for (const Key& key : kKeys) {
    if (key.owner != owner) continue;
    names.push_back(key.name);
    if (key.form == Key::kRequired && map.node().Find(key.name) == nullptr) {
      map.Add(Code::kMissingField, absl::StrCat("SkyShift requires ", key.name, " here"),
              absl::StrCat("add ", key.name));
    }
  }
  for (const Cursor& entry : map.Children()) {
    const std::string& name = entry.node().key();
    const auto* key = absl::c_find_if(
        kKeys, [&](const Key& each) { return each.owner == owner && each.name == name; });
    if (key != kKeys.end()) {
      CheckEntry(entry, *key);
      continue;
    }
    entry.Add({Code::kFieldDropped, v1::IMPACT_HANDLING},
              absl::StrCat("SkyShift has no key ", Quoted(name), " here, and ignores it"),
              SuggestName(name, names));
    entry.Take();
  }
}

}  // namespace

void RetypeAsPython(Node& node) {
  const bool letter = node.kind() == Node::Kind::kBool && node.text().size() == 1;
  const bool no_point = node.kind() == Node::Kind::kFloat && !absl::StrContains(node.text(), '.');
  if (letter || no_point) ReplaceValue(node, Node::String(node.text()));
}

bool CheckValue(const Cursor& value, absl::string_view type) {
  const int errors = value.report().error_count();
  CheckType(value, type);
  return value.report().error_count() == errors;
}

bool IsImage(absl::string_view image) {
  constexpr size_t kDigestSize = 64;
  if (image.empty()) return false;
  ConsumeRun(image, ".-");
  if (absl::ConsumePrefix(&image, ":") && !ConsumeRun(image, "._-")) return false;
  if (absl::ConsumePrefix(&image, "/") && !ConsumeRun(image, "._/-")) return false;
  if (absl::ConsumePrefix(&image, "@sha256:")) {
    return image.size() == kDigestSize && absl::c_all_of(image, absl::ascii_isxdigit);
  }
  if (absl::ConsumePrefix(&image, ":") && !ConsumeRun(image, "._-")) return false;
  return image.empty();
}

int64_t BytesOf(const Node& size) {
  const double mebibytes = size.is_number()
                               ? size.as_double()
                               : ParseSizeText(size.text()).value_or(SizeText()).mebibytes;
  return static_cast<int64_t>(std::ceil(mebibytes * kMebibyte));
}

}  // namespace jobglot::skyshift
