#include "support/completion.h"

#include <iostream>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace jobglot::support {
namespace {

std::string CompleteValue(const CLI::Option& option, const CandidatesByType& candidates) {
  const std::string type = option.get_positional() ? option.get_name() : option.get_type_name();
  if (type == "FILE" || type == "PATH") return "files\n";
  if (type == "DIR") return "folders\n";
  if (candidates.contains(type)) return "words\n" + candidates.at(type);
  // CLI11 adds an option's fixed choices to its type name, as in WHEN:{auto,always,never}.
  const size_t brace = type.find('{');
  if (brace == std::string::npos) return "words\n";
  return "words" + absl::StrReplaceAll(type.substr(brace), {{"{", "\n"}, {",", "\n"}, {"}", "\n"}});
}

std::string CompleteWord(const CLI::App& command, const std::string& unfinished,
                         const CandidatesByType& candidates) {
  std::string flags;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_positional() && !absl::StartsWith(unfinished, "-"))
      return CompleteValue(*option, candidates);
    for (const std::string& name : option->get_lnames()) {
      if (absl::StartsWith(unfinished, absl::StrCat("--", name, "=")))
        return CompleteValue(*option, candidates);
      absl::StrAppend(&flags, "--", name, "\t", option->get_description(), "\n");
    }
    for (const std::string& name : option->get_snames())
      absl::StrAppend(&flags, "-", name, "\t", option->get_description(), "\n");
  }
  std::string commands;
  for (const CLI::App* each : command.get_subcommands(nullptr))
    absl::StrAppend(&commands, each->get_name(), "\t", each->get_description(), "\n");
  return "words\n" + (commands.empty() || absl::StartsWith(unfinished, "-") ? flags : commands);
}

std::string Complete(const CLI::App& app, const std::vector<std::string>& finished,
                     const std::string& unfinished, const CandidatesByType& candidates) {
  const CLI::App* command = &app;
  const CLI::Option* awaiting_value = nullptr;
  for (const std::string& word : finished) {
    if (std::exchange(awaiting_value, nullptr) != nullptr) continue;
    // What follows is files, or a submit command's line, whose options are not this program's.
    if (word == "--") return "files\n";
    const CLI::Option* option = command->get_option_no_throw(word);
    if (absl::StartsWith(word, "-") && option != nullptr && option->get_expected_min() > 0)
      awaiting_value = option;
    for (const CLI::App* each : command->get_subcommands(nullptr)) {
      if (each->get_name() == word) command = each;
    }
  }
  return awaiting_value != nullptr ? CompleteValue(*awaiting_value, candidates)
                                   : CompleteWord(*command, unfinished, candidates);
}

}  // namespace

bool AnswerCompletion(const CLI::App& app, int argc, const char* const* argv,
                      const CandidatesByType& candidates) {
  if (argc < 3 || absl::string_view(argv[1]) != "__complete") return false;
  std::cout << Complete(app, {argv + 2, argv + argc - 1}, argv[argc - 1], candidates);
  return true;
}

}  // namespace jobglot::support
