#include "translators/kube/pod/schema.h"

#include <cmath>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/strings/str_cat.h"
#include "translators/core/names.h"
#include "translators/document/edit.h"

namespace jobglot::pod {
namespace {

using document::Node;
using enum SchemaField::Form;

constexpr SchemaField kSchemaTable[] = {
#include "translators/kube/pod/schema_table.inc"
};

constexpr SchemaField kUnknownField{"", "", kOne, "any"};

const SchemaField& FieldAmong(absl::Span<const SchemaField> fields, absl::string_view name) {
  // Faster than a binary search, since few names are of the same length.
  const auto* found =
      absl::c_find_if(fields, [&](const SchemaField& field) { return field.name == name; });
  return found == fields.end() ? kUnknownField : *found;
}

Node::Kind KindOfType(absl::string_view type, const Node& given) {
  if (type == "string") return Node::Kind::kString;
  if (type == "integer") return Node::Kind::kInt;
  if (type == "boolean") return Node::Kind::kBool;
  if (type == "number") return given.is_number() ? given.kind() : Node::Kind::kFloat;
  if (type == "quantity") return given.is_number() ? given.kind() : Node::Kind::kString;
  if (type == "int-or-string") return given.is_number() ? Node::Kind::kInt : Node::Kind::kString;
  return Node::Kind::kMap;
}

std::string FixForType(const Node& given, Node::Kind wanted) {
  if (wanted == Node::Kind::kString) {
    return given.is_scalar() ? "put the value in quotes; without them YAML does not read it as text"
                             : "write one value, in quotes if it holds a colon or brackets";
  }
  if (given.is_string() && Node::Plain(given.text()).kind() == wanted) return "remove the quotes";
  if (wanted == Node::Kind::kList) return "write it as [a, b], or start each item with \"- \"";
  return absl::StrCat("write ", document::Describe(wanted), " here");
}

bool HoldsOnlyNulls(const Node& node) {
  return node.is_null() || (!node.empty() && absl::c_all_of(node.children(), HoldsOnlyNulls));
}

class SchemaChecker {
 public:
  SchemaChecker(std::string path, bool in_file, Report& report)
      : path_(std::move(path)), in_file_(in_file), report_(report) {}

  bool Check(Node& object, absl::string_view type) {
    CheckValue(object, type);
    return ok_;
  }

 private:
  void CheckValue(Node& node, absl::string_view type) {
    if (node.is_null() || type == "any") return;
    const Node::Kind wanted = KindOfType(type, node);
    if (wanted == Node::Kind::kInt && node.kind() == Node::Kind::kFloat) MakeWhole(node);
    if (Expect(node, wanted) && node.is_map()) CheckEntries(node, type);
  }

  static void MakeWhole(Node& node) {
    constexpr double kLargestExact = 0x1p53;
    const double value = node.as_double();
    if (std::abs(value) > kLargestExact || value != std::floor(value)) return;
    ReplaceValue(node, Node::Int(static_cast<int64_t>(value)));
  }

  void CheckEntries(Node& map, absl::string_view type) {
    const absl::Span<const SchemaField> fields = FieldsOf(type);
    if (fields.empty()) return;
    if (in_file_ && (type == "Volume" || type == "EnvVarSource" || type == "EnvFromSource"))
      CheckOneSource(map, type);
    for (Node& entry : map.children()) {
      trail_.push_back({&entry});
      const SchemaField& field = FieldAmong(fields, entry.key());
      if (field.name.empty()) {
        ReportUnknown(entry, fields);
      } else if (field.form == kOne) {
        CheckValue(entry, field.type);
      } else if (!entry.is_null()) {
        CheckCollection(entry, field);
      }
      trail_.pop_back();
    }
  }

  // A volume without a source is an emptyDir.
  void CheckOneSource(const Node& map, absl::string_view type) {
    const auto& entries = map.children();
    const auto sources = absl::c_count_if(entries, [&](const Node& entry) {
      return entry.is_map() && !FieldOf(type, entry.key()).name.empty();
    });
    if (sources > 1) {
      Add(Code::kConflict, map, "Kubernetes takes only one source here", "remove the others");
    } else if (type == "EnvVarSource" && absl::c_all_of(entries, HoldsOnlyNulls)) {
      Add(Code::kMissingField, map, "valueFrom names no source",
          "add one such as secretKeyRef, or check the indentation");
    }
  }

