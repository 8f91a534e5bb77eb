// Lifts values out of a tree, checking types and noting where each came from. What was not taken
// is left for native_configs, or refused as unknown.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_CURSOR_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_CURSOR_H_

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/node.h"

namespace jobglot::document {

// What the readers of a tree have asked for at one position in it. shape.h finds it out.
struct Shape;

// A position in a tree, which must outlive it. A cursor may be absent: then everything below it is
// absent too, so that lookups chain. A null value counts as absent, and as taken.
//
// `field` arguments name the Job's field that the value goes to, relative to For(). With none, no
// origin is recorded. A value of the wrong type is reported and counts as absent.
class Cursor {
 public:
  Cursor(Node& node, std::string path, Report& report, SourceMap* origins = nullptr)
      : node_(&node),
        line_(node.line()),
        path_(std::move(path)),
        report_(&report),
        origins_(origins) {}

  explicit operator bool() const { return node_ != nullptr; }
  // Only for a cursor that is present.
  Node& node() const { return *node_; }
  const std::string& path() const { return path_; }
  // If absent, the line is that of the nearest parent that is present.
  Place place() const { return {path_, line_}; }
  Report& report() const { return *report_; }

  // The same position, recorded as the origin of the Job's `field`, to which further fields are
  // then relative. Cursors below inherit it.
  Cursor For(std::string field) const;
  // The whole path in the Job of a relative field.
  std::string Field(absl::string_view field = "") const { return JoinPath(field_, field); }

  // These do not consume.
  Cursor At(absl::string_view key) const;
  Cursor Map(absl::string_view key) const;
  std::vector<Cursor> Items(absl::string_view key) const;
  // The items of this list, or the entries of this mapping.
  std::vector<Cursor> Children() const;

  std::optional<std::string> TakeString(absl::string_view key, absl::string_view field = "") const;
  // A string, or a number or boolean: as written if it may be text, else in its canonical text.
  std::optional<std::string> TakeScalar(absl::string_view key, absl::string_view field = "") const;
  std::optional<bool> TakeBool(absl::string_view key, absl::string_view field = "") const;
  std::optional<int64_t> TakeInt(absl::string_view key, absl::string_view field = "") const;
  std::optional<int32_t> TakeInt32(absl::string_view key, absl::string_view field = "") const;
  std::vector<std::string> TakeStrings(absl::string_view key, absl::string_view field = "") const;
  std::vector<std::pair<std::string, std::string>> TakeStringMap(
      absl::string_view key, absl::string_view field = "") const;

  // Consumes this node and all below it.
  void Take(absl::string_view field = "") const;

  // Reports a finding at this position.
  void Add(Finding finding, std::string message, std::string hint = "") const;

  // Whether the node is present and of this kind. Reports it if it is of another.
  bool Expect(Node::Kind kind) const;

  // Reports each key of this mapping that is not among `known`, with the nearest that is.
  void RefuseUnknown(absl::Span<const absl::string_view> known) const;

  // From now on, this cursor and those below it note in `shape` what they are asked for.
  void Record(Shape& shape) { shape_ = &shape; }
  // For that alone: the keys that this mapping may have, or the values that this scalar may have.
  void OfferKeys(absl::Span<const absl::string_view> keys) const;
  void OfferValues(absl::Span<const absl::string_view> values) const;

  // A copy of what has not been taken, or nothing. A mapping or list that taking has emptied is
  // left out; one that was empty in the file stays.
  std::optional<Node> Rest() const;

 private:
  Cursor(Report& report, SourceMap* origins) : report_(&report), origins_(origins) {}

  // `key` is empty for an item of a list.
  Cursor Below(Node* node, absl::string_view key, std::string path) const;
  // Notes that the entry at `key` must be of this kind. Null unless the cursor records.
  Shape* Demand(absl::string_view key, Node::Kind kind) const;
  // The node at `key`, consumed and recorded, if it is of this kind.
  const Node* TakeKind(absl::string_view key, Node::Kind kind, absl::string_view field) const;

  Node* node_ = nullptr;
  int line_ = 0;
  std::string path_;
  std::string field_;
  Report* report_;
  SourceMap* origins_;
  Shape* shape_ = nullptr;
};

// Says what was expected at `place`, and how to write it.
void ReportWrongType(const Node& node, Node::Kind wanted, const Place& place, Report& report);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_CURSOR_H_
