// CLI11 reads the variables, and converts and checks every value. Its own config files are not
// used: version 2.1 lets them beat variables, and cannot say on which line a bad value stands.
#include <unistd.h>

#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "service/flags.h"
#include "support/completion.h"
#include "support/config_files.h"
#include "support/files.h"
#include "translators/core/encoding.h"
#include "translators/core/names.h"
#include "translators/document/parse.h"

namespace jobglot::service {
namespace {

using OptionsByName = std::map<std::string, CLI::Option*>;
// Where the file has set each flag, as "settings.yaml:3".
using FileOrigins = std::map<const CLI::Option*, std::string>;

constexpr absl::string_view kVariablePrefix = "JOBGLOTD_";
constexpr int kWrongCall = 2;

CLI::Option& FindOption(const OptionsByName& options, const std::string& name,
                        absl::string_view origin) {
  if (options.contains(name)) return *options.at(name);
  std::vector<absl::string_view> names;
  for (const auto& [known, option] : options) names.emplace_back(known);
  throw CLI::ConfigError(
      absl::StrCat(origin, ": there is no setting ", Quoted(name), "; ", SuggestName(name, names)));
}

bool TakesList(const CLI::Option& option) { return option.get_items_expected_max() > 1; }

bool IsSetByVariable(const CLI::Option& option) {
  return option.results() == std::vector{support::OwnVariable(option.get_envname())};
}

void RefuseUnknownVariables(const OptionsByName& by_variable) {
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    const auto& [name, value] = parts;
    // Kubernetes gives each pod such variables for a Service that is named jobglotd.
    if (absl::EndsWith(name, "_SERVICE_HOST") || absl::StrContains(name, "_PORT")) continue;
    if (absl::StartsWith(name, kVariablePrefix) && !value.empty())
      FindOption(by_variable, name, "the environment");
  }
}

std::vector<document::Node> ReadEntries(const std::string& path) {
  const absl::StatusOr<std::string> bytes = support::ReadFile(path);
  if (!bytes.ok()) throw CLI::ConfigError(std::string(bytes.status().message()));
  Report report;
  const std::vector<document::Node> documents =
      document::Parse(DecodeText(*bytes, report).value_or(""), {}, report,
                      document::Dialect::kPlain)
          .value_or(std::vector<document::Node>());
  if (documents.size() > 1 || (documents.size() == 1 && !documents.front().is_map())) {
    report.AddAt(Code::kWrongType, {"", documents.back().line()}, "the file must hold one mapping",
                 "write lines such as listen: 0.0.0.0:50051");
  }
  report.RefuseLoss();  // A repeated key is only a warning otherwise.
  if (report.has_errors())
    throw CLI::ConfigError(absl::StrCat(path, ": ", report.status().message()));
  return documents.empty() ? documents : documents.front().children();
}

// Sets the options that neither a flag nor a variable has set.
void ApplyFile(const std::string& path, const OptionsByName& by_key, FileOrigins& origins) {
  for (const document::Node& entry : ReadEntries(path)) {
    const std::string origin = absl::StrCat(path, ":", entry.line());
    CLI::Option& option = FindOption(by_key, entry.key(), origin);
    if (entry.key() == "settings")
      throw CLI::ConfigError(origin + ": settings cannot be set in the file itself");
    std::vector<std::string> values;
    for (const document::Node& value :
         entry.is_list() && TakesList(option) ? entry.children() : std::vector{entry}) {
      if (!value.is_scalar() || value.is_null() || value.text().empty()) {
        throw CLI::ConfigError(absl::StrCat(
            origin, ": ", entry.key(),
            TakesList(option) ? " takes a value or a list of values" : " takes one value"));
      }
      values.push_back(value.text());
    }
    if (!option.empty() || values.empty()) continue;
    origins[&option] = origin;
    option.add_result(values)->run_callback();
  }
}

// A comma separates items in a variable, but not in a flag or the file.
void SplitListVariable(CLI::Option& option) {
  if (!TakesList(option) || !IsSetByVariable(option)) return;
  option.clear();
  option.delimiter(',')->add_result(support::OwnVariable(option.get_envname()))->run_callback();
}

}  // namespace

std::optional<int> ParseWithSettings(CLI::App& app, int argc, const char* const* argv) {
  OptionsByName by_key;
  OptionsByName by_variable;
  FileOrigins origins;
  app.add_option_function<std::string>(
         "--settings", [&](const std::string& path) { ApplyFile(path, by_key, origins); },
         "A YAML file of flags and their values")
      ->type_name("FILE");
  if (support::AnswerCompletion(app, argc, argv)) return 0;
  for (CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr() || option == app.get_version_ptr()) continue;
    const std::string& key = option->get_lnames().front();
    option->envname(absl::StrCat(kVariablePrefix,
                                 absl::StrReplaceAll(absl::AsciiStrToUpper(key), {{"-", "_"}})));
    by_key[key] = by_variable[option->get_envname()] = option;
  }
  try {
    RefuseUnknownVariables(by_variable);
    app.parse(argc, argv);
    for (const auto& [key, option] : by_key) SplitListVariable(*option);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    if (app.exit(error) == 0) return 0;
    for (const auto& [key, option] : by_key) {
      const std::string origin = IsSetByVariable(*option) ? option->get_envname() : origins[option];
      if (!origin.empty() && absl::StrContains(error.what(), option->get_name()))
        std::cerr << option->get_name() << " is set by " << origin << "\n";
    }
    return kWrongCall;
  }
}

}  // namespace jobglot::service
