#include "translators/backends/ray/site_settings.h"

#include <array>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/document/struct.h"
#include "translators/launch/container_settings.h"

namespace jobglot::ray {
namespace {

using document::Cursor;
using document::Node;

// Ray's own way to choose a node by its GPUs: a resource of which a task takes next to nothing.
constexpr absl::string_view kAcceleratorPrefix = "accelerator_type:";
constexpr absl::string_view kTokenAmount = "1m";

void LoadRuntime(const Cursor& section, ray_job::Site& site) {
  static constexpr auto kRuntimes = std::to_array<absl::string_view>(
      {ray_job::kRay, "podman", "apptainer", "singularity", "none"});
  const Cursor runtime = section.At("container_runtime");
  runtime.OfferValues(kRuntimes);
  if (runtime && runtime.node().is_string()) {
    const std::string name = runtime.node().text();
    const bool known = absl::c_linear_search(kRuntimes, name);
    if (!known) {
      runtime.Add(Code::kInvalidValue,
                  absl::StrCat(Quoted(name), " is no container runtime for Ray"),
                  SuggestName(name, kRuntimes));
    }
    site.image_uri = name == ray_job::kRay;
    if (!known || site.image_uri) section.node().Erase("container_runtime");
  }
  launch::LoadContainerSettings(section, site.launch);
}

void LoadRequestOptions(const Cursor& options, RaySettings& settings) {
  if (!options) return;
  options.RefuseUnknown({"metadata", "runtime_env", "entrypoint_label_selector"});
  options.TakeStringMap("metadata");
  options.TakeStringMap("entrypoint_label_selector");
  options.Map("runtime_env").TakeStringMap("env_vars");
  // Copied only now, since taking a map has made strings of its numbers.
  settings.options = options.node();
}

void LoadInterruptible(const Cursor& resources, RaySettings& settings) {
  for (const Cursor& entry : resources.Children()) {
    const std::string amount = resources.TakeScalar(entry.node().key()).value_or("");
    if (ParseMillis(amount).value_or(Quantity()).value == 0) {
      entry.Add(Code::kInvalidValue, "this is not an amount of a resource",
                "write a number such as 0.001");
    }
    settings.interruptible.emplace(entry.node().key(), amount);
  }
}

void NameAccelerator(v1::Container& container, ContainerId id, const Profile& profile,
                     Report& report) {
  const auto& models = container.resources().gpu_models();
  const auto model = absl::c_find_if(models, [&](const std::string& each) {
    const GpuModelNames* names = FindGpuModel(&profile, each);
    return names != nullptr && !names->type.empty();
  });
  if (model == models.end()) return;
  const std::string resource =
      absl::StrCat(kAcceleratorPrefix, FindGpuModel(&profile, *model)->type);
  const std::string field = id.Field("resources.gpu_models");
  if (models.size() > 1) {
    report.Add(Code::kBehaviorDiffers, field,
               absl::StrCat("Ray takes one accelerator type, so only ", Quoted(*model), " will do"),
               "list one model");
  }
  report.Add(Code::kRenamed, field,
             absl::StrCat("the GPU model is the resource ", Quoted(resource), ByProfile(profile)));
  container.mutable_resources()->clear_gpu_models();
  container.mutable_resources()->mutable_other()->insert({resource, std::string(kTokenAmount)});
}

// Ray takes only one of these in a runtime_env.
bool IsInstaller(const Node& entry) {
  return !entry.is_null() &&
         (entry.key() == "pip" || entry.key() == "uv" || entry.key() == "conda");
}

// `own` is what the job's native_configs say at this place, or null.
void MergeBelow(const Node& defaults, const Node* own, const std::string& path, bool in_image,
                Node& into, std::vector<std::string>& added) {
  const bool has_image = path == "runtime_env" && (in_image || into.Find("image_uri") != nullptr);
  for (const Node& entry : defaults.children()) {
    const Node* native = own == nullptr ? nullptr : own->Find(entry.key());
    const Node* present = into.Find(entry.key());
    // Ray refuses these beside an image.
    if (has_image && entry.key() != "env_vars" && entry.key() != "config") continue;
    if (path == "runtime_env" && present == nullptr && IsInstaller(entry) &&
        absl::c_any_of(into.children(), IsInstaller)) {
      continue;
    }
    if (entry.is_null() || (native != nullptr && native->is_null())) continue;
    if (entry.is_map() && !entry.empty() && (present == nullptr || present->is_map())) {
      MergeBelow(entry, native, JoinPath(path, entry.key()), in_image, into.At(entry.key()), added);
      if (into.At(entry.key()).is_null()) into.Erase(entry.key());
    } else if (present == nullptr) {
      into.Add(entry.key(), entry);
      added.push_back(JoinPath(path, entry.key()));
    }
  }
}

}  // namespace

bool RaySettings::SetsVariable(absl::string_view name) const {
  return Below(options, {"runtime_env", "env_vars"}).Find(name) != nullptr;
}

std::shared_ptr<const RaySettings> LoadRaySettings(const Cursor& section) {
  auto settings = std::make_shared<RaySettings>();
  std::vector<absl::string_view> known(launch::kContainerKeys.begin(),
                                       launch::kContainerKeys.end());
  known.insert(known.end(), {"options", "interruptible"});
  section.RefuseUnknown(known);
  LoadRuntime(section, settings->site);
  LoadRequestOptions(section.Map("options"), *settings);
  LoadInterruptible(section.Map("interruptible"), *settings);
  return settings;
}

const RaySettings& SettingsOf(const Profile* profile) {
  static const auto* const kDefaults = new RaySettings();
  const auto* settings = SectionOf<RaySettings>(profile, ray_job::kRay);
  return settings != nullptr ? *settings : *kDefaults;
}

std::optional<v1::Job> WithSiteResources(const v1::Job& job, const Profile* profile,
                                         Report& report) {
  const auto& interruptible = SettingsOf(profile).interruptible;
  if (job.interruptible() && interruptible.empty()) {
    report.Add(
        Code::kFieldDropped, "interruptible",
        "Ray does not tell nodes that can be taken away from others",
        "give those nodes a custom resource, and name it in the profile's ray.interruptible");
  }
  if (profile == nullptr) return std::nullopt;
  v1::Job named = job;
  ForEachMutableContainer(named, [&](v1::Container& container, ContainerId id) {
    NameAccelerator(container, id, *profile, report);
    if (!job.interruptible() || id.init || id.index > 0) return;
    for (const auto& [resource, amount] : interruptible) {
      if (!container.mutable_resources()->mutable_other()->insert({resource, amount}).second)
        continue;
      report.Add(
          Code::kDefaultApplied, "interruptible",
          absl::StrCat("the job asks for the resource ", Quoted(resource), ByProfile(*profile)));
    }
  });
  return named;
}

void TakeSiteResources(v1::Job& job, const Profile& profile, Report& report) {
  const auto& interruptible = SettingsOf(&profile).interruptible;
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    if (container.resources().other().empty()) return;
    auto& other = *container.mutable_resources()->mutable_other();
    for (const GpuModelNames& names : profile.gpu_models) {
      if (other.erase(absl::StrCat(kAcceleratorPrefix, names.type)) == 0) continue;
      container.mutable_resources()->add_gpu_models(names.model);
      report.Add(Code::kRenamed, id.Field("resources.other"),
                 absl::StrCat("the GPU model is ", Quoted(names.model), ByProfile(profile)));
    }
    if (interruptible.empty() || !absl::c_all_of(interruptible, [&](const auto& each) {
          return other.contains(each.first);
        })) {
      return;
    }
    for (const auto& [resource, amount] : interruptible) other.erase(resource);
    job.set_interruptible(true);
    report.Add(
        Code::kConverted, id.Field("resources.other"),
        absl::StrCat("these resources mean that the job is interruptible", ByProfile(profile)));
  });
}

void AddSiteOptions(const v1::Job& job, const Profile& profile, Node& request, Report& report) {
  const google::protobuf::Struct* config = NativeConfigOf(job, ray_job::kRay);
  const Node native = config == nullptr ? Node() : document::FromStruct(*config);
  std::vector<std::string> added;
  const RaySettings& settings = SettingsOf(&profile);
  MergeBelow(settings.options, &native, "", settings.site.EntersImageOf(job), request, added);
  for (const std::string& path : added) {
    report.AddAt(Code::kDefaultApplied, {path},
                 absl::StrCat(Quoted(path), " is set", ByProfile(profile)));
  }
}

}  // namespace jobglot::ray