  void CheckCollection(Node& collection, const SchemaField& field) {
    const bool list = field.form == kList;
    if (!Expect(collection, list ? Node::Kind::kList : Node::Kind::kMap)) return;
    int index = 0;
    for (Node& child : collection.children()) {
      // In a fragment's mapping, null deletes.
      if (child.is_null() && field.type == "string" && (list || in_file_)) {
        ReplaceValue(child, Node::String(""));
      }
      trail_.push_back({&child, list ? index++ : -1});
      if (child.is_null() && list) Expect(child, KindOfType(field.type, child));
      CheckValue(child, field.type);
      trail_.pop_back();
    }
  }

  bool Expect(const Node& node, Node::Kind wanted) {
    if (node.kind() == wanted) return true;
    ok_ = false;
    Add(Code::kWrongType, node,
        absl::StrCat("Kubernetes takes ", document::Describe(wanted), " here, not ",
                     document::Describe(node.kind())),
        FixForType(node, wanted));
    return false;
  }

  void ReportUnknown(const Node& entry, absl::Span<const SchemaField> fields) {
    std::vector<absl::string_view> names;
    names.reserve(fields.size());
    for (const SchemaField& field : fields) names.push_back(field.name);
    const absl::string_view nearest = Nearest(entry.key(), names);
    Add(Code::kNativeUnknown, entry,
        absl::StrCat(Quoted(entry.key()), " is not a known field of a ", fields.front().owner,
                     "; it is passed on as it is"),
        nearest.empty() ? "check its spelling and indentation, and that the cluster has the field"
                        : absl::StrCat("did you mean ", Quoted(nearest), "?"));
  }

  void Add(Code code, const Node& node, std::string message, std::string hint) {
    std::string path = path_;
    for (const Step& step : trail_) {
      if (step.index >= 0) {
        absl::StrAppend(&path, "[", step.index, "]");
      } else {
        absl::StrAppend(&path, path.empty() ? "" : ".", step.node->key());
      }
    }
    if (in_file_) {
      report_.AddAt(code, {path, node.line()}, std::move(message), std::move(hint));
    } else if (code != Code::kNativeUnknown || !ReaderHasSaid(message)) {
      report_.Add(code, path, std::move(message), std::move(hint));
    }
  }

  // A fragment that came from a manifest was checked there already.
  bool ReaderHasSaid(const std::string& message) const {
    return absl::c_any_of(report_.diagnostics(), [&](const v1::Diagnostic& earlier) {
      return earlier.field().empty() && earlier.message() == message;
    });
  }

  struct Step {
    const Node* node;
    // For an item of a list.
    int index = -1;
  };

  // The object's path, and the way from there to the node that is being checked.
  const std::string path_;
  absl::InlinedVector<Step, 16> trail_;
  bool in_file_;
  bool ok_ = true;
  Report& report_;
};

}  // namespace

absl::Span<const SchemaField> FieldsOf(absl::string_view owner) {
  using Index = absl::flat_hash_map<absl::string_view, absl::Span<const SchemaField>>;
  static const Index* const index = [] {
    auto* owners = new Index;
    for (const SchemaField& field : kSchemaTable) {
      absl::Span<const SchemaField>& fields = (*owners)[field.owner];
      fields = {fields.empty() ? &field : fields.data(), fields.size() + 1};
    }
    return owners;
  }();
  const auto found = index->find(owner);
  return found == index->end() ? absl::Span<const SchemaField>() : found->second;
}

const SchemaField& FieldOf(absl::string_view owner, absl::string_view name) {
  return FieldAmong(FieldsOf(owner), name);
}

bool CheckObject(Node& object, absl::string_view type, const std::string& path, Report& report) {
  return SchemaChecker(path, /*in_file=*/true, report).Check(object, type);
}

bool CheckFragment(Node& fragment, absl::string_view type, const std::string& field,
                   Report& report) {
  return SchemaChecker(field, /*in_file=*/false, report).Check(fragment, type);
}

}  // namespace jobglot::pod
