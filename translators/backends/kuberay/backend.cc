#include "translators/backends/kuberay/backend.h"

#include <string>

#include "absl/strings/match.h"
#include "translators/backends/kuberay/model.h"
#include "translators/kube/pod/backend_tables.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/status/workloads.h"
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

Likeness Recognize(const Sample& sample) {
  Likeness likeness = Likeness::kNone;
  for (const Sample::Object& object : sample.objects) {
    if (object.kind == kRayJob) return Likeness::kCertain;
    // So that a RayCluster, or a misspelt kind, gets this reader's advice.
    if (absl::StartsWithIgnoreCase(object.api_version, "ray.io/")) likeness = Likeness::kPossible;
  }
  return likeness;
}

std::string UncheckedField(const v1::Job& job) {
  for (const absl::string_view manager : {kKubeRay, pod::kManager, ray_job::kRay}) {
    if (std::string field = pod::UncheckedField(job, manager); !field.empty()) return field;
  }
  return "";
}

NativeUse UseOfForeignNatives(absl::string_view manager) {
  return manager == pod::kManager || manager == ray_job::kRay ? NativeUse::kApplied
                                                              : NativeUse::kDropped;
}

}  // namespace

Backend NewBackend() {
  return {
      .traits = {.name = std::string(kKubeRay),
                 .description = "KubeRay's RayJob: an entrypoint with the Ray cluster that runs it",
                 .file_extension = ".yaml",
                 .document_separator = "---\n",
                 .needs_image = true,
                 .replica = ReplicaKind::kPod,
                 .sets_thread_count = true,
                 .use_of_foreign_natives = UseOfForeignNatives,
                 .unsupported = UnsupportedFields()},
      .format = {.recognize = Recognize,
                 .read = std::bind_front(pod::ReadJobs, ReadRayJobs),
                 .write = WriteManifests,
                 .runs_without_image = UsesExistingCluster,
                 .unchecked_field = UncheckedField,
                 .object_of = pod::ObjectOf},
      .emulation = {.pack = PackEnvironment,
                    .unpack = UnpackEnvironment,
                    .loss_of_native = LossOfNative,
                    .native_sections = {"metadata", "rayClusterSpec", "spec"}},
      .site_settings = {.section = std::string(pod::kManager)},
      .statuses = {.read = kube_status::NewStatuses().read},
  };
}

}  // namespace jobglot::kuberay
