#include "translators/shell/container_call.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/command_line.h"
#include "translators/core/references.h"
#include "translators/shell/blocks.h"
#include "translators/shell/embedded.h"

namespace jobglot::shell {
namespace {

constexpr absl::string_view kPosixShell = "/bin/sh";
// What the shell gets as $0. They also let a reader tell these calls from a person's.
constexpr absl::string_view kWrapperName = "jobglot-wrapper";
constexpr absl::string_view kScriptName = "jobglot-script";
constexpr absl::string_view kRunnerBlock = "run_script";

std::vector<std::string> ScriptCall(const v1::Container& container) {
  std::string script = container.script();
  if (!absl::StartsWith(script, "#!")) script = absl::StrCat("#!", kPosixShell, "\n", script);
  // This is the shorter form, and needs no folder that can be written to.
  if (RunsAsArgument(script)) {
    std::vector<std::string> words = InterpreterOf(script);
    words.emplace_back("-c");
    words.push_back(std::move(script));
    if (!container.args().empty()) words.emplace_back(kScriptName);
    return words;
  }
  return {std::string(kPosixShell), "-c", MarkedOnce<embedded::kRunScriptSh>(kRunnerBlock),
          std::string(kScriptName), std::move(script)};
}

bool UsesReferenceSyntax(const v1::Container& container) {
  return std::any_of(container.command().begin(), container.command().end(), HasReferenceSyntax) ||
         std::any_of(container.args().begin(), container.args().end(), HasReferenceSyntax) ||
         std::any_of(container.env().begin(), container.env().end(),
                     [](const v1::EnvVar& each) { return HasReferenceSyntax(each.value()); });
}

std::string LiteralOf(const std::string& word, const v1::Container& container) {
  return container.expand_references() ? UnescapeReferences(word) : word;
}

// Gives the container the candidate's command, script and wrapper, if both run the same words.
void ReplaceIfEquivalent(v1::Container& candidate, v1::Container& container) {
  const std::vector<std::string> ours = CommandLineOf(candidate);
  const std::vector<std::string> theirs = CommandLineOf(container);
  const auto same = [&](const std::string& a, const std::string& b) {
    return a == b ||
           (IsScriptRunner(LiteralOf(a, container)) && IsScriptRunner(LiteralOf(b, container)));
  };
  if (!std::equal(ours.begin(), ours.end(), theirs.begin(), theirs.end(), same)) return;
  container.mutable_command()->Swap(candidate.mutable_command());
  container.set_script(std::move(*candidate.mutable_script()));
  container.set_wrapper(std::move(*candidate.mutable_wrapper()));
  if (!UsesReferenceSyntax(container)) container.set_expand_references(false);
}

v1::Container CandidateFor(const v1::Container& container) {
  v1::Container candidate;
  candidate.set_expand_references(container.expand_references());
  candidate.set_wrapper(container.wrapper());
  if (!container.args().empty()) candidate.add_args();
  return candidate;
}

}  // namespace

std::vector<std::string> CommandLineOf(const v1::Container& container) {
  std::vector<std::string> words;
  if (!container.wrapper().empty()) {
    for (const absl::string_view word : {kPosixShell, {"-c"}, {container.wrapper()}, kWrapperName})
      words.emplace_back(word);
  }
  if (!container.script().empty()) {
    for (std::string& word : ScriptCall(container)) words.push_back(std::move(word));
  }
  if (container.expand_references()) {
    for (std::string& word : words) word = EscapeReferences(word);
  }
  words.insert(words.end(), container.command().begin(), container.command().end());
  return words;
}

void ReadBackCommandLine(v1::Container& container) {
  const auto& command = container.command();
  if (container.wrapper().empty() && command.size() >= 4 && command[3] == kWrapperName) {
    v1::Container candidate = CandidateFor(container);
    candidate.set_wrapper(LiteralOf(command[2], container));
    candidate.mutable_command()->Add(command.begin() + 4, command.end());
    ReplaceIfEquivalent(candidate, container);
  }
  const auto script = std::find_if(command.begin(), command.end(), [](const std::string& word) {
    return absl::StartsWith(word, "#!");
  });
  if (script != command.end()) {
    v1::Container candidate = CandidateFor(container);
    candidate.set_script(LiteralOf(*script, container));
    ReplaceIfEquivalent(candidate, container);
  }
}

bool IsScriptRunner(absl::string_view text) { return IsOnlyBlocks(text, kRunnerBlock); }

void ReportEditedHelpers(const v1::Container& container, ContainerId id, Report& report) {
  const auto check = [&](absl::string_view text, absl::string_view field) {
    const bool edited =
        absl::c_any_of(FindBlocks(text), [](const Block& each) { return each.edited; });
    if (edited || (HasMark(text, kRunnerBlock) && !IsScriptRunner(text))) {
      ReportNotReadBack(text, id.Field(field), report);
    }
  };
  check(container.wrapper(), "wrapper");
  for (const std::string& word : container.command()) {
    if (absl::StartsWith(word, "#!") || !absl::StrContains(word, '\n')) continue;
    check(LiteralOf(word, container), "command");
  }
}

}  // namespace jobglot::shell
