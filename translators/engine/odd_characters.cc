#include "translators/engine/odd_characters.h"

#include <cstdint>
#include <optional>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/core/chars.h"
#include "translators/core/job_fields.h"
#include "translators/core/look_alikes.h"

namespace jobglot {
namespace {

bool NamesACharacter(const v1::Diagnostic& diagnostic) {
  return absl::StrContains(diagnostic.message(), "(U+") ||
         absl::StrContains(diagnostic.hint(), "(U+");
}

bool IsAsciiByte(uint8_t byte) { return byte < 0x80; }

// Prose has such characters on purpose, so comments and other alphabets are passed over.
std::optional<LookAlike> FindMistakeInCommand(absl::string_view line) {
  const std::optional<LookAlike> odd = FindLookAlike(line);
  if (!odd) return std::nullopt;
  const absl::string_view before = line.substr(0, odd->offset);
  const absl::string_view after = line.substr(odd->offset + odd->size);
  if (absl::StrContains(before, '#') || !absl::c_all_of(before, IsAsciiByte)) return std::nullopt;
  const bool starts_option = odd->plain == "-" && (before.empty() || before.back() == ' ') &&
                             !after.empty() && (absl::ascii_isalpha(after[0]) || after[0] == '-');
  return odd->is_blank() || starts_option ? odd : std::nullopt;
}

// Returns whether the text has one.
bool WarnOfMistakeIn(absl::string_view text, absl::FunctionRef<std::string()> field,
                     const SourceMap& origins, Report& report) {
  if (RunWhere(text, IsAsciiByte) == text.size()) return false;
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    const std::optional<LookAlike> odd = FindMistakeInCommand(line);
    if (!odd) continue;
    const int file_line = origins.Find(field(), number).line;
    const bool said = absl::c_any_of(report.diagnostics(), [&](const v1::Diagnostic& each) {
      return each.line() == file_line && NamesACharacter(each);
    });
    if (said) return true;
    report.AddAtLine(Code::kSuspiciousValue, field(), number,
                     absl::StrCat("the command holds ", odd->name, ", which is a part of its word"),
                     odd->Fix());
    return true;
  }
  return false;
}

}  // namespace

void PointAtLookAlikes(absl::string_view text, Report& report) {
  absl::flat_hash_set<int> lines;
  for (const v1::Diagnostic& each : report.diagnostics()) {
    if (IsHardError(each) && each.line() > 0) lines.insert(each.line());
  }
  for (const v1::Diagnostic& each : report.diagnostics()) {
    if (NamesACharacter(each)) lines.erase(each.line());
  }
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (lines.empty()) break;
    if (lines.erase(++number) == 0) continue;
    if (const std::optional<LookAlike> odd = FindLookAlike(line)) {
      report.AddAt(Code::kSuspiciousValue, {"", number},
                   absl::StrCat("this line holds ", odd->name, ", which may cause its error"),
                   odd->Fix());
    }
  }
}

void WarnOfLookAlikesInPrograms(const ParsedJob& parsed, Report& report) {
  ForEachContainer(parsed.job, [&](const v1::Container& container, ContainerId id) {
    const auto warn = [&](absl::string_view text, absl::string_view name, int index) {
      const auto field = [&] {
        return index < 0 ? id.Field(name) : JoinPath(id.Field(), name, index);
      };
      return WarnOfMistakeIn(text, field, parsed.origins, report);
    };
    bool found = warn(container.script(), "script", -1);
    for (int i = 0; i < container.command_size() && !found; ++i)
      found = warn(container.command(i), "command", i);
    for (int i = 0; i < container.args_size() && !found; ++i)
      found = warn(container.args(i), "args", i);
  });
}

}  // namespace jobglot
