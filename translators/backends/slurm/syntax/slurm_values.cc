#include "translators/backends/slurm/syntax/slurm_values.h"

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/batch/header/values.h"
#include "translators/core/quantity.h"

namespace jobglot::batch::slurm {
namespace {

using Halves = std::pair<absl::string_view, absl::string_view>;

std::optional<int32_t> ParseNodeCount(absl::string_view text) {
  const std::optional<int64_t> number = ConsumeLenientNumber(text);
  if (!number) return std::nullopt;
  int64_t unit = 1;
  if (absl::EqualsIgnoreCase(text, "k")) {
    unit = 1024;
  } else if (absl::EqualsIgnoreCase(text, "m")) {
    unit = kMebibyte;
  } else if (!absl::StripAsciiWhitespace(text).empty()) {
    return std::nullopt;
  }
  if (*number > std::numeric_limits<int32_t>::max() / unit) return std::nullopt;
  return static_cast<int32_t>(*number * unit);
}

}  // namespace

std::optional<NodeRange> ParseNodeRange(absl::string_view text) {
  const Halves ends = absl::StrSplit(text, absl::MaxSplits('-', 1));
  const std::optional<int32_t> least = ParseNodeCount(ends.first);
  if (!absl::StrContains(text, '-')) {
    return least ? std::optional(NodeRange{*least, std::nullopt}) : std::nullopt;
  }
  const std::optional<int32_t> most = ParseNodeCount(ends.second);
  if (!most || (!least && !ends.first.empty()) || *most < least.value_or(1)) return std::nullopt;
  return NodeRange{least.value_or(1), most};
}

std::optional<TypedCount> ParseTypedCount(absl::string_view text) {
  if (text.empty()) return TypedCount{};
  if (IsDigits(text)) {
    const std::optional<int32_t> count = ParseCount(text);
    return count ? std::optional(TypedCount{"", count}) : std::nullopt;
  }
  const Halves parts = absl::StrSplit(text, absl::MaxSplits(':', 1));
  if (!IsPlainName(parts.first)) return std::nullopt;
  if (parts.first.size() == text.size()) {
    // "2k" is a count with a unit, "2080ti" a type.
    return ParseMegabytes(text) ? std::nullopt : std::optional(TypedCount{text, std::nullopt});
  }
  const std::optional<int32_t> count = ParseCount(parts.second);
  return count ? std::optional(TypedCount{parts.first, count}) : std::nullopt;
}

absl::string_view GresNameOf(absl::string_view entry) { return entry.substr(0, entry.find(':')); }

bool IsJobId(absl::string_view text) {
  const size_t split = text.find('_');
  return IsDigits(text.substr(0, split)) &&
         (split == absl::string_view::npos || IsDigits(text.substr(split + 1)));
}

bool StartsWithRegistry(absl::string_view image) {
  const size_t slash = image.find('/');
  const absl::string_view host = image.substr(0, slash);
  return slash != absl::string_view::npos &&
         (host == "localhost" || host.find_first_of(".:") != absl::string_view::npos);
}

}  // namespace jobglot::batch::slurm
