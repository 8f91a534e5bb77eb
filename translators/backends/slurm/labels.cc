#include "translators/backends/slurm/labels.h"

#include <string>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/core/chars.h"
#include "translators/core/encoding.h"
#include "translators/core/job_fields.h"

namespace jobglot::batch::slurm {
namespace {

constexpr absl::string_view kLabelsMark = "labels:";

std::string EscapeLabel(absl::string_view text) {
  static constexpr CharSet kPlain = CharSet::AlnumAnd("-_./");
  std::string escaped;
  for (const char c : text)
    escaped += kPlain.Has(c) ? std::string(1, c) : "%" + absl::BytesToHexString({&c, 1});
  return escaped;
}

// Empty if the result would not be text.
std::string UnescapeLabel(absl::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const bool is_code = text.size() > 2 && text[0] == '%' && absl::ascii_isxdigit(text[1]) &&
                         absl::ascii_isxdigit(text[2]);
    plain += is_code ? absl::HexStringToBytes(text.substr(1, 2)) : std::string(1, text[0]);
    text.remove_prefix(is_code ? 3 : 1);
  }
  return IsUtf8(plain) && !absl::StrContains(plain, '\0') ? plain : "";
}

}  // namespace

std::string CommentOf(const Labels& labels) {
  return absl::StrCat(
      kLabelsMark,
      absl::StrJoin(SortedEntries(labels), ",", [](std::string* out, const auto* label) {
        absl::StrAppend(out, EscapeLabel(label->first), "=", EscapeLabel(label->second));
      }));
}

Labels LabelsIn(absl::string_view comment) {
  Labels labels;
  if (!absl::StartsWith(comment, kLabelsMark) || comment.size() > kLongestComment) return labels;
  for (const absl::string_view entry : absl::StrSplit(comment.substr(kLabelsMark.size()), ',')) {
    const std::pair<absl::string_view, absl::string_view> parts = absl::StrSplit(entry, '=');
    labels[UnescapeLabel(parts.first)] = UnescapeLabel(parts.second);
  }
  if (labels.contains("") || CommentOf(labels) != comment) labels.clear();
  return labels;
}

}  // namespace jobglot::batch::slurm
