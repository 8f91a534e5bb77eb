#include "translators/backends/kuberay/backend.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "translators/backends/kuberay/emulation.h"
#include "translators/backends/kuberay/model.h"
#include "translators/backends/kuberay/reader.h"
#include "translators/backends/kuberay/writer.h"
#include "translators/kube/kueue/pin.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/unchecked.h"
#include "translators/kube/pod/unsupported.h"
#include "translators/kube/site_defaults/fit_to_site.h"
#include "translators/ray_job/work.h"

namespace jobglot::kuberay {
namespace {

FieldRules UnsupportedFields() {
  constexpr Finding kOtherResult = {Code::kFieldDropped, v1::IMPACT_RESULT};
  return pod::WithPodRules({
      {"dependencies", "a RayJob cannot wait for another job",
       "run `kubectl wait` for the other job before you apply this one", kOtherResult},
      {"schedule", "a RayJob runs once", "create it from a CronJob, with a generateName",
       kOtherResult},
      {"groups.containers.ports.expose", "no Service is made for a Ray pod's ports",
       "add one under companions"},
  });
}

class KubeRayBackend final : public Backend {
 public:
  const BackendTraits& traits() const override { return traits_; }

  Likeness Recognize(const Sample& sample) const override {
    Likeness likeness = Likeness::kNone;
    for (const Sample::Object& object : sample.objects) {
      if (object.kind == kRayJob) return Likeness::kCertain;
      // So that a RayCluster, or a misspelt kind, gets this reader's advice.
      if (absl::StartsWithIgnoreCase(object.api_version, "ray.io/")) likeness = Likeness::kPossible;
    }
    return likeness;
  }

  absl::StatusOr<std::vector<ParsedJob>> Read(absl::string_view text, const Context& context,
                                              Report& report) const override {
    return ReadManifest(text, context, report);
  }

  absl::StatusOr<std::vector<v1::Document>> Write(const v1::Job& job, const Context& context,
                                                  Report& report) const override {
    const std::optional<v1::Job> fitted =
        site_defaults::WithCompanionDefaults(job, context.profile, report);
    const v1::Job& whole = fitted ? *fitted : job;
    const std::optional<v1::Job> pinned = kueue::PinFlavors(whole, context, report);
    return WriteManifests(pinned ? *pinned : whole, context, report);
  }

  bool RunsWithoutImage(const v1::Job& job) const override { return UsesExistingCluster(job); }

  std::string UncheckedField(const v1::Job& job) const override {
    for (const absl::string_view manager : {kKubeRay, pod::kManager, ray_job::kRay}) {
      if (std::string field = pod::UncheckedField(job, manager); !field.empty()) return field;
    }
    return "";
  }

  void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                       Report& report) const override {
    kuberay::PackEnvironment(job, target, context.limits, report);
  }

  bool UnpackEnvironment(v1::Job& job, Report& report) const override {
    return kuberay::UnpackEnvironment(job, report);
  }

  std::string NativeHint(absl::string_view key) const override { return kuberay::NativeHint(key); }

  NativeLoss LossOfNative(absl::string_view key, const Context& /*context*/) const override {
    return kuberay::LossOfNative(key);
  }

 private:
  BackendTraits traits_ = {
      .name = std::string(kKubeRay),
      .description = "KubeRay's RayJob: an entrypoint with the Ray cluster that runs it",
      .file_extension = ".yaml",
      .document_separator = "---\n",
      .needs_image = true,
      .has_pods = true,
      .provides_ray = true,
      .reserves_amounts = true,
      .borrowed_native_configs = {std::string(pod::kManager), std::string(ray_job::kRay)},
      .borrowed_section = std::string(pod::kManager),
      .native_sections = {"metadata", "rayClusterSpec", "spec"},
      .unsupported = UnsupportedFields(),
  };
};

}  // namespace

std::shared_ptr<const Backend> NewBackend() { return std::make_shared<KubeRayBackend>(); }

}  // namespace jobglot::kuberay
