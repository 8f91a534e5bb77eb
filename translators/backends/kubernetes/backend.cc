#include "translators/backends/kubernetes/backend.h"

#include <functional>
#include <string>

#include "absl/strings/match.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/field_rules.h"
#include "translators/kube/kueue/cluster.h"
#include "translators/kube/kueue/objects.h"
#include "translators/kube/kueue/queues.h"
#include "translators/kube/pod/backend_tables.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/leave_kubernetes.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/site_defaults/draft.h"
#include "translators/kube/site_defaults/section.h"
#include "translators/kube/status/workloads.h"

namespace jobglot::kubernetes {
namespace {

FieldRules UnsupportedFields() {
  constexpr const char* kFixedSize = "a workload has a fixed number of pods";
  return pod::WithPodRules({
      {"dependencies",
       "a Kubernetes Job cannot wait for another",
       "run `kubectl wait` for the other job before you apply this one",
       {Code::kFieldDropped, v1::IMPACT_RESULT}},
      {"groups.min_replicas", kFixedSize, "add a HorizontalPodAutoscaler to a service"},
      {"groups.max_replicas", kFixedSize, "add a HorizontalPodAutoscaler to a service"},
  });
}

Likeness Recognize(const Sample& sample) {
  Likeness likeness = Likeness::kNone;
  for (const Sample::Object& object : sample.objects) {
    // Not certain: beside a RayJob, for one, a Pod is only a companion.
    const pod::Kind* kind = pod::FindKind(object.api_version, object.kind);
    if (kind != nullptr && kind->format == pod::kManager) return Likeness::kLikely;
    if (!object.api_version.empty()) likeness = Likeness::kPossible;
  }
  // So that a manifest with a syntax error is reported as that.
  const bool broken = sample.objects.empty() && absl::StrContains(sample.text, "apiVersion");
  return broken ? Likeness::kPossible : likeness;
}

}  // namespace

Backend NewBackend() {
  return {
      .traits =
          {.name = std::string(pod::kManager),
           .description =
               "Kubernetes manifests: Job, JobSet, CronJob, Deployment, Pod and training kinds",
           .file_extension = ".yaml",
           .document_separator = "---\n",
           .needs_image = true,
           .replica = ReplicaKind::kPod,
           .unsupported = UnsupportedFields(),
           .variants = pod::kKindChoices},
      .format = {
          .recognize = Recognize,
          .read = std::bind_front(pod::ReadJobs, ReadWorkloads),
          .write = WriteManifests,
          .runs_without_image = [](auto& job) { return OperatorKindOf(job) == &TrainJobKind(); },
          .unchecked_field = [](auto& job) { return pod::UncheckedField(job, pod::kManager); },
          .object_of = pod::ObjectOf,
          .is_host_list = IsHostList,
          .states_natively = pod::StatesNatively,
          .follow_overrides = pod::FollowOverrides,
          .choose_variant = ChooseKind},
      .emulation = {.pack = PackEnvironment,
                    .unpack = UnpackEnvironment,
                    .carry_natives = CarryNatives,
                    .loss_of_native = pod::LossOfNative,
                    .native_sections = {"metadata", "spec"}},
      .site_settings = {.load = site_defaults::LoadSection, .draft = site_defaults::DraftProfile},
      .queues = {.recognize = kueue::HoldsObjects,
                 .read_part = kueue::ReadObjects,
                 .join = kueue::Join,
                 .list = kueue::ListQueues},
      .statuses = kube_status::NewStatuses(),
  };
}

}  // namespace jobglot::kubernetes
