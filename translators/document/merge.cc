#include "translators/document/merge.h"

#include <utility>

#include "absl/container/flat_hash_map.h"
#include "translators/core/source_map.h"

namespace jobglot::document {
namespace {

// What is left of a setting when there is nothing for its nulls to delete. Null if that is all.
Node WithoutNulls(const Node& setting) {
  if (!setting.is_map() || setting.empty()) return setting;
  Node rest;
  for (const Node& entry : setting.children()) {
    if (Node kept = WithoutNulls(entry); !kept.is_null()) rest.Add(entry.key(), std::move(kept));
  }
  rest.set_key(setting.key());
  return rest;
}

}  // namespace

void MergeNative(const Node& native, const std::string& field, Node& into, Report& report) {
  absl::flat_hash_map<std::string, size_t> places;
  for (const Node& own : into.children()) places.emplace(own.key(), places.size());
  for (const Node& entry : native.children()) {
    const auto place = places.find(entry.key());
    if (place == places.end()) {
      into.Add(entry.key(), WithoutNulls(entry));
    } else if (Node& own = into.children()[place->second]; own.is_map() && entry.is_map()) {
      MergeNative(entry, JoinPath(field, entry.key()), own, report);
    } else if (own != entry) {
      ReportOverride(JoinPath(field, entry.key()), report);
      own = WithoutNulls(entry);
    }
  }
  std::erase_if(into.children(), [](const Node& own) { return own.is_null(); });
}

void DropNulls(Node& node) {
  if (node.is_map())
    std::erase_if(node.children(), [](const Node& each) { return each.is_null(); });
  for (Node& child : node.children()) DropNulls(child);
}

void ReportOverride(const std::string& field, Report& report) {
  report.Add(Code::kNativeOverride, field,
             "this native setting replaces what the job's own fields say",
             "state it in one place, so that every manager gets the same job");
}

}  // namespace jobglot::document
