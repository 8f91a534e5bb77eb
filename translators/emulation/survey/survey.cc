#include "translators/emulation/survey/survey.h"

#include <array>
#include <iterator>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/core/job_fields.h"
#include "translators/core/shape.h"
#include "translators/emulation/survey/file_survey.h"
#include "translators/emulation/survey/job_script.h"
#include "translators/emulation/survey/sightings.h"
#include "translators/shell/wrappers.h"

namespace jobglot::emulation {
namespace {

constexpr auto kMpiLaunchers =
    std::to_array<absl::string_view>({"mpirun", "mpiexec", "orterun", "prterun"});
constexpr shell::WordList kContainerRuntimes = "singularity apptainer enroot podman docker shifter";
// The launchers of particular machines, which work only with their own manager.
constexpr shell::WordList kSiteLaunchers =
    "jsrun aprun lrun ibrun mpiexec_mpt omplace poe runjob mpirun.lsf pam mpirun_rsh";
constexpr shell::WordList kMailCommands = "mail mailx sendmail";

// Looks at all but files: software, commands, containers, GPUs and variables.
class Surveyor {
 public:
  Surveyor(const v1::Job& job, const SourceManager& manager, const SurveyTarget& target)
      : job_(job),
        manager_(manager),
        container_(job.groups(0).containers(0)),
        spans_nodes_(job.groups_size() > 1 || ShapeOf(job.groups(0)).replicas > 1),
        on_batch_nodes_(target.on_batch_nodes),
        script_(job, manager, target.site),
        files_(job, script_, target.in_image) {}

  ScriptUses Survey(Report& report) {
    for (const auto names : {manager_.launchers, absl::MakeConstSpan(kMpiLaunchers)}) {
      absl::c_copy_if(names, std::back_inserter(named_launchers_), [&](absl::string_view name) {
        return absl::StrContains(script_.text(), name);
      });
    }
    uses_.restart_count = NamesRestart(script_.text());
    const shell::ScanResult scan = script_.Scan([&](const shell::Command& command) {
      VisitNames(command);
      VisitSoftware(command);
      VisitCommand(command);
      VisitGpus(command);
      files_.Visit(command);
    });
    if (!script_.is_shell() || scan.stopped_at) NoteNamesInLines(script_.text());
    uses_.modules |= scan.stopped_at.has_value();
    for (const v1::File& file : job_.files()) NoteNamesInLines(file.content());
    for (const std::string& argument : container_.args()) NoteNames(argument);
    for (const v1::EnvVar& variable : container_.env()) NoteNames(variable.value());
    if (!on_batch_nodes_) {
      files_.Tell(scan, report);
      TellUnscanned(scan, report);
    }
    TellSoftware(report);
    TellVariables(scan, report);
    TellGpus(report);
    return uses_;
  }

 private:
  bool NamesLauncher(absl::string_view text) const {
    const auto names = [&](absl::string_view name) { return absl::StrContains(text, name); };
    return absl::c_any_of(manager_.launchers, names) || absl::c_any_of(kMpiLaunchers, names);
  }

  bool NamesRestart(absl::string_view text) const {
    return absl::c_any_of(absl::StrSplit(manager_.restart_words, ' ', absl::SkipEmpty()),
                          [&](absl::string_view word) { return absl::StrContains(text, word); });
  }

  // Notes the launchers and restarts that the text names, in any language.
  void NoteNames(absl::string_view text) {
    uses_.launcher = uses_.launcher || NamesLauncher(text);
    uses_.restart_count = uses_.restart_count || NamesRestart(text);
  }

  // For text that is not scanned, where a line that starts with "#" is most likely a comment.
  void NoteNamesInLines(absl::string_view text) {
    for (const absl::string_view line : absl::StrSplit(text, '\n')) {
      if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(line), "#")) continue;
      NoteNames(line);
      for (const absl::string_view end : {".sh\"", ".sh'", ".sh "})
        uses_.launcher = uses_.launcher || absl::StrContains(line, end);
    }
  }

