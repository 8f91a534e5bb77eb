#include "translators/shell/blocks.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/core/names.h"
#include "translators/shell/code_lines.h"

namespace jobglot::shell {
namespace {

constexpr absl::string_view kMarkStart = "# jobglot: ";
constexpr size_t kHashDigits = 8;

constexpr absl::string_view kUndoHint =
    "undo the edit, or make it in the file that this one was translated from";

Language LanguageOfBlock(absl::string_view name) {
  return absl::EndsWith(name, ".py") ? Language::kPython : Language::kShell;
}

std::string CodeIn(absl::string_view text, Language language) {
  std::string code;
  code.reserve(text.size());
  for (CodeLineReader reader(text); !reader.done();) {
    const CodeLine line = reader.Next(language);
    if (line.code.empty() && !line.continues) continue;
    absl::StrAppend(&code, line.code, "\n", line.here_documents);
  }
  return code;
}

std::string HashOfBlock(absl::string_view name, absl::string_view text) {
  return StableHash(CodeIn(text, LanguageOfBlock(name)), kHashDigits);
}

struct BlockMark {
  bool begins;
  absl::string_view name;
  absl::string_view hash;
  // Where its line starts, and where the next one does.
  size_t start;
  size_t end;
};

std::vector<BlockMark> MarksIn(absl::string_view script, int most_ends = INT_MAX) {
  std::vector<BlockMark> marks;
  if (!absl::StrContains(script, kMarkStart)) return marks;
  Language language = Language::kShell;
  size_t start = 0;
  for (CodeLineReader reader(script); !reader.done() && most_ends > 0;) {
    CodeLine line = reader.Next(language);
    const size_t end = start + line.whole.size();
    if (line.code.empty() && absl::ConsumePrefix(&line.comment, kMarkStart)) {
      std::vector<absl::string_view> words =
          absl::StrSplit(line.comment, absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
      words.resize(3);
      if (const bool begins = words[0] == "begin"; begins || words[0] == "end") {
        marks.push_back({begins, words[1], words[2], start, end});
        if (!begins) --most_ends;
        language = begins ? LanguageOfBlock(words[1]) : Language::kShell;
      }
    }
    start = end;
  }
  return marks;
}

std::string EditedMessage(const Block& block) {
  return absl::StrCat("the generated block ", Quoted(block.name),
                      " has been edited, so the generated text stays part of the job");
}

// The message and the hint of the warning that `text` was not read back.
std::pair<std::string, std::string> WhyNotReadBack(absl::string_view text) {
  for (const Block& block : FindBlocks(text)) {
    if (block.edited) return {EditedMessage(block), std::string(kUndoHint)};
  }
  return {"this generated text does not fit the rest of the file, so it stays part of the job",
          absl::StrCat(kUndoHint, "; if a profile wrote it, name that as the source profile")};
}

}  // namespace

std::string MarkBlock(absl::string_view name, absl::string_view text) {
  return absl::StrCat(kMarkStart, "begin ", name, "\n", text, kMarkStart, "end ", name, " ",
                      HashOfBlock(name, text), "\n");
}

std::vector<Block> FindBlocks(absl::string_view script, int most_ends) {
  const std::vector<BlockMark> marks = MarksIn(script, most_ends);
  absl::flat_hash_map<absl::string_view, size_t> last_end;
  for (const BlockMark& mark : marks) {
    if (!mark.begins) last_end[mark.name] = mark.start;
  }
  std::vector<Block> blocks;
  const BlockMark* open = nullptr;
  for (const BlockMark& mark : marks) {
    if (open == nullptr) {
      if (mark.begins && last_end[mark.name] > mark.start) open = &mark;
    } else if (!mark.begins && mark.name == open->name) {
      const absl::string_view text = script.substr(open->end, mark.start - open->end);
      blocks.push_back({.name = mark.name,
                        .text = text,
                        .whole = script.substr(open->start, mark.end - open->start),
                        .edited = HashOfBlock(mark.name, text) != mark.hash});
      open = nullptr;
    }
  }
  return blocks;
}

bool HasMark(absl::string_view script, absl::string_view name) {
  return absl::c_any_of(MarksIn(script), [&](const BlockMark& mark) { return mark.name == name; });
}

bool IsOnlyBlocks(absl::string_view text, absl::string_view name) {
  const auto is_wanted = [&](const Block& block) { return name.empty() || block.name == name; };
  return absl::c_any_of(FindBlocks(text), is_wanted) && CodeOutsideBlocks(text) == "";
}

std::string CodeOf(absl::string_view text) { return CodeIn(text, Language::kShell); }

std::optional<std::string> CodeOutsideBlocks(absl::string_view script) {
  std::string code;
  for (const Block& block : FindBlocks(script)) {
    if (block.edited) return std::nullopt;
    const size_t start = block.whole.data() - script.data();
    code += CodeOf(script.substr(0, start));
    // After a backslash, the mark has ended a command.
    if (absl::EndsWith(code, "\\\n")) code += '\n';
    script.remove_prefix(start + block.whole.size());
  }
  return code + CodeOf(script);
}

void ReportEdited(const Block& block, absl::string_view field, Report& report) {
  report.Add(Code::kGeneratedTextEdited, field, EditedMessage(block), std::string(kUndoHint));
}

void ReportNotReadBack(absl::string_view text, absl::string_view field, Report& report) {
  auto [message, hint] = WhyNotReadBack(text);
  report.Add(Code::kGeneratedTextEdited, field, std::move(message), std::move(hint));
}

void ReportNotReadBackAt(absl::string_view text, const Place& place, Report& report) {
  auto [message, hint] = WhyNotReadBack(text);
  report.AddAt(Code::kGeneratedTextEdited, place, std::move(message), std::move(hint));
}

}  // namespace jobglot::shell
