#include "translators/launch/notes_mark.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/names.h"
#include "translators/launch/shell_text.h"
#include "translators/shell/code_lines.h"

namespace jobglot::launch {
namespace {

constexpr absl::string_view kNotesMark = "# jobglot: notes ";
constexpr size_t kNotesHashDigits = 8;

// This is stored in users' files, and never changes.
std::string HashOfNotes(absl::string_view statements) {
  std::string notes;
  for (shell::CodeLineReader reader(statements); !reader.done();) {
    const std::string note = Note::Parse(reader.Next().comment).Spelled();
    if (!note.empty()) absl::StrAppend(&notes, note, "\n");
  }
  return StableHash(notes, kNotesHashDigits);
}

}  // namespace

std::string NotesMarkFor(absl::string_view statements) {
  return absl::StrCat(kNotesMark, HashOfNotes(statements), "\n");
}

std::optional<absl::string_view> StatementsOf(absl::string_view script) {
  if (!absl::StrContains(script, kNotesMark)) return std::nullopt;
  for (shell::CodeLineReader reader(script); !reader.done();) {
    shell::CodeLine line = reader.Next();
    script.remove_prefix(line.whole.size());
    if (!line.code.empty() || !absl::ConsumePrefix(&line.comment, kNotesMark)) continue;
    if (absl::StartsWith(line.comment, HashOfNotes(script))) return script;
    break;
  }
  return std::nullopt;
}

bool LooksLaunched(absl::string_view script) {
  if (!absl::StrContains(script, kNotesMark) && !absl::StrContains(script, "#: container")) {
    return false;
  }
  for (shell::CodeLineReader reader(script); !reader.done();) {
    const shell::CodeLine line = reader.Next();
    const absl::string_view note = absl::StripSuffix(line.comment, " expand_references");
    if (line.code.empty() && (absl::StartsWith(line.comment, kNotesMark) ||
                              note == "#: container" || absl::StartsWith(note, "#: container="))) {
      return true;
    }
  }
  return false;
}

}  // namespace jobglot::launch