  void VisitNames(const shell::Command& command) {
    const shell::Word* unseen = command.unseen_script;
    uses_.launcher |= unseen != nullptr && !shell::IsActivationScript(unseen->value);
    uses_.modules |= command.name == "module" || command.name == "ml";
    // A program of the submit folder may be a script too, whatever its name.
    if (!command.words.empty() && absl::StrContains(command.words[0].value, '/')) {
      const std::string path = command.folders.Resolve(command.words[0].value);
      uses_.launcher |= files_.IsInSubmitFolder(path) && !script_.files().contains(path);
    }
    // Another program may be given a script to run, as find is.
    for (const shell::Word& word : command.arguments()) {
      uses_.launcher |= absl::EndsWith(word.value, ".sh") && unseen == nullptr &&
                        !shell::IsAmong(command.name, "echo chmod cp mv rm ls cat") &&
                        !script_.files().contains(command.folders.Resolve(word.value));
    }
    for (size_t i = 0; i < named_launchers_.size() && !uses_.launcher; ++i) {
      const auto names_it = [&](const shell::Word& word) {
        return absl::StrContains(word.value, named_launchers_[i]);
      };
      uses_.launcher = absl::c_any_of(command.words, names_it) ||
                       absl::c_any_of(command.assignments, names_it) ||
                       (command.document != nullptr && names_it(*command.document));
    }
  }

  void VisitSoftware(const shell::Command& command) {
    if (software_.full()) return;
    if (!HasSpelling(container_, manager_.modules_in_image)) {
      for (const shell::Word* module : ModulesLoadedBy(command))
        software_.Add(shell::TextForMessage(*module, module->value), command.line);
    }
    if (manager_.had_image || command.in_container || on_batch_nodes_) return;
    if (shell::IsAmong(command.name, shell::kEnvironmentManagers))
      software_.Add(command.name, command.line);
    if (command.unseen_script == nullptr || !shell::IsAmong(command.name, "source .")) return;
    const shell::Word& file = *command.unseen_script;
    const std::string path = command.folders.Resolve(file.value);
    // A bare "activate" is Conda's, which the shell finds on PATH.
    const bool is_missing = file.value == "activate" ||
                            (!files_.IsPresent(path) &&
                             (shell::IsActivationScript(path) || !files_.IsInSubmitFolder(path)));
    if (is_missing) software_.Add(shell::TextForMessage(file, file.value), command.line);
  }

  void VisitCommand(const shell::Command& command) {
    const absl::string_view name = command.name;
    if (shell::IsAmong(name, kSiteLaunchers)) site_launchers_.Add(name, command.line);
    if (shell::IsAmong(name, manager_.cluster_commands)) cluster_commands_.Add(name, command.line);
    if (!on_batch_nodes_ && shell::IsAmong(name, kContainerRuntimes))
      runtimes_.Add(name, command.line);
    if (!on_batch_nodes_ && (shell::IsAmong(name, kMailCommands) ||
                             (spans_nodes_ && shell::IsAmong(name, "ssh rsh pdsh clush"))))
      cluster_commands_.Add(name, command.line);
    if (manager_.visit) manager_.visit(command, cluster_commands_);
  }

  void VisitGpus(const shell::Command& command) {
    if (!gpu_signs_.empty()) return;
    if (shell::IsAmong(command.name, "nvidia-smi rocm-smi"))
      gpu_signs_.Add(command.name, command.line);
    for (const shell::Word& word : command.arguments()) {
      if (word.value == "--nv" || word.value == "nccl") gpu_signs_.Add("", command.line);
    }
    for (const shell::Word& assignment : command.assignments) {
      absl::string_view text = assignment.value;
      const absl::string_view name = text.substr(0, shell::NameSize(text));
      const bool picks_gpus =
          absl::ConsumePrefix(&text, "CUDA_VISIBLE_DEVICES=") && !text.empty() && text != "-1";
      if (picks_gpus || absl::StartsWith(name, "NCCL_")) gpu_signs_.Add(name, command.line);
    }
  }

  void TellUnscanned(const shell::ScanResult& scan, Report& report) const {
    constexpr absl::string_view kCheckByHand =
        "make sure that its inputs are there and that its results go to a folder that lasts; "
        "--submit-dir DIR --volume CLAIM:PATH keeps the submit folder on a claim";
    if (!script_.is_shell()) {
      report.AddAtLine(Code::kNotScanned, script_.field(), 1,
                       absl::StrCat("a script for ", Quoted(shell::LanguageOf(script_.text())),
                                    " is not searched for the files and programs that it uses"),
                       std::string(kCheckByHand));
    } else if (scan.stopped_at) {
      report.AddAtLine(Code::kNotScanned, script_.field(), *scan.stopped_at,
                       "the script nests or expands too much, so it is searched for the files and "
                       "programs that it uses only up to here",
                       std::string(kCheckByHand));
    }
  }

