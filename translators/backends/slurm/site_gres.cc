#include "translators/backends/slurm/site_gres.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/site_settings.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/slurm_values.h"
#include "translators/batch/site/section.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch::slurm {
namespace {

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

void RecognizeGres(v1::Job& job, int group, const std::string& gpu_type, const Profile& profile,
                   Report& report) {
  if (SettingsOf(&profile).gres.empty()) return;
  GresRecognizer recognizer(*job.mutable_groups(group), group, profile, report);
  recognizer.RenameOthers();
  recognizer.TakeFromNative(*job.mutable_groups(group), GroupField(group));
  if (group == 0) recognizer.TakeFromNative(job, "");
  recognizer.RenameGpus(gpu_type);
}

}  // namespace jobglot::batch::slurm
