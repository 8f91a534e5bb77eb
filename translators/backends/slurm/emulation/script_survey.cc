#include "translators/backends/slurm/emulation/script_survey.h"

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/emulation/carried_options.h"
#include "translators/backends/slurm/emulation/variables.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/emulation/survey/job_script.h"
#include "translators/emulation/survey/sightings.h"
#include "translators/emulation/survey/site_software.h"
#include "translators/emulation/survey/source_manager.h"
#include "translators/emulation/survey/survey.h"
#include "translators/shell/scanner.h"
#include "translators/shell/words.h"
#include "translators/shell/wrappers.h"

namespace jobglot::batch::slurm {
namespace {

using emulation::Sightings;

constexpr auto kLaunchers =
    std::to_array<absl::string_view>({"srun", "scontrol", "scancel", "squeue", "sbcast"});
constexpr const char* kMountsOption = "container-mounts";

// The runtime's commands know only of the job itself, and are not at Slurm's paths.
void NoteClusterCommand(const shell::Command& command, Sightings& seen) {
  const auto names_job = [](const shell::Word& word) {
    return absl::StartsWith(word.value, "-j") || absl::StartsWith(word.value, "--job");
  };
  const absl::string_view name = command.name;
  if (name == "sinfo" && command.words.size() > 1) seen.Add(name, command.line);
  if (name == "squeue" && absl::c_none_of(command.words, names_job))
    seen.Add("squeue without -j", command.line);
  if (name != "srun" && name != "scontrol") return;
  if (const shell::Word& program = command.words.front(); absl::StartsWith(program.value, "/"))
    seen.Add(shell::TextForMessage(program, program.value), command.line);
  if (name == "scontrol" && command.words.size() > 1 &&
      shell::IsAmong(command.words[1].value, "update hold release write suspend notify"))
    seen.Add(absl::StrCat(name, " ", command.words[1].value), command.line);
}

emulation::SourceManager SlurmFor(const v1::Job& job) {
  const std::string input = NativeText(job, "input").value_or("");
  const auto sets_variable = [&job](absl::string_view name) {
    // On Slurm a site's defaults give these two, where the job does not.
    if (name == "SLURM_JOB_ACCOUNT") return !job.account().empty();
    if (name == "SLURM_JOB_QOS") return NativeText(job, "qos").has_value();
    return absl::StartsWith(name, "SLURM") && !IsUnprovidedVariable(name);
  };
  return {.title = "Slurm",
          .launchers = kLaunchers,
          .cluster_commands =
              "sbatch salloc sbcast sacct sacctmgr sstat sgather sattach seff sshare sprio",
          .variable_prefixes = "SLURM",
          .restart_words = "SLURM_RESTART_COUNT requeue",
          .submit_command = "sbatch",
          .export_option = "--export=ALL,",
          .gpu_option = "--gpus-per-node",
          .submit_folder_variable = "SLURM_SUBMIT_DIR",
          .sets_variable = sets_variable,
          .input_file = absl::StrContains(input, '%') ? "" : input,
          .had_image = HasSpelling(job.groups(0).containers(0), spelling::kContainerImage),
          .modules_in_image = spelling::kModulesInImage};
}

bool NamesWholeArray(const shell::Word& word) {
  return absl::StrContains(word.source, "SLURM_ARRAY_JOB_ID") &&
         !absl::StrContains(word.source, "SLURM_ARRAY_TASK_ID");
}

// Whether the command is an srun whose tasks run in another image than `image`.
bool StartsOtherImage(const shell::Command& command, absl::string_view image) {
  if (command.name != "srun") return false;
  const absl::string_view own = shell::OptionValue(command.words, "--container-image");
  // Pyxis writes "#" between the registry and the name.
  return !own.empty() &&
         absl::StrReplaceAll(absl::StripPrefix(own, "docker://"), {{"#", "/"}}) != image;
}

// Takes one SOURCE[:TARGET[:FLAGS]] of Pyxis's. Returns whether the target then shows the source.
bool CarryMount(absl::string_view entry, const shell::Folders& folders, const Profile& profile,
                v1::Container& container) {
  constexpr int kMostMounts = 64;
  const std::vector<absl::string_view> parts = absl::StrSplit(entry, absl::MaxSplits(':', 2));
  const std::string source = folders.Resolve(parts[0]);
  const std::string target = parts.size() > 1 ? PlainPath(parts[1]) : source;
  const auto* claim = FindPathClaim(&profile, source);
  if (claim == nullptr || parts[0].empty() || !absl::StartsWith(target, "/") ||
      absl::StrContains(source + target, shell::kUnknownMark))
    return false;
  const auto mount_at = [&](const std::string& path) {
    return absl::c_find_if(container.mounts(), [&](auto& mount) { return mount.path() == path; });
  };
  if (container.mounts_size() >= kMostMounts) return false;
  const auto whole = mount_at(claim->first);
  if (whole == container.mounts().end()) return false;
  if (source == target) return true;
  // The script itself uses what a claim holds at that path.
  if (mount_at(target) != container.mounts().end() || FindPathClaim(&profile, target) != nullptr)
    return false;
  v1::Mount mount = *whole;
  mount.set_path(target);
  if (source != claim->first) mount.set_sub_path(source.substr(claim->first.size() + 1));
  mount.set_read_only(parts.size() > 2 && absl::StartsWith(parts[2], "ro"));
  *container.add_mounts() = std::move(mount);
  return true;
}

}  // namespace

emulation::ScriptUses SurveyScript(const v1::Job& job, const emulation::SurveyTarget& target,
                                   const Context& context, Report& report) {
  const v1::Container& container = job.groups(0).containers(0);
  const absl::string_view image = container.image().empty() ? context.image : container.image();
  Sightings array_stops;
  Sightings step_images;
  emulation::SourceManager slurm = SlurmFor(job);
  slurm.visit = [&](const shell::Command& command, Sightings& cluster_commands) {
    NoteClusterCommand(command, cluster_commands);
    if (job.has_array() && command.name == "scancel" &&
        absl::c_any_of(command.words, NamesWholeArray))
      array_stops.Add("", command.line);
    if (StartsOtherImage(command, image)) step_images.Add("", command.line);
  };
  const emulation::ScriptUses uses = emulation::SurveyScript(job, slurm, target, report);
  const std::string field = ContainerId().Field(container.script().empty() ? "command" : "script");
  array_stops.Tell({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field,
                   "an element cannot cancel the array's other elements, so they would run on",
                   "have each element look for a file that says to stop", report);
  // With an image of the user's choice, the steps most likely have their software.
  step_images.Tell(
      {Code::kBehaviorDiffers, image.empty() ? v1::IMPACT_RESULT : v1::IMPACT_PREREQUISITE}, field,
      "srun's --container-image is not applied, so its tasks run where the script does",
      image.empty() ? "push that image to a registry, and give it with --image"
                    : "make sure that the job's image is that image",
      report);
  return uses;
}

void MapBatchSoftware(v1::Job& job, const Profile& profile, Report& report) {
  if (job.written_for() != kManager || (profile.modules.empty() && profile.paths.empty())) return;
  std::vector<emulation::OptionText> options;
  for (const char* name : {"export", "input", kMountsOption})
    options.push_back({JoinPath("native_configs.slurm", name), NativeText(job, name).value_or("")});
  emulation::MapSiteSoftware(job, SlurmFor(job), options, profile, report);
}

void CarryContainerMounts(v1::Job& job, const Profile& profile, Report& report) {
  v1::Container& container = *job.mutable_groups(0)->mutable_containers(0);
  const std::string of_job = NativeText(job, kMountsOption).value_or("");
  const bool steps_have_mounts = absl::StrContains(container.script(), kMountsOption);
  if (profile.paths.empty() || (of_job.empty() && !steps_have_mounts)) return;
  const emulation::SourceManager slurm = SlurmFor(job);
  const emulation::JobScript script(job, slurm, nullptr);
  const auto carry = [&](absl::string_view list, const shell::Folders& folders,
                         absl::string_view field, int line) {
    const int before = container.mounts_size();
    bool all = true;
    for (const absl::string_view entry : absl::StrSplit(list, ','))
      all &= CarryMount(entry, folders, profile, container);
    if (container.mounts_size() > before) {
      report.AddAtLine(Code::kConverted, field, line,
                       "the claims' folders are also mounted where --container-mounts puts them");
    }
    return all;
  };
  if (!of_job.empty() && carry(of_job, {script.start_folder(), script.start_folder()},
                               JoinPath("native_configs.slurm", kMountsOption), 0)) {
    (*job.mutable_native_configs())[std::string(kManager)].mutable_fields()->erase(kMountsOption);
  }
  if (!steps_have_mounts) return;
  script.Scan([&](const shell::Command& command) {
    const absl::string_view list = shell::OptionValue(command.words, "--container-mounts");
    if (command.name == "srun" && !list.empty())
      carry(list, command.folders, script.field(), command.line);
  });
}

}  // namespace jobglot::batch::slurm
