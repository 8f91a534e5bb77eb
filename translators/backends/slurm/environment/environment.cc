#include "translators/backends/slurm/environment/environment.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "translators/backends/slurm/environment/prelude.h"
#include "translators/backends/slurm/environment/site_software.h"
#include "translators/backends/slurm/environment/survey.h"
#include "translators/backends/slurm/environment/variables.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/core/job_fields.h"
#include "translators/core/references.h"
#include "translators/core/shape.h"
#include "translators/shell/container_call.h"

namespace jobglot::slurm {
namespace {

bool HasBatchScript(const v1::Container& container) {
  return !container.script().empty() || !container.command().empty();
}

Needs NeedsOf(const v1::Job& job, const ScriptUses& uses) {
  const v1::Container& first = job.groups(0).containers(0);
  const auto names = [&](absl::string_view text) { return Mentions(first, text); };
  const Shape shape = ShapeOf(job.groups(0));
  Needs needs;
  needs.array = job.has_array();
  needs.gpus = AmountsOf(first, shape).milligpus.value_or(0) > 0;
  needs.several_groups = job.groups_size() > 1;
  needs.several_nodes = needs.several_groups || shape.replicas > 1;
  // With several tasks, some program must be meant to start them.
  needs.srun = uses.launcher || needs.several_nodes || shape.tasks > 1;
  needs.scontrol = needs.several_nodes || (uses.launcher && (names("scontrol") || !names("srun")));
  needs.modules = uses.modules;
  needs.variables = needs.srun || needs.scontrol || needs.modules || needs.array ||
                    names("SLURM") || names("CUDA_VISIBLE_DEVICES") || names("$USER") ||
                    names("${USER") || names("TMPDIR");
  return needs;
}

void AddVariables(const Variables& variables, v1::Container& container) {
  absl::flat_hash_set<std::string> own;
  for (const v1::EnvVar& variable : container.env()) own.insert(variable.name());
  for (const auto& [name, value] : variables) {
    if (own.contains(name)) continue;
    v1::EnvVar& variable = *container.add_env();
    variable.set_name(name);
    variable.set_value(container.expand_references() ? EscapeReferences(value) : value);
  }
}

// --export=ALL,A=1 sets variables. Whatever else it says stays, and is reported as not applied.
void CarryExports(v1::Job& job) {
  const auto native = job.mutable_native_configs()->find(std::string(kManager));
  if (native == job.mutable_native_configs()->end()) return;
  auto& options = *native->second.mutable_fields();
  const auto option = options.find("export");
  if (option == options.end()) return;
  Variables assigned;
  bool all_carried = true;
  for (const absl::string_view entry : absl::StrSplit(option->second.string_value(), ',')) {
    const size_t equals = entry.find('=');
    if (equals != absl::string_view::npos && equals > 0) {
      assigned.emplace_back(entry.substr(0, equals), entry.substr(equals + 1));
    } else {
      all_carried &= absl::EqualsIgnoreCase(entry, "ALL") || absl::EqualsIgnoreCase(entry, "NONE");
    }
  }
  AddVariables(assigned, *job.mutable_groups(0)->mutable_containers(0));
  if (all_carried) options.erase(option);
}

// On Slurm the other components only lend their nodes. Elsewhere each must run the script to do so.
void ShareScript(v1::Job& job) {
  const v1::Container& first = job.groups(0).containers(0);
  for (int i = 1; i < job.groups_size(); ++i) {
    v1::Container& other = *job.mutable_groups(i)->mutable_containers(0);
    if (HasBatchScript(other)) continue;
    other.set_script(first.script());
    *other.mutable_command() = first.command();
    *other.mutable_args() = first.args();
    other.mutable_env()->MergeFrom(first.env());
    other.set_working_directory(first.working_directory());
    if (job.groups(i).volumes().empty()) {
      *job.mutable_groups(i)->mutable_volumes() = job.groups(0).volumes();
      *other.mutable_mounts() = first.mounts();
    }
    if (other.image().empty()) other.set_image(first.image());
  }
}

// Each component gets a copy of the first one's script, variables and volumes.
bool CanShareScript(const v1::Job& job) {
  constexpr size_t kMaxCopiedBytes = size_t{8} << 20;
  return job.groups_size() == 1 ||
         (job.groups_size() - 1) * job.groups(0).ByteSizeLong() <= kMaxCopiedBytes;
}

void Wrap(v1::Container& container, std::string prelude) {
  if (!container.wrapper().empty()) {
    const std::vector<std::string> words = shell::CommandLineOf(container);
    container.mutable_command()->Assign(words.begin(), words.end());
    container.clear_script();
  }
  container.set_wrapper(std::move(prelude));
}

void Equip(v1::Job& job, const Needs& needs) {
  ShareScript(job);
  for (int i = 0; i < job.groups_size(); ++i) {
    v1::Container& container = *job.mutable_groups(i)->mutable_containers(0);
    AddVariables(VariablesOf(job, i), container);
    Wrap(container, PreludeFor(needs));
  }
}

void ReportEmulation(const Needs& needs, Report& report) {
  const std::string field = ContainerId().Field("script");
  std::vector<absl::string_view> provided = {"the SLURM_ variables"};
  if (needs.srun) provided.emplace_back("srun");
  if (needs.scontrol) provided.emplace_back("scontrol show hostnames");
  report.Add(Code::kEnvironmentEmulated, field,
             absl::StrCat("a prelude provides ", absl::StrJoin(provided, ", ")));
  if (!needs.several_nodes) return;
  report.Add(
      Code::kEnvironmentEmulated, field,
      "every replica runs the script: srun starts and waits for that replica's share of the "
      "tasks, hostname outside srun names the first replica, and one failed replica fails the job",
      "replicas share no files, and do not wait for each other between steps");
}

void ReportLayout(const v1::Job& job, Report& report) {
  for (int i = 0; i < job.groups_size(); ++i) {
    const v1::TaskGroup& group = job.groups(i);
    if (group.tasks() <= 1 || group.has_replicas() || group.has_tasks_per_replica()) continue;
    report.Add(Code::kAssumed, JoinPath(GroupField(i), "tasks"),
               absl::StrCat("Slurm may spread ", group.tasks(),
                            " tasks over any nodes; here they share one"),
               "if they do not fit one, state --nodes, or the node's size in a profile");
  }
}

// Takes the prelude's variables off the end of the list.
Variables TakeVariables(v1::Container& container) {
  auto& env = *container.mutable_env();
  Variables variables;
  while (!env.empty() && env.rbegin()->has_value() &&
         (absl::StartsWith(env.rbegin()->name(), "SLURM_") ||
          env.rbegin()->name() == "JOBGLOT_GROUP")) {
    const std::string& value = env.rbegin()->value();
    variables.emplace_back(env.rbegin()->name(),
                           container.expand_references() ? UnescapeReferences(value) : value);
    env.RemoveLast();
  }
  std::reverse(variables.begin(), variables.end());
  return variables;
}

// What decides how a container runs, as far as the prelude has a part in it.
std::vector<std::map<std::string, std::string>> SettingsOf(const v1::Job& job) {
  std::vector<std::map<std::string, std::string>> settings;
  for (const v1::TaskGroup& group : job.groups()) {
    const v1::Container& container = group.containers(0);
    auto& each = settings.emplace_back();
    each = {{"=wrapper", container.wrapper()}, {"=script", container.script()}};
    for (const v1::EnvVar& variable : container.env())
      each[variable.name()] = variable.SerializeAsString();
  }
  return settings;
}

// The job without the prelude. A variable that the fields do not explain stays, as the job's own.
v1::Job WithoutPrelude(v1::Job job) {
  std::vector<Variables> found;
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    found.push_back(TakeVariables(*group.mutable_containers(0)));
    group.mutable_containers(0)->clear_wrapper();
  }
  RestoreFields(found.front(), job);
  for (int i = job.groups_size() - 1; i >= 0; --i) {
    const Variables expected = VariablesOf(job, i);
    std::erase_if(found[i],
                  [&](const auto& each) { return absl::c_linear_search(expected, each); });
    v1::Container& container = *job.mutable_groups(i)->mutable_containers(0);
    if (i > 0 && container.script() == job.groups(0).containers(0).script()) {
      container.clear_script();
      container.clear_env();
    } else {
      AddVariables(found[i], container);
    }
  }
  return job;
}

}  // namespace

