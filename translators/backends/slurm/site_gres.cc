#include "translators/backends/slurm/site_gres.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/native.h"
#include "translators/backends/slurm/site_settings.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/values.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"

namespace jobglot::slurm {
namespace {

// The first container's entry for the resource, which is where a finding belongs.
std::string OtherField(const v1::Job& job, int group, const std::string& name) {
  const v1::TaskGroup& owner = job.groups(group);
  for (const bool init : {false, true}) {
    const auto& containers = init ? owner.init_containers() : owner.containers();
    for (int i = 0; i < containers.size(); ++i) {
      const ContainerId id = {group, i, init};
      if (containers[i].resources().other().contains(name))
        return id.Field(JoinPath("resources.other", name));
      if (containers[i].limits().other().contains(name))
        return id.Field(JoinPath("limits.other", name));
    }
  }
  return ContainerId{group}.Field("resources.other");
}

v1::Impact ImpactOfUnreserved(const v1::Job& job, int group, const std::string& name) {
  // Ray's labels for nodes, such as "node:10.0.0.1", are no devices.
  if (absl::StrContains(name, ':')) return v1::IMPACT_HANDLING;
  const bool may_have_it = IsHugePages(name) || HasNativeOption(job, job.groups(group), {"gres"});
  return may_have_it ? v1::IMPACT_PREREQUISITE : v1::IMPACT_RESULT;
}

// Jobglot passes only NVIDIA's usual GPUs into a container.
bool HidesDevices(const v1::TaskGroup& group, const launch::ContainerSettings& site) {
  return site.runtime != launch::ContainerRuntime::kNone && site.flags.empty() &&
         absl::c_any_of(group.containers(), [](const v1::Container& container) {
           return !container.image().empty() && !HasSpelling(container, spelling::kContainerImage);
         });
}

void ReportMapped(const std::string& name, const std::string& gres, const std::string& field,
                  const v1::TaskGroup& group, const Profile& profile, Report& report) {
  const std::string said = absl::StrCat(
      Quoted(name), gres == kNoGres ? " needs no reserving" : " is the gres " + Quoted(gres),
      ByProfile(profile));
  if (!HidesDevices(group, SettingsOf(&profile).site))
    return report.Add(Code::kRenamed, field, said);
  report.Add(
      {Code::kHostDependency, v1::IMPACT_PREREQUISITE}, field,
      absl::StrCat(said, ", but no flag passes the device into the container"),
      "set slurm.container_flags in the profile, such as [--rocm] or [--bind, /dev/infiniband]");
}

// The resource that is this "NAME" or "NAME:TYPE" at the site, or null.
const std::string* ResourceOfGres(const Profile& profile, absl::string_view gres) {
  for (const auto& [resource, own] : SettingsOf(&profile).gres) {
    if (own == gres && own != kNoGres) return &resource;
  }
  return nullptr;
}

class GresRecognizer {
 public:
  GresRecognizer(v1::TaskGroup& group, int index, const Profile& profile, Report& report)
      : container_(*group.mutable_containers(0)), id_{index}, profile_(profile), report_(report) {}

  void RenameOthers() {
    for (const auto& [resource, gres] : SettingsOf(&profile_).gres) {
      const auto& other = container_.resources().other();
      const auto found = other.find(gres);
      if (found == other.end() || gres == kNoGres) continue;
      std::string count = found->second;
      container_.mutable_resources()->mutable_other()->erase(gres);
      Add(resource, gres, std::move(count), id_.Field("resources.other"));
    }
  }

  // The reader leaves --gres native if an entry has a type or no count. `owner` is the job or the
  // group, and `field` its path.
  template <typename Owner>
  void TakeFromNative(Owner& owner, absl::string_view field) {
    const google::protobuf::Struct* native = NativeConfigOf(owner, kManager);
    if (native == nullptr || !native->fields().contains("gres")) return;
    std::vector<std::string> kept;
    for (const absl::string_view entry :
         absl::StrSplit(native->fields().at("gres").string_value(), ',')) {
      if (!TakeEntry(entry, JoinPath(field, "native_configs.slurm.gres"))) kept.emplace_back(entry);
    }
    auto& options = *owner.mutable_native_configs()->at(std::string(kManager)).mutable_fields();
    if (kept.empty()) {
      options.erase("gres");
    } else if (options["gres"].has_string_value()) {
      options["gres"].set_string_value(absl::StrJoin(kept, ","));
    }
    if (options.empty()) owner.mutable_native_configs()->erase(std::string(kManager));
  }

