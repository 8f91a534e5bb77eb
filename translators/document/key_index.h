// Finds the entries of a mapping that may be large, where Node::Find would search it each time.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_KEY_INDEX_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_KEY_INDEX_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "translators/document/node.h"

namespace jobglot::document {

class KeyIndex {
 public:
  // Entries may be added to the mapping, but none removed.
  explicit KeyIndex(Node& map) : map_(map) {}

  Node* Find(absl::string_view key) {
    constexpr size_t kLargeMap = 16;
    std::vector<Node>& entries = map_.children();
    if (entries.size() < kLargeMap) return map_.Find(key);
    for (; indexed_ < entries.size(); ++indexed_)
      positions_.emplace(entries[indexed_].key(), indexed_);
    const auto found = positions_.find(key);
    return found == positions_.end() ? nullptr : &entries[found->second];
  }

 private:
  Node& map_;
  // Filled only once the mapping is large.
  absl::flat_hash_map<std::string, size_t> positions_;
  size_t indexed_ = 0;
};

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_KEY_INDEX_H_
