#include "translators/backends/slurm/syntax/submit_line.h"

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/options.h"
#include "translators/core/codes.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch::slurm {
namespace {

// The last option in one word of the line.
struct OptionWord {
  // Null if sbatch does not know it. Such an option has a value only after "=".
  const OptionInfo* option = nullptr;
  // The value, if the same word holds it.
  std::optional<std::string> value;
};

OptionWord ReadOptionWord(absl::string_view word, Report& report) {
  OptionWord read;
  if (absl::ConsumePrefix(&word, "--")) {
    const absl::string_view name = word.substr(0, word.find('='));
    if (name.size() < word.size()) read.value = std::string(word.substr(name.size() + 1));
    const absl::StatusOr<const OptionInfo*> found = FindOption(name);
    if (found.ok()) {
      read.option = *found;
    } else {
      report.AddAt(Code::kSyntaxError, {absl::StrCat("--", name), kOnCommandLine},
                   "this abbreviation fits several options", std::string(found.status().message()));
    }
    return read;
  }
  do {
    word.remove_prefix(1);
    read.option = FindShortOption(word.front());
  } while (read.option != nullptr && read.option->takes == Takes::kNothing && word.size() > 1);
  if (read.option == nullptr) {
    report.AddAt(Code::kUnknownField, {absl::StrCat("-", word.substr(0, 1)), kOnCommandLine},
                 "sbatch has no such short option", "write a long option with two dashes");
  }
  if (word.size() > 1) read.value = std::string(word.substr(1));
  return read;
}

// Takes the first word, which is an option, and its value off `words`.
void ConsumeOption(absl::Span<const std::string>& words, SubmitLine& line, Report& report) {
  auto [option, value] = ReadOptionWord(words.front(), report);
  line.parts.back().push_back(words.front());
  words.remove_prefix(1);
  if (option == nullptr) return;
  const Place place = {absl::StrCat("--", option->name), kOnCommandLine};
  if (option->takes == Takes::kValue && !value) {
    if (words.empty() || words.front() == ":") {
      return report.AddAt(Code::kMissingField, place, "this option needs a value",
                          absl::StrCat("write --", option->name, "=VALUE"));
    }
    value = line.parts.back().emplace_back(words.front());
    words.remove_prefix(1);
  }
  if (option->name == "wrap") line.wrapped = value;
  if (SubmitsNothing(option->name)) {
    report.AddAt(Code::kNoJob, place, "with this option, sbatch submits nothing", "remove it");
  }
}

}  // namespace

SubmitLine SplitSubmitLine(absl::Span<const std::string> words, Report& report) {
  SubmitLine line;
  if (words.empty()) return line;
  words.remove_prefix(1);
  line.parts.emplace_back();
  while (!words.empty() && words.front() != "--") {
    if (words.front() == ":") {
      line.parts.emplace_back();
      words.remove_prefix(1);
    } else if (words.front().size() > 1 && absl::StartsWith(words.front(), "-")) {
      ConsumeOption(words, line, report);
    } else {
      break;
    }
  }
  if (!words.empty() && words.front() == "--") words.remove_prefix(1);
  for (const std::string& word : words) {
    if (word == ":") {
      line.drops_colon = true;
    } else if (line.file) {
      line.arguments.push_back(word);
    } else {
      line.file = word;
    }
  }
  if (line.wrapped && line.file) {
    report.AddAt(Code::kConflict, {"--wrap", kOnCommandLine},
                 "sbatch takes no file and no arguments together with this option",
                 "quote the whole command as one word");
  }
  if (line.parts.size() > kMaxComponents) {
    report.AddAt(Code::kLimitExceeded, {":", kOnCommandLine},
                 absl::StrCat("a heterogeneous job has at most ", kMaxComponents, " components"),
                 "split the job");
  }
  return line;
}

std::string WrappedScript(const std::string& command) {
  return absl::StrCat("#!/bin/sh\n", command, "\n");
}

std::string DefaultJobName(const SubmitLine& line) {
  if (line.file) return line.file->substr(line.file->rfind('/') + 1);
  return line.wrapped ? "wrap" : "sbatch";
}

}  // namespace jobglot::batch::slurm
