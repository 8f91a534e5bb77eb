#include "translators/core/names.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "translators/core/chars.h"
#include "translators/core/report.h"

namespace jobglot {
namespace {

constexpr size_t kMaxDnsSubdomain = 253;
constexpr size_t kLabelHashDigits = 6;
constexpr size_t kLongestMisspelling = 100;
constexpr size_t kMostCandidatesListed = 30;

bool IsLowerOrDigit(char c) { return absl::ascii_islower(c) || absl::ascii_isdigit(c); }

// Case and the marks between words are the commonest slips, so they cost nothing.
std::string Folded(absl::string_view name) {
  std::string folded;
  for (const char c : name) {
    if (c != '-' && c != '_') folded += absl::ascii_tolower(c);
  }
  return folded;
}

// Insertions, deletions, replacements and swaps of neighbours.
size_t EditDistance(absl::string_view a, absl::string_view b) {
  std::vector<size_t> before(b.size() + 1);
  std::vector<size_t> last(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(last.begin(), last.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
    before.swap(last);
    last.swap(row);
  }
  return last.back();
}

}  // namespace

bool IsDnsLabel(absl::string_view name, size_t max_size) {
  static constexpr CharSet kInLabel("abcdefghijklmnopqrstuvwxyz0123456789-");
  return !name.empty() && name.size() <= max_size && name.front() != '-' && name.back() != '-' &&
         kInLabel.HasAll(name);
}

bool IsDnsSubdomain(absl::string_view name) {
  if (name.size() > kMaxDnsSubdomain) return false;
  const auto labels = absl::StrSplit(name, '.');
  return std::all_of(labels.begin(), labels.end(),
                     [](absl::string_view label) { return IsDnsLabel(label, kMaxDnsSubdomain); });
}

std::string ToDnsLabel(absl::string_view name, size_t max_size) {
  if (IsDnsLabel(name, max_size) && absl::ascii_islower(name.front())) return std::string(name);
  std::string stem;
  for (const char original : name) {
    const char c = absl::ascii_tolower(original);
    if (IsLowerOrDigit(c)) {
      stem += c;
    } else if (!stem.empty() && stem.back() != '-') {
      stem += '-';
    }
  }
  if (stem.empty() || !absl::ascii_islower(stem.front())) stem.insert(0, "job-");
  stem.resize(std::min(stem.size(), max_size - kLabelHashDigits - 1));
  if (stem.back() == '-') stem.pop_back();
  return absl::StrCat(stem, "-", StableHash(name, kLabelHashDigits));
}

bool IsShellName(absl::string_view name) {
  return !name.empty() && !absl::ascii_isdigit(name.front()) && kNameCharacters.HasAll(name);
}

std::string StableHash(absl::string_view text, size_t digits) {
  // FNV-1a, folded so that a few digits depend on every bit.
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  hash ^= hash >> 32;
  return absl::StrCat(absl::Hex(hash, absl::kZeroPad16)).substr(16 - digits);
}

absl::string_view Nearest(absl::string_view name, absl::Span<const absl::string_view> candidates) {
  if (name.size() > kLongestMisspelling) return "";
  const std::string wanted = Folded(name);
  const size_t tolerance = std::max<size_t>(1, wanted.size() / 3);
  absl::string_view nearest;
  size_t least = 2 * (tolerance + 2);
  for (const absl::string_view candidate : candidates) {
    const std::string folded = Folded(candidate);
    size_t distance =
        std::max(wanted.size(), folded.size()) - std::min(wanted.size(), folded.size());
    if (distance <= tolerance) distance = EditDistance(wanted, folded);
    if (distance > tolerance) {
      // A shortened or lengthened name is the last resort: "mem", "environment".
      const bool extends = std::min(wanted.size(), folded.size()) >= 3 &&
                           (absl::StartsWith(folded, wanted) || absl::StartsWith(wanted, folded));
      distance = tolerance + (extends ? 1 : 2);
    }
    // People rarely get the first letter wrong: "gpu" is meant for "gpus", not for "cpu".
    const size_t cost = 2 * distance + (wanted[0] == folded[0] ? 0 : 1);
    if (cost < least) {
      least = cost;
      nearest = candidate;
    }
  }
  return nearest;
}

std::string ListNames(absl::string_view name, absl::Span<const absl::string_view> candidates) {
  if (candidates.empty()) return "there are none to choose from";
  const absl::string_view nearest = Nearest(name, candidates);
  return absl::StrCat(
      nearest.empty() ? "" : absl::StrCat("did you mean ", Quoted(nearest), "? "),
      "choose from: ", absl::StrJoin(candidates.subspan(0, kMostCandidatesListed), ", "),
      candidates.size() > kMostCandidatesListed ? ", ..." : "");
}

std::string SuggestName(absl::string_view name, absl::Span<const absl::string_view> candidates) {
  const absl::string_view nearest = Nearest(name, candidates);
  return nearest.empty() ? ListNames(name, candidates)
                         : absl::StrCat("did you mean ", Quoted(nearest), "?");
}

}  // namespace jobglot
