// How a Job represents a RayJob. groups[0] is the head, and its first container's program is the
// entrypoint. Each further group is an auxiliary group of Ray workers, with no program.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_MODEL_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_MODEL_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/document/node.h"
#include "translators/kube/pod/native.h"

namespace jobglot::kuberay {

inline constexpr absl::string_view kKubeRay = "kuberay";

inline constexpr absl::string_view kApiVersion = "ray.io/v1";
inline constexpr absl::string_view kAlphaApiVersion = "ray.io/v1alpha1";

// Types of the schema table. A group's native settings are rooted at one of the last two.
inline constexpr absl::string_view kRayJob = "RayJob";
inline constexpr absl::string_view kHeadType = "RayJobHeadGroupSpec";
inline constexpr absl::string_view kWorkerType = "RayJobWorkerGroupSpec";

// The job's spellings.
inline constexpr absl::string_view kAlphaSpelling = "kuberay:v1alpha1";
// shutdownAfterJobFinishes is left out if it is false.
inline constexpr absl::string_view kImplicitShutdown = "kuberay:implicit-shutdown";
// The entrypoint is written as it is, although the submitter's shell acts on it.
inline constexpr absl::string_view kBareEntrypoint = "kuberay:bare-entrypoint";
// The head's variables are the env_vars of the runtime environment, which Ray's tasks get too.
inline constexpr absl::string_view kEnvVarsSpelling = "kuberay:env-vars";

// The reader has removed the additions of ray_additions.h, so the writer makes them again.
inline constexpr absl::string_view kRayNeedsSpelling = "kuberay:ray-needs";

// The field of a RayJob's spec for each key of a Jobs API request that has one.
struct RequestField {
  absl::string_view request;
  absl::string_view spec;
};
inline constexpr RequestField kRequestFields[] = {
    {"submission_id", "jobId"},
    {"metadata", "metadata"},
    {"entrypoint_num_cpus", "entrypointNumCpus"},
    {"entrypoint_num_gpus", "entrypointNumGpus"},
    {"entrypoint_resources", "entrypointResources"},
};

bool HasEntrypoint(const v1::Container& container);

// Whether the groups are a head and its Ray workers.
bool DescribesCluster(const v1::Job& job);

// Whether the job goes to a cluster that runs already, and describes none.
bool UsesExistingCluster(const v1::Job& job);

// The value of native_configs.kuberay.spec.KEY, or null.
const google::protobuf::Value* OwnSetting(const v1::Job& job, absl::string_view key);

// For a job that is reduced to the Jobs API request which the operator would submit. Its programs
// then expect only a Ray cluster, and what a RayJob's author wrote counts as written by a
// request's.
void MarkAsRayRequest(v1::Job& job);

// Moves command, args, script and wrapper, with the spellings that go with them.
void MoveProgram(v1::Container& from, v1::Container& to);

// Makes sidecars of the head's further containers, since the job ends with the entrypoint.
void MakeSidecars(v1::TaskGroup& head);

// Makes literal command and args fit for a container that expands references.
void EscapeWords(v1::Container& container);

// Runs `edit` on the native_configs.kuberay of a job, group or container, and keeps the result.
template <typename Message, typename Edit>
void EditNative(Message& message, Edit edit) {
  document::Node native = pod::NativeNode(message, kKubeRay);
  edit(native);
  pod::SetNative(native, kKubeRay, *message.mutable_native_configs());
}

// The mapping that YAML or JSON text holds, or null.
document::Node ParseMapping(absl::string_view text);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_MODEL_H_
