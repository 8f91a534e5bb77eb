#include "translators/backends/slurm/fit_to_site.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/backends/slurm/native.h"
#include "translators/backends/slurm/site_gres.h"
#include "translators/backends/slurm/site_settings.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/options.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_values.h"
#include "translators/batch/header/values.h"
#include "translators/batch/job_rules.h"
#include "translators/batch/site/gpu_models.h"
#include "translators/core/codes.h"
#include "translators/core/image_rules.h"
#include "translators/core/job_fields.h"
#include "translators/core/profile.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"

namespace jobglot::batch::slurm {
namespace {

// Returns whether the job has the option, and if `remove` is set takes it out.
bool MatchOption(v1::Job& job, const Directive& option, bool remove) {
  if (option.name == "requeue") return HasSpelling(job, spelling::kRequeue);
  if (option.name == "partition" || option.name == "account") {
    std::string& own = option.name == "partition" ? *job.mutable_queue() : *job.mutable_account();
    const bool matches = own == option.value;
    if (remove) own.clear();
    return matches;
  }
  const auto native = job.mutable_native_configs()->find(std::string(kManager));
  if (native == job.mutable_native_configs()->end()) return false;
  auto& entries = *native->second.mutable_fields();
  const auto entry = entries.find(option.name);
  if (entry == entries.end() || OptionTextOf(entry->second) != option.value) return false;
  if (remove) entries.erase(entry);
  if (entries.empty()) job.mutable_native_configs()->erase(native);
  return true;
}

void RecognizeInterruptible(v1::Job& job, const Profile& profile, Report& report) {
  const std::vector<Directive>& options = SettingsOf(&profile).interruptible;
  // Many jobs that must not be interrupted say --requeue too.
  if (absl::c_all_of(options, [](const Directive& each) { return each.name == "requeue"; }) ||
      !absl::c_all_of(options,
                      [&](const Directive& each) { return MatchOption(job, each, false); })) {
    return;
  }
  for (const Directive& option : options) MatchOption(job, option, true);
  job.set_interruptible(true);
  report.Add(Code::kConverted, "interruptible",
             absl::StrCat("the job's options mean that it is interruptible", ByProfile(profile)));
}

// The reverse of ChooseByFeatures. `owner` is the job or the group, whichever has the option.
template <typename Owner>
void RecognizeChoice(Owner& owner, v1::Container& container, int index, const Profile& profile,
                     Report& report) {
  const auto* native = NativeConfigOf(owner, kManager);
  if (native == nullptr || !native->fields().contains("constraint") ||
      !container.resources().gpu_models().empty()) {
    return;
  }
  std::vector<std::string> models;
  for (const absl::string_view feature :
       absl::StrSplit(native->fields().at("constraint").string_value(), '|')) {
    const auto names = absl::c_find_if(
        profile.gpu_models, [&](const GpuModelNames& each) { return each.feature == feature; });
    if (feature.empty() || names == profile.gpu_models.end()) return;
    models.push_back(names->model);
  }
  container.mutable_resources()->mutable_gpu_models()->Assign(models.begin(), models.end());
  EraseNative(owner, kManager, "constraint");
  report.Add(
      Code::kRenamed, ContainerId{index}.Field("resources.gpu_models"),
      absl::StrCat("the GPU models are ", Quoted(absl::StrJoin(models, ", ")), ByProfile(profile)));
}

// The reader leaves a file in --container-image native. One that stands for an image becomes the
// container's, and the engine then gives it that image's name.
template <typename Owner>
void RecognizeImageFile(Owner& owner, v1::Container& container, const Profile& profile) {
  const auto* native = NativeConfigOf(owner, kManager);
  if (native == nullptr || !native->fields().contains("container-image") ||
      !container.image().empty())
    return;
  const std::string& file = native->fields().at("container-image").string_value();
  if (!NamesImageFile(file) || !CommonImage(profile.images, file)) return;
  container.set_image(file);
  container.add_spellings(std::string(spelling::kContainerImage));
  EraseNative(owner, kManager, "container-image");
}

// A feature can name several models, which a gres type cannot.
bool ChooseByFeatures(const std::vector<const GpuModelNames*>& models, v1::TaskGroup& group) {
  const auto* native = NativeConfigOf(group, kManager);
  if (absl::c_any_of(models, [](auto* names) { return names->feature.empty(); }) ||
      !group.placement().features().empty() ||
      (native != nullptr && native->fields().contains("constraint"))) {
    return false;
  }
  auto& options = *(*group.mutable_native_configs())[std::string(kManager)].mutable_fields();
  options["constraint"].set_string_value(absl::StrJoin(
      models, "|", [](std::string* out, const GpuModelNames* names) { *out += names->feature; }));
  return true;
}

void NameGpuModels(v1::Job& job, v1::Container& container, ContainerId id, const Profile& profile,
                   Report& report) {
  const std::string field = id.Field("resources.gpu_models");
  std::vector<const GpuModelNames*> models;
  for (const std::string& model : container.resources().gpu_models()) {
    const GpuModelNames* names = FindGpuModel(&profile, model);
    if (names != nullptr && !(names->type.empty() && names->feature.empty())) {
      models.push_back(names);
    } else if (!IsReadFrom(job, kManager)) {
      report.Add(Code::kNameUnmapped, field,
                 absl::StrCat("profile ", Quoted(profile.name), " has no type or feature for ",
                              Quoted(model)),
                 "add it to the profile's gpu_models, or use a model that is there");
    }
  }
  if (models.empty()) return;
  v1::TaskGroup& group = *job.mutable_groups(id.group);
  container.mutable_resources()->clear_gpu_models();
  const bool has_own_constraint = NativeConfigOf(job, kManager) != nullptr &&
                                  NativeConfigOf(job, kManager)->fields().contains("constraint");
  if (models.size() == 1 || has_own_constraint || !ChooseByFeatures(models, group)) {
    const GpuModelNames& first = *models.front();
    if (!first.type.empty()) container.mutable_resources()->add_gpu_models(first.type);
    if (!first.feature.empty() &&
        !absl::c_linear_search(group.placement().features(), first.feature)) {
      group.mutable_placement()->add_features(first.feature);
    }
    if (models.size() > 1) {
      report.Add(Code::kBehaviorDiffers, field,
                 absl::StrCat("only ", Quoted(first.model), " will do"),
                 "give each model a feature in the profile, and state no other constraint");
    }
  }
  report.Add(Code::kRenamed, field,
             absl::StrCat("the GPU model gets the site's name", ByProfile(profile)));
}

// --gpus-per-task also binds each task to its GPUs, so it stays.
void RespellGpus(v1::TaskGroup& group, int index, const Profile& profile, Report& report) {
  v1::Container& container = *group.mutable_containers(0);
  const std::optional<int64_t> milligpus = AmountsOf(group).milligpus;
  if (!milligpus || !container.resources().gpus_per_task().empty() ||
      HasSpelling(container, spelling::kGpusPerTask)) {
    return;
  }
  // Slurm takes as many nodes as it needs to find these.
  if (HasSpelling(container, spelling::kGpus) && *milligpus > kMilli && !group.has_replicas() &&
      !group.has_tasks()) {
    return;
  }
  const bool per_node = SettingsOf(&profile).gpu_option == GpuOption::kGpusPerNode;
  bool changed = HasSpelling(container, spelling::kGpus) ||
                 HasSpelling(container, spelling::kGpusPerNode) != per_node;
  if (!container.resources().gpus_per_group().empty() && group.has_replicas() &&
      !group.has_max_replicas()) {
    const int64_t each = AmountsOf(container, ShapeOf(group)).milligpus.value_or(0);
    if (each * group.replicas() != ParseMillis(container.resources().gpus_per_group())->value) {
      report.Add(Code::kValueRounded, ContainerId{index}.Field("resources.gpus_per_group"),
                 absl::StrCat("each node gets ", FormatMillis(each), " GPUs", ByProfile(profile)));
    }
    container.mutable_resources()->set_gpus(FormatMillis(each));
    container.mutable_resources()->clear_gpus_per_group();
    changed = true;
  }
  auto& spellings = *container.mutable_spellings();
  spellings.erase(std::remove_if(spellings.begin(), spellings.end(),
                                 [](const std::string& each) {
                                   return each == spelling::kGres || each == spelling::kGpus ||
                                          each == spelling::kGpusPerNode;
                                 }),
                  spellings.end());
  if (per_node) container.add_spellings(std::string(spelling::kGpusPerNode));
  if (!changed || !container.resources().gpus_per_group().empty()) return;
  report.Add(Code::kConverted, ContainerId{index}.Field("resources.gpus"),
             absl::StrCat("GPUs are asked for with ", per_node ? "--gpus-per-node" : "--gres",
                          ByProfile(profile)));
}

// sbatch takes these pairs, but the default would change how many tasks or nodes the job gets.
constexpr auto kLayoutRivals = std::to_array<std::pair<absl::string_view, absl::string_view>>(
    {{"ntasks", "nodes"}, {"ntasks", "ntasks-per-node"}, {"ntasks-per-node", "ntasks"}});

bool AsksForGpus(const Directive& option) {
  if (option.name == "gres" || option.name == "tres-per-task")
    return absl::StrContains(option.value.value_or(""), "gpu");
  return absl::StartsWith(option.name, "gpus");
}

// Slurm refuses a job whose least time is above its limit.
void DropInvertedTime(Directives& out) {
  const Directive* limit = out.Find("time");
  const Directive* least = out.Find("time-min");
  if (limit == nullptr || least == nullptr) return;
  const int64_t most = ParseSeconds(limit->value.value_or("")).value_or(0);
  if (most == 0 || ParseSeconds(least->value.value_or("")).value_or(0) <= most) return;
  if (least->field == kFromProfile) {
    out.Remove("time-min");
  } else if (limit->field == kFromProfile) {
    out.Remove("time");
  }
}

bool IsOpposed(const Directive& option, const Directives& out) {
  const auto states_gpus = [](const Directive& other) {
    return other.field != kFromProfile && AsksForGpus(other);
  };
  if (AsksForGpus(option) && absl::c_any_of(out.all(), states_gpus)) return true;
  const auto states_layout = [&](const auto& rivals) {
    const Directive* other = option.name == rivals.first ? out.Find(rivals.second) : nullptr;
    return other != nullptr && other->field != kFromProfile;
  };
  return absl::c_any_of(kLayoutRivals, states_layout) ||
         absl::c_any_of(RivalsOf(option.name),
                        [&](const Rival& rival) { return out.Find(rival.name) != nullptr; });
}

// The group as it will run, with the counts that the profile adds.
v1::TaskGroup WithDefaultCounts(v1::TaskGroup group, const Profile& profile,
                                const Directives& out) {
  for (const Directive& option : SettingsOf(&profile).defaults) {
    int32_t count = 0;
    if (out.Find(option.name) != nullptr || IsOpposed(option, out) ||
        !absl::SimpleAtoi(option.value.value_or(""), &count) || count <= 0)
      continue;
    if (option.name == "nodes") group.set_replicas(count);
    if (option.name == "ntasks") group.set_tasks(count);
    if (option.name == "ntasks-per-node") group.set_tasks_per_replica(count);
    if (option.name == "cpus-per-task")
      group.mutable_containers(0)->mutable_resources()->set_cpu_per_task(*option.value);
  }
  return group;
}

void RespellMemory(const v1::Job& job, const v1::TaskGroup& own, const Profile& profile,
                   Directives& out, Report& report) {
  const MemoryOption wanted = SettingsOf(&profile).memory_option;
  const Directive* stated = nullptr;
  for (const absl::string_view name : {"mem", "mem-per-cpu", "mem-per-gpu"}) {
    if (out.Find(name) != nullptr) stated = out.Find(name);
  }
  const absl::string_view name = wanted == MemoryOption::kMem ? "mem" : "mem-per-cpu";
  if (wanted == MemoryOption::kAsStated || stated == nullptr) return;
  const Directive old = *stated;
  if (wanted == MemoryOption::kNone) {
    out.Remove(old.name);
    report.Add({Code::kFieldDropped, v1::IMPACT_PREREQUISITE}, old.field,
               absl::StrCat("memory is not asked for", ByProfile(profile)),
               "check that the job fits the memory that the site gives it");
    return;
  }
  if (old.name == name) return;
  const v1::TaskGroup group = WithDefaultCounts(own, profile, out);
  // The two are the same only where each node's CPUs are known.
  if (!HasEvenTasks(group) || group.placement().exclusive() || old.value == "0" ||
      HasNativeOption(job, own, {"mincpus"}) || HasNativeOption(job, own, kHardwareTaskOptions)) {
    report.Add(Code::kBehaviorDiffers, old.field,
               absl::StrCat("this stays --", old.name, " although profile ", Quoted(profile.name),
                            " wants --", name, ", since a node's CPUs are not known"),
               "state the nodes, the tasks on each and their CPUs");
    return;
  }
  const Shape shape = ShapeOf(group);
  const Amounts amounts = AmountsOf(group);
  const int64_t each_task = std::max<int64_t>(
      DivideUp(amounts.millicores.value_or(0), kMilli * shape.tasks_per_replica), 1);
  const int64_t parts = wanted == MemoryOption::kMem ? 1 : each_task * shape.tasks_per_replica;
  const int64_t megabytes =
      DivideUp(DivideUp(amounts.memory_cap_bytes.value_or(0), kMebibyte), parts);
  out.Remove(old.name);
  out.Set(name, FormatMegabytes(std::max<int64_t>(megabytes, 1)), old.field);
  report.Add(
      Code::kConverted, old.field,
      absl::StrCat("memory is asked for as --", name, "=", out.ValueOf(name), ByProfile(profile)));
}

// Returns whether the option is in force afterwards.
bool AddDefault(const Directive& option, std::vector<Directives>& components) {
  bool in_force = true;
  for (Directives& out : components) {
    const Directive* own = out.Find(option.name);
    const bool opposed = IsOpposed(option, out);
    if (own == nullptr && !opposed) out.Set(option);
    in_force &= own == nullptr ? !opposed : own->value == option.value;
    if (!IsPerComponent(option.name)) break;
  }
  return in_force;
}

void AddInterruptible(const Profile* profile, std::vector<Directives>& components, Report& report) {
  const std::vector<Directive>& options = SettingsOf(profile).interruptible;
  if (options.empty()) {
    report.Add(
        Code::kFieldDropped, "interruptible",
        "on Slurm, the partition or quality of service decides what is preempted",
        "set queue or native_configs.slurm.qos, or say in a profile what interruptible means");
  }
  for (const Directive& option : options) {
    if (AddDefault(option, components)) continue;
    report.Add(Code::kBehaviorDiffers, "interruptible",
               absl::StrCat("the job's own setting beats --", option.name, ", which profile ",
                            Quoted(profile->name), " gives an interruptible job"),
               "remove the job's own, if it should be interruptible");
  }
}

}  // namespace

void LeaveSlurmSite(v1::Job& job, const Profile& profile, Report& report) {
  RecognizeInterruptible(job, profile, report);
  for (int i = 0; i < job.groups_size(); ++i) {
    v1::TaskGroup& group = *job.mutable_groups(i);
    v1::Container& container = *group.mutable_containers(0);
    const auto& types = container.resources().gpu_models();
    const std::string gpu_type = types.empty() ? "" : types[0];
    if (AmountsOf(group).milligpus || group.placement().exclusive()) {
      RecognizeGpuModel(group, i, profile, report);
      RecognizeChoice(group, container, i, profile, report);
      if (i == 0) RecognizeChoice(job, container, i, profile, report);
    }
    RecognizeGres(job, i, gpu_type, profile, report);
    RecognizeImageFile(group, container, profile);
    if (i == 0) RecognizeImageFile(job, container, profile);
  }
}

std::optional<v1::Job> WithSiteGpus(const v1::Job& job, const Profile* profile, Report& report) {
  const bool respell = SettingsOf(profile).gpu_option != GpuOption::kAsStated;
  if (profile == nullptr || (profile->gpu_models.empty() && !respell)) return std::nullopt;
  v1::Job named = job;
  ForEachMutableContainer(named, [&](v1::Container& container, ContainerId id) {
    if (profile->gpu_models.empty() || container.resources().gpu_models().empty()) return;
    NameGpuModels(named, container, id, *profile, report);
  });
  for (int i = 0; respell && i < named.groups_size(); ++i)
    RespellGpus(*named.mutable_groups(i), i, *profile, report);
  return named;
}

void ApplySiteOptions(const v1::Job& job, const Profile* profile,
                      std::vector<Directives>& components, Report& report) {
  if (job.interruptible()) AddInterruptible(profile, components, report);
  if (profile == nullptr) return;
  for (int i = 0; i < job.groups_size(); ++i)
    RespellMemory(job, job.groups(i), *profile, components[i], report);
  for (const Directive& option : SettingsOf(profile).defaults) AddDefault(option, components);
  if (profile->default_queue.empty()) return;
  AddDefault(
      {.name = "partition", .value = profile->default_queue, .field = std::string(kFromProfile)},
      components);
}

void SettleSiteOptions(const Profile* profile, std::vector<Directives>& components,
                       Report& report) {
  if (profile == nullptr) return;
  DropInvertedTime(components.front());
  ReportDefaults(components.front(), *profile, report);
}

}  // namespace jobglot::batch::slurm