  void RenameGpus(const std::string& type) {
    const v1::Resources& stated = container_.resources();
    const std::string* of_type = ResourceOfGres(profile_, absl::StrCat("gpu:", type));
    const std::string* resource = of_type != nullptr ? of_type : ResourceOfGres(profile_, "gpu");
    const bool has_gpus = !stated.gpus_per_task().empty() || !stated.gpus_per_group().empty() ||
                          (!stated.gpus().empty() && stated.gpus() != "0");
    if (resource == nullptr || !has_gpus) return;
    if (CountsByGpu()) {
      return report_.Add(
          Code::kNameUnmapped, id_.Field("resources.gpus"),
          absl::StrCat("the job counts tasks, CPUs or memory by its GPUs, so they stay GPUs and do "
                       "not become ",
                       Quoted(*resource)),
          "make sure that the target's GPUs are of that kind, or ask with --gres alone");
    }
    Add(*resource, of_type != nullptr ? absl::StrCat("gpu:", type) : "gpu", stated.gpus(),
        id_.Field("resources.gpus"));
    container_.mutable_resources()->clear_gpus();
    if (of_type != nullptr) container_.mutable_resources()->clear_gpu_models();
  }

 private:
  // Only `gpus` can be shared out among tasks and steps.
  bool CountsByGpu() const {
    const v1::Resources& stated = container_.resources();
    return stated.gpus().empty() || !stated.cpu_per_gpu().empty() ||
           !stated.memory_per_gpu().empty() || HasSpelling(container_, spelling::kGpusPerTask) ||
           Mentions(container_, "SLURM_GPUS") ||
           (Mentions(container_, "srun") &&
            (Mentions(container_, "--gpus") || Mentions(container_, "--gres")));
  }

  bool TakeEntry(absl::string_view entry, const std::string& field) {
    const absl::string_view name = GresNameOf(entry);
    const auto amount = ParseTypedCount(absl::StripPrefix(entry.substr(name.size()), ":"));
    if (!amount) return false;
    const std::string gres = absl::StrCat(name, amount->type.empty() ? "" : ":", amount->type);
    const std::string* resource = ResourceOfGres(profile_, gres);
    if (resource == nullptr || container_.resources().other().contains(*resource)) return false;
    Add(*resource, gres, absl::StrCat(amount->count.value_or(1)), field);
    return true;
  }

  void Add(const std::string& resource, const std::string& gres, std::string count,
           const std::string& field) {
    (*container_.mutable_resources()->mutable_other())[resource] = std::move(count);
    report_.Add(
        Code::kRenamed, field,
        absl::StrCat("the gres ", Quoted(gres), " is ", Quoted(resource), ByProfile(profile_)));
  }

  v1::Container& container_;
  const ContainerId id_;
  const Profile& profile_;
  Report& report_;
};

}  // namespace

GresCounts GresFor(const v1::Job& job, int group, const Demand& demand, const Profile* profile,
                   Report& report) {
  const std::map<std::string, std::string>& names = SettingsOf(profile).gres;
  GresCounts counts;
  for (const auto* other : SortedEntries(demand.resources.other())) {
    const std::string& name = other->first;
    const std::string field = OtherField(job, group, name);
    const Quantity count = ParseUnits(other->second).value_or(Quantity{});
    const auto mapped = names.find(name);
    const bool is_gres =
        IsPlainName(name) && name != "gpu" && (IsReadFrom(job, kManager) || !IsHugePages(name));
    if (!is_gres && count.value == 0) {
      report.Add(Code::kConverted, field, "a count of zero needs no directive");
    } else if (!is_gres && mapped == names.end()) {
      report.Add(
          {Code::kNameUnmapped, ImpactOfUnreserved(job, group, name)}, field,
          absl::StrCat("Slurm's name for ", Quoted(name), " is not known, so it is not reserved"),
          "map it under slurm.gres in a profile, to a name from `sinfo -o %G` or to none");
    } else {
      const std::string& gres = mapped == names.end() ? name : mapped->second;
      if (mapped != names.end())
        ReportMapped(name, gres, field, job.groups(group), *profile, report);
      if (mapped != names.end() && gres == kNoGres) continue;
      if (count.rounded) {
        report.Add(
            Code::kValueRounded, field,
            absl::StrCat("this is rounded up to ", count.value, ", as Slurm counts whole units"));
      }
      counts[gres] = SaturatingAdd(counts[gres], count.value);
    }
  }
  return counts;
}

void RecognizeGres(v1::Job& job, int group, const std::string& gpu_type, const Profile& profile,
                   Report& report) {
  if (SettingsOf(&profile).gres.empty()) return;
  GresRecognizer recognizer(*job.mutable_groups(group), group, profile, report);
  recognizer.RenameOthers();
  recognizer.TakeFromNative(*job.mutable_groups(group), GroupField(group));
  if (group == 0) recognizer.TakeFromNative(job, "");
  recognizer.RenameGpus(gpu_type);
}

}  // namespace jobglot::slurm
