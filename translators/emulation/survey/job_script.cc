#include "translators/emulation/survey/job_script.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/shell/quoting.h"

namespace jobglot::emulation {
namespace {

// Variables that a shell, an image or any batch manager sets.
constexpr shell::WordList kAmbientVariables =
    "PATH PYTHONPATH MANPATH OLDPWD HOSTNAME HOST HOSTTYPE OSTYPE USER LOGNAME LANG TERM RANDOM "
    "SRANDOM SECONDS EPOCHSECONDS EPOCHREALTIME LINENO IFS UID EUID PPID PIPESTATUS OPTARG OPTIND "
    "REPLY SHELL SHLVL FUNCNAME CUDA_VISIBLE_DEVICES ENVIRONMENT";

bool IsAmbient(absl::string_view name) {
  for (const absl::string_view prefix : {"BASH", "JOBGLOT_", "LD_", "OMPI_", "PMI"}) {
    if (absl::StartsWith(name, prefix)) return true;
  }
  return shell::IsAmong(name, kAmbientVariables);
}

}  // namespace

JobScript::JobScript(const v1::Job& job, const SourceManager& manager, const Settings* site)
    : manager_(manager),
      site_(site),
      has_variable_sets_(!job.groups(0).containers(0).env_from().empty()) {
  const v1::Container& container = job.groups(0).containers(0);
  for (const v1::EnvVar& variable : container.env()) variables_[variable.name()] = &variable;
  if (container.script().empty()) {
    command_ = absl::StrCat(shell::QuoteWords(container.command()), " ",
                            shell::QuoteWords(container.args()));
    field_ = ContainerId().Field("command");
    script_.text = command_;
  } else {
    const std::optional<shell::Syntax> syntax = shell::SyntaxOf(container.script());
    is_shell_ = syntax.has_value();
    field_ = ContainerId().Field("script");
    script_.text = container.script();
    script_.syntax = syntax.value_or(shell::Syntax::kPosix);
    script_.arguments.assign(container.args().begin(), container.args().end());
  }
  const std::string unstated = shell::UnknownPart(kUnstatedFolder);
  submit_folder_ = shell::Folders{unstated, unstated}.Resolve(job.submit_directory());
  const shell::Folders from_submit = {submit_folder_, submit_folder_};
  script_.folder = from_submit.Resolve(container.working_directory());
  if (manager.starts_at_home) script_.folder = from_submit.Resolve(*ValueOf("HOME"));
  for (const v1::File& file : job.files())
    script_.files[from_submit.Resolve(file.path())] = file.content();
  script_.environment = [this](absl::string_view name) { return ValueOf(name); };
}

shell::ScanResult JobScript::Scan(absl::FunctionRef<void(const shell::Command&)> visit) const {
  if (is_shell_) return shell::Scan(script_, visit);
  shell::Script only_files = script_;
  only_files.text = "";
  return shell::Scan(only_files, visit);
}

std::optional<std::string> JobScript::ValueOf(absl::string_view name) const {
  const auto some_value = [] { return shell::UnknownPart("0"); };
  if (const auto own = variables_.find(name); own != variables_.end())
    return own->second->has_value() ? own->second->value() : some_value();
  if (site_ != nullptr && site_->SetsVariable(name)) return some_value();
  if (name == manager_.submit_folder_variable) return submit_folder_;
  if (name == "HOME" || name == "home") return shell::UnknownPart("HOME");
  if (name == "TMPDIR") return "/tmp";
  // A batch manager runs a copy of the script, in a folder of the node's.
  if (name == "0" || name == "BASH_SOURCE") return "/tmp/batch_script";
  // None of these holds the folder that a path starts from.
  if (IsAmbient(name) || manager_.sets_variable(name)) return absl::StrCat("some", some_value());
  return has_variable_sets_ ? std::optional(some_value()) : std::nullopt;
}

std::vector<const shell::Word*> ModulesLoadedBy(const shell::Command& command) {
  std::vector<const shell::Word*> modules;
  if (command.name != "module" && command.name != "ml") return modules;
  bool loading = command.name == "ml";
  for (const shell::Word& word : command.arguments()) {
    if (shell::IsAmong(word.value, "purge list avail av use reset restore unload spider show"))
      break;
    if (word.value == "load" || word.value == "add") {
      loading = true;
    } else if (loading && !word.value.empty() && word.value.front() != '-') {
      modules.push_back(&word);
    }
  }
  return modules;
}

}  // namespace jobglot::emulation
