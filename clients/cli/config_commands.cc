#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "clients/cli/commands.h"
#include "clients/cli/config_inputs.h"
#include "clients/cli/input.h"
#include "clients/cli/reporter.h"
#include "clients/cli/translator.h"
#include "jobglot/v1/translation_service.pb.h"
#include "support/config_files.h"
#include "translators/config/configuration.h"
#include "translators/core/status_macros.h"

namespace jobglot::cli {
namespace {

// "WATCH_STATE_NOT_INSTALLED" gives "not installed". A newer daemon's state may have no name here.
std::string StateWords(absl::string_view name) {
  if (name.empty()) return "unknown";
  return absl::AsciiStrToLower(
      absl::StrReplaceAll(name, {{"SOURCE_STATE_", ""}, {"WATCH_STATE_", ""}, {"_", " "}}));
}

std::string ServedNames(absl::string_view title,
                        const google::protobuf::RepeatedPtrField<std::string>& names) {
  constexpr int kMostNames = 5;
  if (names.empty()) return "";
  const int shown = std::min(names.size(), kMostNames);
  return absl::StrCat(
      "; ", title, ": ", absl::StrJoin(names.begin(), names.begin() + shown, ", "),
      shown < names.size() ? absl::StrCat(" and ", names.size() - shown, " more") : "");
}

std::string ReasonLine(absl::string_view reason) {
  return reason.empty() ? "" : absl::StrCat("  ", Printable(reason), "\n");
}

// A source's name and state, and the names that it serves. Names and reasons come from teams'
// files, so control characters are escaped even in a pipe.
std::string SourceLine(const v1::ConfigSource& source) {
  return Printable(absl::StrCat(source.name(), ": ",
                                StateWords(v1::SourceState_Name(source.state())),
                                ServedNames("profiles", source.profiles()),
                                ServedNames("backends", source.backends()))) +
         "\n";
}

std::string StatusText(const v1::GetConfigStatusResponse& status) {
  std::string text = absl::StrCat("revision ", Printable(status.config_revision()), "\n");
  if (status.sources().empty()) text += "no sources\n";
  for (const v1::ConfigSource& source : status.sources())
    absl::StrAppend(&text, SourceLine(source), ReasonLine(source.reason()));
  for (const v1::ConfigWatch& watch : status.watches()) {
    absl::StrAppend(&text, "watch of ", Printable(watch.resource()), ": ",
                    StateWords(v1::WatchState_Name(watch.state())), "; objects: ", watch.objects(),
                    "\n", ReasonLine(watch.reason()));
  }
  return text;
}

struct FilesToCheck {
  config::Sources checked;
  // The files of --config, which the checked ones may extend.
  config::Sources context;
};

absl::StatusOr<FilesToCheck> ReadFilesToCheck(const Options& options) {
  FilesToCheck files;
  std::vector<support::ConfigPath> paths;
  for (const std::string& path : options.files) {
    if (path != "-") {
      paths.push_back({path, options.team});
      continue;
    }
    JOBGLOT_ASSIGN_OR_RETURN(const Input input, ReadInput(path, ""));
    config::Source source = config::SourceOfFile({input.label, input.document.raw_content()});
    source.from_team = options.team;
    files.checked.push_back(std::make_shared<const config::Source>(std::move(source)));
  }
  const auto checked = support::ListConfigFiles(paths);
  for (const std::string& path : options.config_paths) paths.push_back({path});
  for (auto& source : support::ReadConfigFiles(paths))
    (checked.contains(source->name) ? files.checked : files.context).push_back(std::move(source));
  return files;
}

config::Configuration ConfigurationOf(const config::Sources& sources, config::Policy policy) {
  policy.environment = support::OwnVariable;
  return config::Configuration(std::move(policy)).With(sources);
}

void ShowFindings(const config::Findings& findings, const FilesToCheck& files,
                  const Reporter& reporter) {
  std::map<std::string, Diagnostics> by_file;
  for (const v1::Diagnostic& finding : findings) *by_file[finding.file()].Add() = finding;
  std::map<std::string, absl::string_view> contents;
  for (const config::Sources* sources : {&files.checked, &files.context}) {
    for (const auto& source : *sources) {
      for (const config::File& file : source->files)
        contents[config::AsText(file.name)] = file.bytes;
    }
  }
  for (const auto& [file, diagnostics] : by_file) {
    Input input{.label = file};
    input.document.set_raw_content(std::string(contents[file]));
    reporter.Show(input, diagnostics);
  }
}

bool IsCurrent(const v1::ConfigSource& source) {
  return source.state() == v1::SOURCE_STATE_CURRENT;
}

ExitCode ExitCodeFor(const v1::GetConfigStatusResponse& status) {
  const bool cut_off = absl::c_any_of(status.watches(), [](const v1::ConfigWatch& watch) {
    return watch.state() == v1::WATCH_STATE_DISCONNECTED;
  });
  return !cut_off && absl::c_all_of(status.sources(), IsCurrent) ? ExitCode::kSuccess
                                                                 : ExitCode::kRefused;
}

}  // namespace

absl::StatusOr<ExitCode> CheckConfig(const Options& options, const Reporter& reporter) {
  JOBGLOT_ASSIGN_OR_RETURN(const FilesToCheck files, ReadFilesToCheck(options));
  if (files.checked.empty()) {
    reporter.Say(v1::SEVERITY_ERROR, "there is nothing to check",
                 "in a folder, only .yaml, .yml, .json and .txt files are read");
    return ExitCode::kRefused;
  }
  const ConfigInputs inputs(files.checked,
                            options.name_space.empty() ? "default" : options.name_space);
  config::Sources sources = inputs.sources();
  std::set<config::SourceKey> checked;
  for (const auto& source : sources) checked.emplace(source->kind, config::AsText(source->name));
  sources.insert(sources.end(), files.context.begin(), files.context.end());
  const config::Configuration configuration = ConfigurationOf(sources, options.policy);

  v1::GetConfigStatusResponse status;
  status.set_config_revision(configuration.revision());
  config::Findings findings = inputs.findings();
  for (const v1::ConfigSource& each : configuration.statuses()) {
    if (IsCurrent(each) && !checked.contains({each.kind(), each.name()})) continue;
    v1::ConfigSource& source = *status.add_sources() = each;
    inputs.Relocate(source);
    if (!options.json) absl::c_copy(source.diagnostics(), std::back_inserter(findings));
  }
  ShowFindings(findings, files, reporter);
  if (options.json) {
    JOBGLOT_RETURN_IF_ERROR(PrintJson(status));
  } else {
    for (const v1::ConfigSource& source : status.sources()) Print(SourceLine(source));
  }
  return ExitCodeFor(status);
}

absl::StatusOr<ExitCode> ShowConfigStatus(const Options& options, const Reporter& reporter) {
  v1::GetConfigStatusResponse status;
  if (options.config_paths.empty()) {
    v1::GetConfigStatusRequest request;
    request.set_namespace_(options.name_space);
    ServerAccess server = options.server;
    if (server.address.empty()) server.address = kDefaultServer;
    JOBGLOT_ASSIGN_OR_RETURN(const Translator daemon, MakeRemoteTranslator(server));
    const absl::Status called = daemon.get_config_status(request, status);
    if (absl::IsUnavailable(called)) {
      reporter.Say(v1::SEVERITY_ERROR, called.message(),
                   "name a running jobglotd with --server, or files with --config");
      return ExitCode::kRefused;
    }
    JOBGLOT_RETURN_IF_ERROR(called);
  } else {
    const config::Configuration configuration =
        ConfigurationOf(support::ReadConfigFiles(support::ConfigPaths(options.config_paths)), {});
    status.set_config_revision(configuration.revision());
    const std::vector<v1::ConfigSource>& sources = configuration.statuses();
    // A file is in no namespace.
    if (options.name_space.empty()) status.mutable_sources()->Add(sources.begin(), sources.end());
  }
  if (options.json) {
    JOBGLOT_RETURN_IF_ERROR(PrintJson(status));
  } else {
    Print(StatusText(status));
  }
  return ExitCodeFor(status);
}

}  // namespace jobglot::cli
