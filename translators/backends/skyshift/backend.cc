#include "translators/backends/skyshift/backend.h"

#include <algorithm>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "translators/backends/skyshift/schema.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/kube/pod/backend_tables.h"
#include "translators/kube/pod/native.h"

namespace jobglot::skyshift {
namespace {

FieldRules UnsupportedFields() {
  constexpr Finding kOtherResult = {Code::kFieldDropped, v1::IMPACT_RESULT};
  constexpr const char* kNoQueues = "SkyShift has no queues, accounts or priorities";
  constexpr const char* kNoNodes = "SkyShift chooses clusters, not nodes";
  constexpr const char* kUseFilter =
      "choose the clusters by a filter in native_configs.skyshift.placement";
  constexpr const char* kNoClock = "SkyShift never stops a job for its time";
  constexpr const char* kUseTimeout = "start the command through `timeout`";
  constexpr const char* kStartsAtOnce = "a SkyShift job starts as soon as there is room";
  constexpr const char* kSubmitLater = "submit it when it is due";
  constexpr const char* kFixedSize = "a SkyShift job has a fixed number of replicas";
  constexpr const char* kNoTasks =
      "a replica starts its command once, and the job's own launcher starts the tasks";
  constexpr const char* kMultiplied = "SkyShift counts for each replica: this is multiplied out";
  constexpr const char* kNoOthers = "SkyShift counts only CPUs, GPUs, memory and disk";
  constexpr const char* kNoProbes = "SkyShift does not probe a running program";
  constexpr const char* kExitInstead = "let the program exit when it is unhealthy";
  return {
      {"queue", kNoQueues, kUseFilter},
      {"account", kNoQueues, "use a namespace"},
      {"priority_class", kNoQueues, "remove it"},
      {"priority", kNoQueues, "remove it"},
      {"interruptible", kNoNodes, kUseFilter, Code::kFieldDropped, /*only_if_true=*/true},
      {"time_limit", kNoClock, kUseTimeout},
      {"deadline", kNoClock, kUseTimeout},
      {"suspended", kStartsAtOnce, kSubmitLater, kOtherResult, /*only_if_true=*/true},
      {"schedule", "SkyShift has no schedules, so the job runs once", "submit it from cron",
       kOtherResult},
      {"dependencies", kStartsAtOnce, kSubmitLater, kOtherResult},
      {"logs", "SkyShift keeps a job's output itself", "read it with `skyctl logs`"},
      {"data", "nothing fetches or stores this data", "copy it in the job's own command",
       kOtherResult},
      {"groups.name", "a SkyShift job has one group, which needs no name", "", Code::kConverted},
      {"groups.min_replicas", kFixedSize, "remove it"},
      {"groups.max_replicas", kFixedSize, "remove it"},
      {"groups.tasks", kNoTasks, "", Code::kConverted},
      {"groups.tasks_per_replica", kNoTasks, "", Code::kConverted},
      {"groups.init_containers", "a SkyShift job has one container, so these do not run",
       "do their work in the job's own command", kOtherResult},
      {"groups.placement.node_selector", kNoNodes, kUseFilter},
      {"groups.placement.features", kNoNodes, kUseFilter},
      {"groups.placement.tolerations", kNoNodes, kUseFilter},
      {"groups.placement.flavor", kNoNodes, kUseFilter},
      {"groups.termination_grace", "the cluster's own grace period holds", "remove it"},
      {"groups.containers.name", "a SkyShift job has one container, which needs no name", "",
       Code::kConverted},
      {"groups.containers.resources.cpu_per_task", kMultiplied, "", Code::kConverted},
      {"groups.containers.resources.cpu_per_gpu", kMultiplied, "", Code::kConverted},
      {"groups.containers.resources.memory_per_cpu", kMultiplied, "", Code::kConverted},
      {"groups.containers.resources.memory_per_gpu", kMultiplied, "", Code::kConverted},
      {"groups.containers.resources.gpus_per_task", kMultiplied, "", Code::kConverted},
      {"groups.containers.resources.gpus_per_group", kMultiplied, "", Code::kConverted},
      {"groups.containers.resources.other", kNoOthers, kUseFilter},
      {"groups.containers.limits.other", kNoOthers, kUseFilter},
      {"groups.containers.startup_probe", kNoProbes, kExitInstead},
      {"groups.containers.liveness_probe", kNoProbes, kExitInstead},
      {"groups.containers.ports.name", "SkyShift's ports have no names", "", Code::kConverted},
      {"groups.containers.ports.expose", "nothing gives the port an address",
       "add a SkyShift Service that selects the job's labels"},
  };
}

Likeness Recognize(const Sample& sample) {
  Likeness likeness = Likeness::kNone;
  for (const Sample::Object& object : sample.objects) {
    if (!object.api_version.empty()) return Likeness::kNone;
    if (absl::EqualsIgnoreCase(object.kind, "Job") || object.kind == "JobList") {
      likeness = Likeness::kLikely;
    } else if (!object.kind.empty() && absl::c_linear_search(object.keys, "spec")) {
      likeness = std::max(likeness, Likeness::kPossible);
    }
  }
  // So that a file with a syntax error is reported as that.
  const bool broken = sample.objects.empty() && !absl::StrContains(sample.text, "apiVersion") &&
                      absl::StartsWith(sample.text, "kind: Job");
  return broken ? Likeness::kPossible : likeness;
}

std::string UncheckedField(const v1::Job& job) {
  std::string field;
  ForEachNativeConfig(job, kManager, [&](const auto& /*settings*/, absl::string_view owner) {
    if (field.empty()) field = pod::NativeField(owner, kManager);
  });
  return field.empty() && !job.companions().empty() ? "companions" : field;
}

void DropAuxiliaryGroups(v1::Job& job, Report& report) {
  while (job.groups_size() > 1 && job.groups().rbegin()->auxiliary()) {
    report.Add(
        Code::kFieldDropped, GroupField(job.groups_size() - 1),
        "a job of skyshift has one kind of replica, so it runs without this group",
        "give the first group the resources for all the work, or run this one as a job of its own");
    job.mutable_groups()->RemoveLast();
  }
}

NativeLoss LossOfNative(absl::string_view key, const Context& /*context*/) {
  if (key == "placement")
    return {v1::IMPACT_HANDLING, "it chooses among clusters; submit the job to one that it allows"};
  if (key == "Service")
    return {v1::IMPACT_PREREQUISITE,
            "expose the ports at the target, or give clients the node's name"};
  const bool only_places = key == "FilterPolicy" || key == "Namespace";
  return {only_places ? v1::IMPACT_HANDLING : v1::IMPACT_PREREQUISITE};
}

}  // namespace

Backend NewBackend() {
  return {
      .traits = {.name = std::string(kManager),
                 .description = "SkyShift's job file",
                 .file_extension = ".yaml",
                 .document_separator = "---\n",
                 .needs_image = true,
                 .replica = ReplicaKind::kContainer,
                 .use_of_foreign_natives = [](auto /*manager*/) { return NativeUse::kKept; },
                 .unsupported = UnsupportedFields()},
      .format = {.recognize = Recognize,
                 .read = ReadJobs,
                 .write = WriteJob,
                 .prepare = DropAuxiliaryGroups,
                 .unchecked_field = UncheckedField,
                 .object_of = pod::ObjectOf},
      .emulation = {.pack = PackEnvironment,
                    .unpack = UnpackEnvironment,
                    .loss_of_native = LossOfNative,
                    .native_sections = {"metadata", "spec"}},
  };
}

}  // namespace jobglot::skyshift
