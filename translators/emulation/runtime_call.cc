#include "translators/emulation/runtime_call.h"

#include <algorithm>
#include <string>
#include <utility>

#include "runtime/contract.h"
#include "translators/core/references.h"
#include "translators/shell/container_call.h"

namespace jobglot::emulation {
namespace {

// Positions in the command.
constexpr int kSettingsWord = 2;
constexpr int kFlagWord = 3;
constexpr int kProgramWord = 4;

std::string LiteralWord(const v1::Container& container, int position) {
  const std::string& word = container.command(position);
  return container.expand_references() ? UnescapeReferences(word) : word;
}

bool HasReferences(const v1::Container& container) {
  return std::any_of(container.command().begin(), container.command().end(), HasReferenceSyntax) ||
         std::any_of(container.args().begin(), container.args().end(), HasReferenceSyntax) ||
         std::any_of(container.env().begin(), container.env().end(),
                     [](const v1::EnvVar& each) { return HasReferenceSyntax(each.value()); });
}

}  // namespace

absl::string_view RuntimeCommandOf(const v1::Container& container) {
  const auto& words = container.command();
  if (words.size() <= kSettingsWord) return {};
  const absl::string_view program = words[0];
  if (program != contract::kPath && program != contract::kProgramName) return {};
  for (const absl::string_view command : {contract::kSlurmCommand, contract::kBatchCommand}) {
    if (words[1] == command) return command;
  }
  return {};
}

bool RunsUnderRuntime(const v1::Container& container) {
  return !RuntimeCommandOf(container).empty();
}

bool RunsUnderRuntime(const v1::Job& job) {
  return !job.groups().empty() && !job.groups(0).containers().empty() &&
         RunsUnderRuntime(job.groups(0).containers(0));
}

std::optional<Words> RuntimeSettingsOf(const v1::Container& container) {
  if (!RunsUnderRuntime(container)) return std::nullopt;
  return ParseSettings(LiteralWord(container, kSettingsWord));
}

void FoldIntoCommand(v1::Container& container) {
  const Words words = shell::CommandLineOf(container);
  container.mutable_command()->Assign(words.begin(), words.end());
  container.clear_script();
  container.clear_wrapper();
}

void PutUnderRuntime(absl::string_view command, const Words& settings, v1::Container& container) {
  if (!container.wrapper().empty()) FoldIntoCommand(container);
  Words words;
  words.reserve(kProgramWord + 1);
  words.emplace_back(contract::kPath);
  words.emplace_back(command);
  words.push_back(FormatSettings(settings));
  if (!container.script().empty()) {
    words.emplace_back(contract::kScriptFlag);
    words.push_back(std::move(*container.mutable_script()));
    container.clear_script();
  } else if (!container.command().empty()) {
    words.emplace_back(contract::kProgramFlag);
  }
  if (container.expand_references()) {
    for (std::string& word : words) word = EscapeReferences(word);
  }
  words.insert(words.end(), container.command().begin(), container.command().end());
  container.clear_command();
  for (std::string& word : words) container.add_command(std::move(word));
}

bool TakeFromRuntime(absl::string_view command, v1::Container& container) {
  auto& words = *container.mutable_command();
  if (RuntimeCommandOf(container) != command || !container.wrapper().empty()) return false;
  if (words.size() == kFlagWord) {
    words.Clear();
  } else if (words.size() > kProgramWord && words[kFlagWord] == contract::kProgramFlag) {
    words.DeleteSubrange(0, kProgramWord);
    shell::ReadBackCommandLine(container);
  } else if (words.size() > kProgramWord && words[kFlagWord] == contract::kScriptFlag) {
    container.set_script(LiteralWord(container, kProgramWord));
    // A manager that has one list of words has the script's arguments there too.
    words.DeleteSubrange(0, kProgramWord + 1);
    words.MergeFrom(container.args());
    container.mutable_args()->Swap(&words);
    words.Clear();
  } else {
    return false;
  }
  if (!HasReferences(container)) container.set_expand_references(false);
  return true;
}

}  // namespace jobglot::emulation