  void TellSoftware(Report& report) const {
    if (software_.empty() && site_launchers_.empty() && runtimes_.empty() &&
        cluster_commands_.empty())
      return;
    const std::string& field = script_.field();
    software_.Tell(
        Code::kHostDependency, field,
        absl::StrCat("the ", manager_.title, " cluster's modules and environments do not travel"),
        on_batch_nodes_ ? "make sure that the target's nodes have them"
                        : "use an image that has this software; a profile can map modules to one",
        report);
    site_launchers_.Tell(
        Code::kHostDependency, field, "these launchers belong to their site, and do not travel",
        absl::StrCat("start the tasks with mpirun or ", manager_.launchers.front()), report);
    runtimes_.Tell(Code::kHostDependency, field,
                   "a container runtime is unlikely to work inside the job's container",
                   "give its image with --image, and call the program directly", report);
    cluster_commands_.Tell(
        Code::kHostDependency, field,
        absl::StrCat("these commands need the ", manager_.title, " cluster"),
        absl::StrCat("start programs on the job's nodes with a plain ", manager_.launchers.front(),
                     ", and leave what concerns other jobs to whatever submits them"),
        report);
  }

  void TellVariables(const shell::ScanResult& scan, Report& report) const {
    if (scan.unset_variables.empty()) return;
    Sightings unset;
    for (const auto& [name, line] : scan.unset_variables) {
      const auto is_prefix = [&, &name = name](absl::string_view start) {
        return absl::StartsWith(name, start);
      };
      if (on_batch_nodes_ &&
          absl::c_none_of(absl::StrSplit(manager_.variable_prefixes, ' '), is_prefix))
        continue;
      // A name in lower case is taken to be the script's own.
      if (absl::c_any_of(name, absl::ascii_isupper) || absl::ascii_isdigit(name.front()))
        unset.Add(absl::StrCat("$", name), line);
    }
    unset.Tell(Code::kHostDependency, script_.field(),
               on_batch_nodes_
                   ? absl::StrCat("these variables of ", manager_.title, " are not provided")
                   : "nothing sets these, as the submitter's environment does not travel",
               absl::StrCat("set them in the ", on_batch_nodes_ ? "script" : "image",
                            ", or add the submit line: -- ", manager_.submit_command, " ",
                            manager_.export_option, "NAME=VALUE FILE ARGUMENT..."),
               report);
  }

  void TellGpus(Report& report) const {
    if (gpu_signs_.empty()) return;
    // A request for a whole node of unknown size gets a warning of its own, which says the same.
    const bool may_have_gpus = absl::c_any_of(job_.groups(), [](const v1::TaskGroup& group) {
      return group.placement().exclusive() || AmountsOf(group).milligpus.value_or(0) > 0 ||
             group.containers(0).resources().whole_node_memory();
    });
    if (may_have_gpus) return;
    gpu_signs_.Tell(Code::kHostDependency, script_.field(),
                    "the job asks for no GPUs and gets none, but the script seems to use them",
                    absl::StrCat("ask for them with ", manager_.gpu_option), report);
  }

  const v1::Job& job_;
  const SourceManager& manager_;
  const v1::Container& container_;
  bool spans_nodes_;
  bool on_batch_nodes_;
  JobScript script_;
  FileSurvey files_;
  // Those that the script's text names, if only in a comment.
  std::vector<absl::string_view> named_launchers_;
  ScriptUses uses_;
  Sightings software_;
  Sightings runtimes_;
  Sightings cluster_commands_;
  Sightings site_launchers_;
  Sightings gpu_signs_;
};

}  // namespace

ScriptUses SurveyScript(const v1::Job& job, const SourceManager& manager,
                        const SurveyTarget& target, Report& report) {
  return Surveyor(job, manager, target).Survey(report);
}

}  // namespace jobglot::emulation
