// The forms in which Flyte's configuration takes a value. Each function reports a bad one, and
// gives nothing for an absent cursor.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_VALUES_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_VALUES_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/site_defaults/section.h"

namespace jobglot::site_defaults {

// What a text must be, and how to write it.
struct TextRule {
  bool (*holds)(absl::string_view text);
  absl::string_view what;
  absl::string_view hint;
};

void CheckText(const document::Cursor& place, absl::string_view text, const TextRule& rule);

// A scalar as it was written. The empty text counts as absent.
std::optional<std::string> TextOf(const document::Cursor& value, const TextRule& rule);

// The items of a list, or a single value as if it were a list of one.
std::vector<document::Cursor> ItemsOf(const document::Cursor& value);

// The entries of a mapping, or of each mapping in a list.
std::vector<document::Cursor> EntriesOf(const document::Cursor& value);

// Entries with scalar values. No value is ever shown, unless there is a rule for values.
TextMap TextMapOf(const document::Cursor& value, const TextRule& keys,
                  const TextRule* values = nullptr);

// Empty for zero.
std::optional<std::string> AmountOf(const document::Cursor& value);

// One of Go's durations, rounded up.
std::optional<int64_t> SecondsOf(const document::Cursor& value);

// A value of the API's `type`, with its keys in any case and its strings quoted or not.
document::Node ApiValueOf(const document::Cursor& value, absl::string_view type);

Nodes TolerationsOf(const document::Cursor& value);

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_VALUES_H_
