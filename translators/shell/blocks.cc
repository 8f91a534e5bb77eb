#include "translators/shell/blocks.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/core/names.h"

namespace jobglot::shell {
namespace {

constexpr absl::string_view kBeginMark = "# jobglot: begin ";
constexpr absl::string_view kEndMark = "# jobglot: end ";
constexpr size_t kHashDigits = 8;

std::string HashOf(absl::string_view text) { return StableHash(CodeOf(text), kHashDigits); }

}  // namespace

std::string MarkBlock(absl::string_view name, absl::string_view text) {
  return absl::StrCat(kBeginMark, name, "\n", text, kEndMark, name, " ", HashOf(text), "\n");
}

std::vector<Block> FindBlocks(absl::string_view script) {
  struct Opening {
    absl::string_view name;
    size_t mark;
    size_t text;
  };
  std::vector<Block> blocks;
  std::optional<Opening> open;
  for (size_t start = 0, next = 0; start < script.size(); start = next) {
    next = std::min(script.find('\n', start), script.size() - 1) + 1;
    absl::string_view line = absl::StripAsciiWhitespace(script.substr(start, next - start));
    if (!open) {
      if (absl::ConsumePrefix(&line, kBeginMark)) open = Opening{line, start, next};
    } else if (absl::ConsumePrefix(&line, kEndMark) && absl::ConsumePrefix(&line, open->name) &&
               absl::ConsumePrefix(&line, " ")) {
      const absl::string_view text = script.substr(open->text, start - open->text);
      blocks.push_back({.name = open->name,
                        .text = text,
                        .whole = script.substr(open->mark, next - open->mark),
                        .edited = HashOf(text) != line});
      open.reset();
    }
  }
  return blocks;
}

std::string CodeOf(absl::string_view text) {
  std::string code;
  code.reserve(text.size());
  for (absl::string_view line : absl::StrSplit(text, '\n')) {
    line = absl::StripAsciiWhitespace(line);
    if (!line.empty() && line.front() != '#') absl::StrAppend(&code, line, "\n");
  }
  return code;
}

void ReportEdited(const Block& block, absl::string_view field, Report& report) {
  report.Add(Code::kGeneratedTextEdited, field,
             absl::StrCat("the generated block ", Quoted(block.name),
                          " has been edited, so the generated text stays part of the job"),
             "undo the edit, or make it in the file that this one was translated from");
}

}  // namespace jobglot::shell
