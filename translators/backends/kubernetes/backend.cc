#include "translators/backends/kubernetes/backend.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "translators/backends/kubernetes/emulation.h"
#include "translators/backends/kubernetes/reader.h"
#include "translators/backends/kubernetes/runtime_pods.h"
#include "translators/backends/kubernetes/workloads.h"
#include "translators/backends/kubernetes/writer.h"
#include "translators/kube/kueue/cluster.h"
#include "translators/kube/kueue/pin.h"
#include "translators/kube/kueue/queues.h"
#include "translators/kube/kueue/read.h"
#include "translators/kube/pod/leave_kubernetes.h"
#include "translators/kube/pod/native_losses.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/unchecked.h"
#include "translators/kube/pod/unsupported.h"
#include "translators/kube/site_defaults/fit_to_site.h"
#include "translators/kube/site_defaults/section.h"

namespace jobglot::kubernetes {
namespace {

FieldRules UnsupportedFields() {
  constexpr absl::string_view kFixedSize = "a workload has a fixed number of pods";
  return pod::WithPodRules({
      {"dependencies",
       "a Kubernetes Job cannot wait for another",
       "run `kubectl wait` for the other job before you apply this one",
       {Code::kFieldDropped, v1::IMPACT_RESULT}},
      {"groups.min_replicas", kFixedSize, "add a HorizontalPodAutoscaler to a service"},
      {"groups.max_replicas", kFixedSize, "add a HorizontalPodAutoscaler to a service"},
  });
}

class KubernetesBackend final : public Backend {
 public:
  const BackendTraits& traits() const override { return traits_; }

  Likeness Recognize(const Sample& sample) const override {
    Likeness likeness = Likeness::kNone;
    for (const Sample::Object& object : sample.objects) {
      // Not certain: beside a RayJob, for one, a Pod is only a companion.
      if (FindWorkloadKind(object.api_version, object.kind) != nullptr) return Likeness::kLikely;
      if (!object.api_version.empty()) likeness = Likeness::kPossible;
    }
    // So that a manifest with a syntax error is reported as that.
    const bool broken = sample.objects.empty() && absl::StrContains(sample.text, "apiVersion");
    return broken ? Likeness::kPossible : likeness;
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
    const v1::Job& placed = pinned ? *pinned : whole;
    const std::optional<v1::Job> named = WithPodNames(placed);
    return WriteManifests(named ? *named : placed, context, report);
  }

  std::string UncheckedField(const v1::Job& job) const override {
    return pod::UncheckedField(job, pod::kManager);
  }

  void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& /*context*/,
                       Report& report) const override {
    kubernetes::PackEnvironment(job, target, report);
    // Last, since it removes native settings that say how the pods were laid out.
    pod::LeaveKubernetes(job, target, report);
  }

  bool UnpackEnvironment(v1::Job& job, Report& /*report*/) const override {
    return kubernetes::UnpackEnvironment(job);
  }

  std::string NativeHint(absl::string_view key) const override { return pod::NativeHint(key); }

  NativeLoss LossOfNative(absl::string_view key, const Context& /*context*/) const override {
    return pod::LossOfNative(key);
  }

  bool DescribesCluster(const Sample& sample) const override { return kueue::HoldsObjects(sample); }

  std::shared_ptr<const Settings> ReadClusterPart(absl::string_view text, const Limits& limits,
                                                  Report& report) const override {
    return kueue::ReadObjects(text, limits, report);
  }

  std::shared_ptr<const Settings> JoinCluster(absl::Span<const ClusterPart> parts) const override {
    return kueue::Join(parts);
  }

  std::vector<v1::Queue> ListQueues(const Context& context,
                                    absl::string_view name_space) const override {
    return kueue::ListQueues(context, name_space);
  }

  std::shared_ptr<const Settings> LoadSettings(const document::Cursor& section,
                                               const LoadOptions& options) const override {
    return site_defaults::LoadSection(section, options);
  }

 private:
  BackendTraits traits_ = {
      .name = std::string(pod::kManager),
      .description = "Kubernetes manifests: Job, JobSet, CronJob, Deployment and Pod",
      .file_extension = ".yaml",
      .document_separator = "---\n",
      .needs_image = true,
      .has_pods = true,
      .reserves_amounts = true,
      .native_sections = {"metadata", "spec"},
      .unsupported = UnsupportedFields(),
  };
};

}  // namespace

std::shared_ptr<const Backend> NewBackend() { return std::make_shared<KubernetesBackend>(); }

}  // namespace jobglot::kubernetes
