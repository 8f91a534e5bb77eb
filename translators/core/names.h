// Rules for names, and help with misspelt ones.
#ifndef JOBGLOT_TRANSLATORS_CORE_NAMES_H_
#define JOBGLOT_TRANSLATORS_CORE_NAMES_H_

#include <cstddef>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace jobglot {

inline constexpr size_t kMaxDnsLabel = 63;

// Lower-case letters, digits and inner hyphens (RFC 1123).
bool IsDnsLabel(absl::string_view name, size_t max_size = kMaxDnsLabel);

// Such labels with dots between them.
bool IsDnsSubdomain(absl::string_view name);

// `name` if it is a DNS label that fits and starts with a letter. Otherwise such a label, ending in
// a hash of `name` so that different names stay different. `max_size` is at least 10.
std::string ToDnsLabel(absl::string_view name, size_t max_size = kMaxDnsLabel);

// A name that a shell can assign to.
bool IsShellName(absl::string_view name);

// Hexadecimal digits, at most 16, that are the same on every machine and in every release.
std::string StableHash(absl::string_view text, size_t digits);

// Finding the name that was meant is slow, so a report with this many errors gets no more of them.
inline constexpr int kMostSuggestions = 20;

// The candidate that `name` is most likely a misspelling of, or empty if none is close.
absl::string_view Nearest(absl::string_view name, absl::Span<const absl::string_view> candidates);

// A hint that lists the candidates, after the nearest if one is close.
std::string ListNames(absl::string_view name, absl::Span<const absl::string_view> candidates);

// A hint that names the nearest candidate or, if none is close, lists them.
std::string SuggestName(absl::string_view name, absl::Span<const absl::string_view> candidates);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_NAMES_H_
