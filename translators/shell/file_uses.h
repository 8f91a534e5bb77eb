// What a command does with the files that it names, as far as its name and its options tell.
#ifndef JOBGLOT_TRANSLATORS_SHELL_FILE_USES_H_
#define JOBGLOT_TRANSLATORS_SHELL_FILE_USES_H_

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "translators/shell/scanner.h"
#include "translators/shell/words.h"

namespace jobglot::shell {

enum class Use : uint8_t {
  // An argument, which may or may not be a file.
  kNames,
  // A program, a script or an input that must be there.
  kReads,
  // Only a part or a property of the file is looked at, as by `ls` or `tail`.
  kInspects,
  kWrites,
  // A folder or a prefix for a program's output.
  kFills,
  kMakesFolder,
  // What is downloaded or unpacked, and can be had again.
  kFetches,
  kCopies,
  kUploads,
  kRemoves,
};

struct FileUse {
  Use use;
  const Word* word;
  // As the command gets it: the word's value, or the part after an option's name.
  absl::string_view path;
  // For kCopies: the file that is copied, moved or packed to `path`, and whether it is gone then.
  const Word* origin = nullptr;
  bool moves = false;
};

// Inputs come before outputs.
void ForEachFileUse(const Command& command, absl::FunctionRef<void(const FileUse&)> visit);

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_FILE_USES_H_
