#include "translators/backends/slurm/environment/survey.h"

#include <array>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/environment/file_survey.h"
#include "translators/backends/slurm/environment/job_script.h"
#include "translators/backends/slurm/environment/sightings.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/core/job_fields.h"
#include "translators/core/shape.h"
#include "translators/shell/wrappers.h"

namespace jobglot::slurm {
namespace {

constexpr auto kLauncherNames = std::to_array<absl::string_view>(
    {"srun", "scontrol", "scancel", "squeue", "sbcast", "mpirun", "mpiexec", "orterun", "prterun"});

constexpr absl::string_view kEnvironmentManagers = "conda mamba micromamba spack workon";
constexpr absl::string_view kContainerRuntimes =
    "singularity apptainer enroot podman docker shifter";
constexpr absl::string_view kClusterCommands =
    "sbatch salloc sbcast sacct sacctmgr sstat sgather sattach seff sshare sprio mail mailx "
    "sendmail";

// The directive --requeue is not in the script's text any more.
bool NamesRestart(absl::string_view text) {
  return absl::StrContains(text, "SLURM_RESTART_COUNT") || absl::StrContains(text, "requeue");
}

// Adds what the text names, in any language.
void NoteNames(absl::string_view text, ScriptUses& uses) {
  const auto names = [&](absl::string_view name) { return absl::StrContains(text, name); };
  uses.launcher = uses.launcher || absl::c_any_of(kLauncherNames, names);
  uses.restart_count = uses.restart_count || NamesRestart(text);
}

// For text that is not scanned, where a line that starts with "#" is most likely a comment.
void NoteNamesInLines(absl::string_view text, ScriptUses& uses) {
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    if (absl::StartsWith(absl::StripLeadingAsciiWhitespace(line), "#")) continue;
    NoteNames(line, uses);
    for (const absl::string_view end : {".sh\"", ".sh'", ".sh "})
      uses.launcher = uses.launcher || absl::StrContains(line, end);
  }
}

bool NamesWholeArray(const shell::Word& word) {
  return absl::StrContains(word.source, "SLURM_ARRAY_JOB_ID") &&
         !absl::StrContains(word.source, "SLURM_ARRAY_TASK_ID");
}

// An image as Pyxis names it, in the usual form.
std::string PlainImageName(absl::string_view image) {
  return absl::StrReplaceAll(absl::StripPrefix(image, "docker://"), {{"#", "/"}});
}

// Looks at all but files: software, commands, containers, GPUs and variables.
class Surveyor {
 public:
  Surveyor(const v1::Job& job, const SurveyTarget& target)
      : job_(job),
        container_(job.groups(0).containers(0)),
        image_(container_.image().empty() ? target.image : container_.image()),
        had_image_(HasSpelling(container_, spelling::kContainerImage)),
        spans_nodes_(job.groups_size() > 1 || ShapeOf(job.groups(0)).replicas > 1),
        script_(job, target.site),
        files_(job, script_, target.in_image) {}

  ScriptUses Survey(Report& report) {
    names_launcher_ = absl::c_any_of(kLauncherNames, [&](absl::string_view name) {
      return absl::StrContains(script_.text(), name);
    });
    uses_.restart_count = NamesRestart(script_.text());
    const shell::ScanResult scan = script_.Scan([&](const shell::Command& command) {
      VisitNames(command);
      VisitSoftware(command);
      VisitCommand(command);
      VisitGpus(command);
      files_.Visit(command);
    });
    if (!script_.is_shell() || scan.stopped_at) NoteNamesInLines(script_.text(), uses_);
    uses_.modules |= scan.stopped_at.has_value();
    for (const v1::File& file : job_.files()) NoteNamesInLines(file.content(), uses_);
    for (const std::string& argument : container_.args()) NoteNames(argument, uses_);
    for (const v1::EnvVar& variable : container_.env()) NoteNames(variable.value(), uses_);
    files_.Tell(scan, report);
    TellUnscanned(scan, report);
    TellSoftware(report);
    TellVariables(scan, report);
    TellGpus(report);
    return uses_;
  }

 private:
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
    if (uses_.launcher || !names_launcher_) return;
    for (const auto words : {command.words, command.assignments}) {
      for (const shell::Word& word : words) NoteNames(word.value, uses_);
    }
    if (command.document != nullptr) NoteNames(command.document->value, uses_);
  }

  void VisitSoftware(const shell::Command& command) {
    if (software_.full()) return;
    if (!HasSpelling(container_, spelling::kModulesInImage)) {
      for (const shell::Word* module : ModulesLoadedBy(command))
        software_.Add(shell::Shown(*module, module->value), command.line);
    }
    if (had_image_ || command.in_container) return;
    if (shell::IsAmong(command.name, kEnvironmentManagers))
      software_.Add(command.name, command.line);
    if (command.unseen_script == nullptr || !shell::IsAmong(command.name, "source .")) return;
    const shell::Word& file = *command.unseen_script;
    const std::string path = command.folders.Resolve(file.value);
    // A bare "activate" is Conda's, which the shell finds on PATH.
    const bool is_missing = file.value == "activate" ||
                            (!files_.IsPresent(path) &&
                             (shell::IsActivationScript(path) || !files_.IsInSubmitFolder(path)));
    if (is_missing) software_.Add(shell::Shown(file, file.value), command.line);
  }

