#include "service/settings.h"

#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "support/files.h"
#include "translators/core/encoding.h"
#include "translators/core/names.h"
#include "translators/core/status_macros.h"
#include "translators/document/parse.h"
#include "yaml-cpp/yaml.h"

namespace jobglot::service {
namespace {

constexpr absl::string_view kVariablePrefix = "JOBGLOTD_";

// By flag.
using Settings = std::map<std::string, Setting>;

absl::StatusOr<const CLI::Option*> FindOption(const CLI::App& app, const std::string& name,
                                              absl::string_view origin) {
  std::vector<absl::string_view> names;
  for (const CLI::Option* option : app.get_options()) {
    if (option == app.get_help_ptr() || option == app.get_version_ptr()) continue;
    if (option->get_lnames().front() == name) return option;
    names.emplace_back(option->get_lnames().front());
  }
  return absl::InvalidArgumentError(
      absl::StrCat(origin, ": there is no setting ", Quoted(name), "; ", SuggestName(name, names)));
}

bool TakesList(const CLI::Option& option) { return option.get_items_expected_max() > 1; }

// Kubernetes gives each pod these for a Service that is named jobglotd.
bool IsServiceLink(absl::string_view name) {
  return absl::EndsWith(name, "_SERVICE_HOST") || absl::StrContains(name, "_PORT");
}

absl::Status AddVariables(const CLI::App& app, const std::vector<std::string>& environment,
                          Settings& settings) {
  for (const std::string& entry : environment) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(entry, absl::MaxSplits('=', 1));
    const auto& [variable, value] = parts;
    if (!absl::StartsWith(variable, kVariablePrefix) || value.empty() || IsServiceLink(variable))
      continue;
    const std::string name = absl::StrReplaceAll(
        absl::AsciiStrToLower(absl::StripPrefix(variable, kVariablePrefix)), {{"_", "-"}});
    JOBGLOT_ASSIGN_OR_RETURN(const CLI::Option* option, FindOption(app, name, variable));
    Setting setting{"--" + name, {value}, variable};
    if (TakesList(*option)) setting.values = absl::StrSplit(value, ',', absl::SkipEmpty());
    settings.emplace(setting.flag, setting);
  }
  return absl::OkStatus();
}

absl::StatusOr<YAML::Node> ReadSettingsFile(const std::string& path) {
  JOBGLOT_ASSIGN_OR_RETURN(const std::string bytes, support::ReadFile(path));
  Report report;
  const std::string text = DecodeText(bytes, report).value_or("");
  // yaml-cpp passes over an unclosed quote, a repeated key and a second document, and with them
  // over the settings that they hide.
  const auto documents = document::Parse(text, {}, report, document::Dialect::kPlain);
  if (documents.ok() &&
      (documents->size() > 1 || (documents->size() == 1 && !documents->front().is_map()))) {
    report.AddAt(Code::kWrongType, {"", documents->back().line()}, "the file must hold one mapping",
                 "write lines such as listen: 0.0.0.0:50051");
  }
  report.RefuseLoss();
  if (report.has_errors())
    return absl::InvalidArgumentError(absl::StrCat(path, ": ", report.status().message()));
  try {
    return YAML::Load(text);
  } catch (const YAML::Exception& error) {
    return absl::InvalidArgumentError(absl::StrCat(path, ": ", error.what()));
  }
}

absl::Status AddFile(const CLI::App& app, const std::string& path, Settings& settings) {
  JOBGLOT_ASSIGN_OR_RETURN(const YAML::Node root, ReadSettingsFile(path));
  for (const auto& entry : root) {
    Setting setting{
        "--" + entry.first.Scalar(), {}, absl::StrCat(path, ":", entry.first.Mark().line + 1)};
    JOBGLOT_ASSIGN_OR_RETURN(const CLI::Option* option,
                             FindOption(app, entry.first.Scalar(), setting.origin));
    std::vector<YAML::Node> values = {entry.second};
    if (entry.second.IsSequence() && TakesList(*option))
      values = entry.second.as<std::vector<YAML::Node>>();
    for (const YAML::Node& value : values) {
      if (!value.IsScalar() || value.Scalar().empty() || setting.flag == kSettingsFlag) {
        return absl::InvalidArgumentError(
            absl::StrCat(setting.origin, ": ", entry.first.Scalar(),
                         setting.flag == kSettingsFlag ? " cannot be set in the file itself"
                         : TakesList(*option)          ? " takes a value or a list of values"
                                                       : " takes one value"));
      }
      setting.values.push_back(value.Scalar());
    }
    settings.emplace(setting.flag, setting);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Setting>> FindSettings(const CLI::App& app,
                                                  const std::vector<std::string>& arguments,
                                                  const std::vector<std::string>& environment) {
  // A flag on the command line holds its place with no origin.
  Settings settings;
  for (size_t i = 0; i < arguments.size(); ++i) {
    std::pair<std::string, std::string> parts =
        absl::StrSplit(arguments[i], absl::MaxSplits('=', 1));
    if (parts.second.empty() && i + 1 < arguments.size()) parts.second = arguments[i + 1];
    settings[parts.first].values = {parts.second};
  }
  JOBGLOT_RETURN_IF_ERROR(AddVariables(app, environment, settings));
  if (const auto file = settings.find(kSettingsFlag); file != settings.end()) {
    JOBGLOT_RETURN_IF_ERROR(AddFile(app, file->second.values.front(), settings));
  }
  std::vector<Setting> found;
  for (auto& [flag, setting] : settings) {
    if (!setting.origin.empty()) found.push_back(std::move(setting));
  }
  return found;
}

}  // namespace jobglot::service