void MapBatchSoftware(v1::Job& job, const Profile& profile, Report& report) {
  if (job.written_for() != kManager || (profile.modules.empty() && profile.paths.empty())) return;
  MapSiteSoftware(job, profile, report);
}

void ReportStaleVariables(const v1::Job& job, Report& report) {
  const auto& env = job.groups(0).containers(0).env();
  if (env.empty()) return;
  const Variables expected = VariablesOf(job, 0);
  for (int i = 0; i < env.size(); ++i) {
    const auto same =
        absl::c_find_if(expected, [&](auto& each) { return each.first == env[i].name(); });
    if (same == expected.end() || same->second == env[i].value()) continue;
    if (same->first == "SLURM_JOB_NAME") continue;  // The target may have had to choose another.
    report.Add(Code::kSuspiciousValue, JoinPath(ContainerId().Field(), "env", i),
               absl::StrCat(same->first, " disagrees with what the job asks for"),
               "remove the variable from the neutral job, and it is set to match");
  }
}

void PackBatchEnvironment(v1::Job& job, const SurveyTarget& target, Report& report) {
  if (!HasBatchScript(job.groups(0).containers(0))) return;
  CarryExports(job);
  const Needs needs = NeedsOf(job, SurveyScript(job, target, report));
  if (!needs.variables) return;
  if (!CanShareScript(job)) {
    return report.Add(Code::kLimitExceeded, ContainerId().Field("script"),
                      "the copies of the script for the job's components would pass 8 MiB",
                      "use fewer components, or put the text in the image and run it from there");
  }
  ReportEmulation(needs, report);
  ReportLayout(job, report);
  ReportStaleVariables(job, report);
  Equip(job, needs);
}

bool UnpackBatchEnvironment(v1::Job& job) {
  if (!LooksLikePrelude(job.groups(0).containers(0).wrapper())) return false;
  v1::Job bare = WithoutPrelude(job);
  if (!CanShareScript(bare)) return false;
  v1::Job again = bare;
  Report unheard;
  Equip(again, NeedsOf(bare, SurveyScript(bare, {}, unheard)));
  // If the prelude was edited, it stays as the job's wrapper, and so does what the edit does.
  if (SettingsOf(again) != SettingsOf(job)) return false;
  job = std::move(bare);
  return true;
}

}  // namespace jobglot::slurm