  void VisitCommand(const shell::Command& command) {
    const absl::string_view name = command.name;
    if (shell::IsAmong(name, kContainerRuntimes)) runtimes_.Add(name, command.line);
    if (shell::IsAmong(name, kClusterCommands)) cluster_commands_.Add(name, command.line);
    // The runtime's squeue and sinfo know only of the job itself.
    const bool asks_cluster =
        name == "sinfo"
            ? command.words.size() > 1
            : name == "squeue" && absl::c_none_of(command.words, [](const shell::Word& word) {
                return absl::StartsWith(word.value, "-j") || absl::StartsWith(word.value, "--job");
              });
    if (asks_cluster) {
      cluster_commands_.Add(name == "squeue" ? "squeue without -j" : name, command.line);
    }
    if (spans_nodes_ && shell::IsAmong(name, "ssh rsh pdsh clush"))
      cluster_commands_.Add(name, command.line);
    if (name == "scancel" && absl::c_any_of(command.words, NamesWholeArray))
      array_stops_.Add("", command.line);
    if (name != "srun" && name != "scontrol") return;
    const shell::Word& program = command.words.front();
    if (absl::StartsWith(program.value, "/"))
      cluster_commands_.Add(shell::Shown(program, program.value), command.line);
    if (name == "scontrol") {
      const absl::string_view verb = command.words.size() > 1 ? command.words[1].value : name;
      if (shell::IsAmong(verb, "update hold release write suspend notify"))
        cluster_commands_.Add(absl::StrCat(name, " ", verb), command.line);
      return;
    }
    const absl::string_view image = shell::OptionValue(command.words, "--container-image");
    if (!image.empty() && PlainImageName(image) != image_) step_images_.Add("", command.line);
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
    const std::string& field = script_.field();
    software_.Tell(Code::kHostDependency, field,
                   "the Slurm cluster's modules and environments do not travel",
                   "use an image that has this software; a profile can map modules to one", report);
    runtimes_.Tell(Code::kHostDependency, field,
                   "a container runtime is unlikely to work inside the job's container",
                   "give its image with --image, and call the program directly", report);
    cluster_commands_.Tell(
        Code::kHostDependency, field, "these commands need the Slurm cluster",
        "start programs on the job's nodes with a plain srun, and leave what concerns other jobs "
        "to whatever submits them",
        report);
    if (job_.has_array()) {
      array_stops_.Tell({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field,
                        "an element cannot cancel the array's other elements, so they would run on",
                        "have each element look for a file that says to stop", report);
    }
    // With an image of the user's choice, the steps most likely have their software.
    step_images_.Tell(
        {Code::kBehaviorDiffers, image_.empty() ? v1::IMPACT_RESULT : v1::IMPACT_PREREQUISITE},
        field, "srun's --container-image is not applied, so its tasks run where the script does",
        image_.empty() ? "push that image to a registry, and give it with --image"
                       : "make sure that the job's image is that image",
        report);
  }

  void TellVariables(const shell::ScanResult& scan, Report& report) const {
    Sightings unset;
    for (const auto& [name, line] : scan.unset_variables) {
      // A name in lower case is taken to be the script's own.
      if (absl::c_any_of(name, absl::ascii_isupper) || absl::ascii_isdigit(name.front()))
        unset.Add(absl::StrCat("$", name), line);
    }
    unset.Tell(Code::kHostDependency, script_.field(),
               "nothing sets these, as the submitter's environment does not travel",
               "set them in the image, or add the submit line: "
               "-- sbatch --export=ALL,NAME=VALUE FILE ARGUMENT...",
               report);
  }

  void TellGpus(Report& report) const {
    // A request for a whole node of unknown size gets a warning of its own, which says the same.
    const bool may_have_gpus = absl::c_any_of(job_.groups(), [](const v1::TaskGroup& group) {
      return group.placement().exclusive() || AmountsOf(group).milligpus.value_or(0) > 0 ||
             group.containers(0).resources().whole_node_memory();
    });
    if (may_have_gpus) return;
    gpu_signs_.Tell(Code::kHostDependency, script_.field(),
                    "the job asks for no GPUs and gets none, but the script seems to use them",
                    "ask for them with --gpus-per-node", report);
  }

  const v1::Job& job_;
  const v1::Container& container_;
  // The image that the job or the request names.
  absl::string_view image_;
  // The whole script ran in an image on Slurm too.
  bool had_image_;
  bool spans_nodes_;
  JobScript script_;
  FileSurvey files_;
  // If only in a comment. Otherwise there is no need to search the words.
  bool names_launcher_ = false;
  ScriptUses uses_;
  Sightings software_;
  Sightings runtimes_;
  Sightings cluster_commands_;
  Sightings array_stops_;
  Sightings step_images_;
  Sightings gpu_signs_;
};

}  // namespace

ScriptUses SurveyScript(const v1::Job& job, const SurveyTarget& target, Report& report) {
  return Surveyor(job, target).Survey(report);
}

}  // namespace jobglot::slurm
