#include "translators/launch/annotations.h"

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"
#include "translators/core/encoding.h"
#include "translators/core/names.h"
#include "translators/shell/code_lines.h"
#include "translators/shell/quoting.h"

namespace jobglot::launch {
namespace {

constexpr absl::string_view kAnnotationStart = "#: ";

// This hash is stored in users' files, so it must never change.
std::string HashOfAnnotations(absl::string_view statements) {
  constexpr size_t kDigits = 8;
  std::string annotations;
  // What follows the last comment need not be read.
  const size_t end = statements.rfind('#') + 1;
  size_t read = 0;
  for (shell::CodeLineReader reader(statements); read < end;) {
    const shell::CodeLine line = reader.Next();
    read += line.whole.size();
    if (!absl::StartsWith(line.comment, kAnnotationStart)) continue;
    const std::string comment = Annotation::Parse(line.comment).ToShell();
    if (!comment.empty()) absl::StrAppend(&annotations, comment, "\n");
  }
  return StableHash(annotations, kDigits);
}

}  // namespace

Annotation Annotation::Parse(absl::string_view comment) {
  Annotation annotation;
  if (!absl::ConsumePrefix(&comment, kAnnotationStart)) return annotation;
  static constexpr CharSet kBlanks(" \t");
  while (true) {
    comment.remove_prefix(kBlanks.RunIn(comment));
    if (comment.empty() || comment.front() == '#') break;  // An ordinary comment may follow.
    const absl::string_view entry = comment.substr(0, kBlanks.RunOutside(comment));
    comment.remove_prefix(entry.size());
    const absl::string_view key = entry.substr(0, entry.find('='));
    const absl::string_view escaped = absl::ClippedSubstr(entry, key.size() + 1);
    if (shell::kSafeUnquoted.HasAll(escaped)) {
      annotation.Add(key, escaped);
    } else if (std::string value; absl::CUnescape(escaped, &value) && IsUtf8(value)) {
      annotation.Add(key, value);
    }
  }
  return annotation;
}

Annotation& Annotation::Add(absl::string_view key, absl::string_view value) {
  entries_.emplace_back(key, value);
  return *this;
}

bool Annotation::Has(absl::string_view key) const {
  return absl::c_any_of(entries_, [&](const auto& entry) { return entry.first == key; });
}

std::string Annotation::Get(absl::string_view key) const {
  for (const auto& [name, value] : entries_) {
    if (name == key) return value;
  }
  return "";
}

std::string Annotation::ToShell() const {
  std::string out;
  for (const auto& [key, value] : entries_) {
    absl::StrAppend(&out, out.empty() ? kAnnotationStart : " ", key, value.empty() ? "" : "=",
                    shell::kSafeUnquoted.HasAll(value)
                        ? value
                        : absl::StrReplaceAll(absl::Utf8SafeCEscape(value), {{" ", "\\040"}}));
  }
  return out;
}

std::string HashLineFor(absl::string_view statements) {
  return absl::StrCat(kHashLineStart, HashOfAnnotations(statements), "\n");
}

std::optional<absl::string_view> StatementsOf(absl::string_view script) {
  if (!absl::StrContains(script, kHashLineStart)) return std::nullopt;
  for (shell::CodeLineReader reader(script); !reader.done();) {
    shell::CodeLine line = reader.Next();
    script.remove_prefix(line.whole.size());
    if (!line.code.empty() || !absl::ConsumePrefix(&line.comment, kHashLineStart)) continue;
    if (absl::StartsWith(line.comment, HashOfAnnotations(script))) return script;
    break;
  }
  return std::nullopt;
}

}  // namespace jobglot::launch
