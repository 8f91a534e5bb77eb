// Small steps that the readers and writers of Kubernetes objects share.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_FIELDS_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_FIELDS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/map.h"
#include "google/protobuf/repeated_field.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::pod {

using StringMap = google::protobuf::Map<std::string, std::string>;
using Strings = google::protobuf::RepeatedPtrField<std::string>;

// The string at `key`, or empty.
std::string TakeText(const document::Cursor& parent, absl::string_view key,
                     absl::string_view field = "");

// The string at `key`. Reports it as missing if it is absent or empty.
std::string TakeRequired(const document::Cursor& parent, absl::string_view key,
                         absl::string_view field = "");

// Whether the value is `expected`. As for the API server, a null entry is the same as none.
bool Holds(const document::Cursor& value, const document::Node& expected);

// Takes the value at `key` only if it is `expected`.
bool TakeIf(const document::Cursor& parent, absl::string_view key, const document::Node& expected,
            absl::string_view field = "");

// The position, from 1, of the value among `names`, as in a Protobuf enum; 0 if there is none.
int TakeChoice(const document::Cursor& parent, absl::string_view key,
               absl::Span<const absl::string_view> names, absl::string_view field = "");

// Takes a number of seconds. A negative one, which no Job can hold, is left to become native.
std::optional<google::protobuf::Duration> TakeSeconds(const document::Cursor& parent,
                                                      absl::string_view key,
                                                      absl::string_view field);

// Copies to `entries` what has not been taken yet from the mapping at `key`, such as `labels`.
void TakeEntries(const document::Cursor& parent, absl::string_view key, absl::string_view field,
                 StringMap& entries);

// The cursor for the item that has just been added to the list `name`, which now has `size` items.
document::Cursor ForItem(const document::Cursor& item, absl::string_view name, int size);

// A default that the API server stores only where it is written out, such as `optional: false`.
// If all places write it out, that is a spelling; if only some do, they are left as native
// settings.
class ExplicitDefault {
 public:
  // `value` is absent where the default is not written out.
  void Add(const document::Cursor& value);
  void Finish(absl::string_view spelling, Strings& spellings) const;

 private:
  std::vector<document::Cursor> written_;
  bool any_implicit_ = false;
};

// These add nothing for an empty value or for false.
void AddText(document::Node& map, absl::string_view key, absl::string_view value);
void AddFlag(document::Node& map, absl::string_view key, bool value);
void AddFilled(document::Node& map, absl::string_view key, document::Node value);

// {key: value}
document::Node MapOf(absl::string_view key, document::Node value);
document::Node MapOf(absl::string_view key, absl::string_view value);
// A mapping of several entries, which are copied: MapOf({{"key", key}, {"operator", "Exists"}}).
document::Node MapOf(std::initializer_list<document::Node> entries);

// A variable's valueFrom, for a path of the downward API.
document::Node FieldReference(absl::string_view path);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_FIELDS_H_
