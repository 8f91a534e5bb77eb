#include "translators/engine/files/block.h"

#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/engine/files/embedded.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"

namespace jobglot::files {
namespace {

// Stored files hold these names and the form of the lines that use them, so they never change.
constexpr absl::string_view kCopyingBlock = "files-copy";
constexpr absl::string_view kHoldingBlock = "files-inline";
constexpr absl::string_view kSetFolder = "jobglot_folder=";
constexpr absl::string_view kPutFile = "jobglot_put ";
constexpr absl::string_view kOrExit = " || exit";
constexpr absl::string_view kRunProgram = "exec \"$@\"\n";

// The word of a line "jobglot_folder=WORD", or empty if the shell computes it.
std::string FolderIn(absl::string_view word) {
  const std::optional<std::vector<std::string>> words =
      shell::SplitLiteralWords(absl::StrCat("cd ", word));
  return words && words->size() == 2 ? words->back() : "";
}

// Reads a line "jobglot_put MODE PATH SOURCE || exit".
bool ReadFileLine(absl::string_view line, FilesBlock& block) {
  const auto words = shell::SplitLiteralWords(absl::StripSuffix(line, kOrExit));
  if (!words || words->size() != 4) return false;
  v1::File& file = block.files.emplace_back();
  file.set_executable((*words)[1] == "rx");
  file.set_path((*words)[2]);
  return block.mounted || absl::Base64Unescape((*words)[3], file.mutable_content());
}

}  // namespace

void AddBlock(const FilesBlock& block, v1::Container& container) {
  std::string text = absl::StrCat(
      block.mounted ? absl::StrCat("jobglot_read() { cat \"", kMountedFiles, "/$1\"; }\n")
                    : "jobglot_read() { printf %s \"$1\" | base64 -d; }\n",
      embedded::kPutSh,
      block.folder.empty() ? std::string(embedded::kScratchSh)
                           : absl::StrCat(kSetFolder, shell::Quote(block.folder), "\n"));
  for (const v1::File& file : block.files) {
    const std::string source = block.mounted ? file.path() : absl::Base64Escape(file.content());
    absl::StrAppend(&text, kPutFile, file.executable() ? "rx " : "r ", shell::Quote(file.path()),
                    " ", shell::Quote(source), kOrExit, "\n");
  }
  if (container.wrapper().empty()) absl::StrAppend(&text, kRunProgram);
  container.set_wrapper(shell::MarkBlock(block.mounted ? kCopyingBlock : kHoldingBlock, text) +
                        container.wrapper());
}

bool MayHaveBlock(const v1::Container& container) {
  return absl::StrContains(container.wrapper(), kPutFile);
}

std::optional<FilesBlock> TakeBlock(v1::Container& container, absl::string_view field,
                                    Report& report) {
  const absl::string_view wrapper = container.wrapper();
  const std::vector<shell::Block> found = shell::FindBlocks(wrapper);
  if (found.empty() || (found[0].name != kCopyingBlock && found[0].name != kHoldingBlock))
    return std::nullopt;
  const size_t start = found[0].whole.data() - wrapper.data();
  const absl::string_view rest = wrapper.substr(start + found[0].whole.size());
  const std::string code = shell::CodeOf(found[0].text);
  const bool runs_program = absl::EndsWith(code, kRunProgram);
  if (found[0].edited || !shell::CodeOf(wrapper.substr(0, start)).empty() ||
      (runs_program && !shell::CodeOf(rest).empty())) {
    shell::ReportEdited(found[0], field, report);
    return std::nullopt;
  }
  FilesBlock block = {.mounted = found[0].name == kCopyingBlock};
  for (absl::string_view line : absl::StrSplit(code, '\n')) {
    if (absl::ConsumePrefix(&line, kSetFolder)) {
      block.folder = FolderIn(line);
    } else if (absl::StartsWith(line, kPutFile) && !ReadFileLine(line, block)) {
      return std::nullopt;
    }
  }
  container.set_wrapper(runs_program ? std::string() : std::string(rest));
  return block;
}

}  // namespace jobglot::files
