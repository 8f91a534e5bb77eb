// What the YAML and JSON readers share: the budgets, and mappings with repeated keys.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_TREE_BUILDER_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_TREE_BUILDER_H_

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"
#include "translators/document/key_index.h"
#include "translators/document/node.h"

namespace jobglot::document {

// Each method reports and returns false once a limit is passed.
class Budget {
 public:
  Budget(const Limits& limits, Report& report) : limits_(limits), report_(report) {}

  bool AllowDepth(int depth, int line) { return depth <= limits_.nesting || RefuseDepth(line); }
  bool Spend(int64_t nodes, int line) {
    return (spent_ += nodes) <= limits_.nodes || RefuseSize(line);
  }
  int64_t spent() const { return spent_; }

  // Long text counts as many nodes, or aliases could multiply it without bound.
  static int64_t CostOfText(size_t bytes) { return 1 + static_cast<int64_t>(bytes / 64); }

 private:
  bool RefuseDepth(int line);
  bool RefuseSize(int line);

  const Limits& limits_;
  Report& report_;
  int64_t spent_ = 0;
};

// Builds a mapping in linear time, however large it is.
class MapBuilder {
 public:
  // `map` is a null node.
  MapBuilder(Node& map, Report& report) : report_(report), map_(map) { map.BecomeMap(); }

  // An entry that the mapping states itself on this line. Its value is null, for the caller to
  // fill.
  Node& Add(absl::string_view key, int line);

  // An entry from a merge key. It replaces one that is there only if `overrides`.
  void Merge(const Node& entry, bool overrides, int line);

 private:
  Report& report_;
  Node& map_;
  KeyIndex keys_{map_};
  // The merge key's line for each entry that came from one.
  absl::flat_hash_map<std::string, int> merged_;
};

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_TREE_BUILDER_H_
