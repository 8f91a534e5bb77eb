#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "translators/document/merge.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::pod {
namespace {

using document::DropNulls;
using document::Node;

// Types in which every field but the name excludes the others.
bool IsChoice(absl::string_view type) {
  return type == "Volume" || type == "EnvVar" || type == "EnvVarSource";
}

// By key, the items of a list that are not matched yet, with the first one last.
using Unmatched = absl::flat_hash_map<std::string, std::vector<size_t>>;

void MergeObject(Node& base, Node& patch, absl::string_view type, const std::string& field,
                 Report& report);

// The item names a volume or container as the Job does, and the writer may have renamed that.
void FollowRenaming(Node& item, const Unmatched& unmatched) {
  const absl::string_view name = item.TextAt("name");
  if (name.empty() || unmatched.contains(name)) return;
  if (const std::string label = AsDnsLabel(name); unmatched.contains(label))
    item.Set("name", Node::String(label));
}

void DropOtherChoices(Node& base, const Node& patch, absl::string_view type,
                      const std::string& field, Report& report) {
  for (const Node& choice : patch.children()) {
    if (choice.key() == "name" || choice.is_null() || FieldOf(type, choice.key()).name.empty()) {
      continue;
    }
    const size_t dropped = std::erase_if(base.children(), [&](const Node& entry) {
      return entry.key() != "name" && patch.Find(entry.key()) == nullptr;
    });
    if (dropped > 0) document::ReportOverride(JoinPath(field, choice.key()), report);
  }
}

void MergeList(Node& base, Node& patch, const SchemaField& schema, const std::string& field,
               Report& report) {
  Unmatched unmatched;
  for (size_t i = base.children().size(); i-- > 0;) {
    unmatched[base.children()[i].TextAt(schema.merge_key)].push_back(i);
  }
  int index = 0;
  for (Node& item : patch.children()) {
    const std::string item_field = absl::StrCat(field, "[", index++, "]");
    if (schema.type == "Volume" || schema.type == "Container") FollowRenaming(item, unmatched);
    const absl::string_view key = item.TextAt(schema.merge_key);
    if (key.empty()) {
      report.Add(Code::kMissingField, item_field,
                 absl::StrCat("the item has no ", schema.merge_key, " to be merged by"),
                 absl::StrCat("add ", schema.merge_key));
    } else if (std::vector<size_t>& candidates = unmatched[key]; candidates.empty()) {
      DropNulls(base.Append(std::move(item)));
    } else {
      MergeObject(base.children()[candidates.back()], item, schema.type, item_field, report);
      candidates.pop_back();
    }
  }
}

void MergeEntry(Node& base, Node& patch, const SchemaField& schema, const std::string& field,
                Report& report) {
  if (base.is_map() && patch.is_map()) {
    MergeObject(base, patch, schema.form == SchemaField::Form::kOne ? schema.type : "any", field,
                report);
  } else if (base.is_list() && patch.is_list() && !schema.merge_key.empty()) {
    MergeList(base, patch, schema, field, report);
  } else if (base != patch) {
    document::ReportOverride(field, report);
    base = std::move(patch);
    DropNulls(base);
  }
}

void MergeObject(Node& base, Node& patch, absl::string_view type, const std::string& field,
                 Report& report) {
  if (IsChoice(type)) DropOtherChoices(base, patch, type, field, report);
  // Labels and config map keys may be many, and Node::Find is a search.
  absl::flat_hash_map<std::string, size_t> positions;
  for (const Node& entry : base.children()) positions.emplace(entry.key(), positions.size());
  for (Node& entry : patch.children()) {
    const std::string key = entry.key();
    if (const auto found = positions.find(key); found != positions.end()) {
      MergeEntry(base.children()[found->second], entry, FieldOf(type, key), JoinPath(field, key),
                 report);
    } else {
      DropNulls(base.Add(key, std::move(entry)));
    }
  }
  std::erase_if(base.children(), [](const Node& entry) { return entry.is_null(); });
}

}  // namespace

void ApplyNative(const NativeConfigs& configs, absl::string_view field, absl::string_view type,
                 Node& object, Report& report, absl::string_view manager) {
  const auto fragment = configs.find(std::string(manager));
  if (fragment == configs.end()) return;
  Node patch = document::FromStruct(fragment->second);
  const std::string native_field = NativeField(field, manager);
  if (CheckFragment(patch, type, native_field, report)) {
    MergeObject(object, patch, type, native_field, report);
  }
}

}  // namespace jobglot::pod
