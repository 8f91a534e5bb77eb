#include "translators/backends/skyshift/backend.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "translators/backends/skyshift/emulation.h"
#include "translators/backends/skyshift/reader.h"
#include "translators/backends/skyshift/schema.h"
#include "translators/backends/skyshift/writer.h"
#include "translators/core/job_fields.h"

namespace jobglot::skyshift {
namespace {

FieldRules UnsupportedFields() {
  constexpr Finding kOtherResult = {Code::kFieldDropped, v1::IMPACT_RESULT};
  constexpr absl::string_view kNoQueues = "SkyShift has no queues, accounts or priorities";
  constexpr absl::string_view kNoNodes = "SkyShift chooses clusters, not nodes";
  constexpr absl::string_view kUseFilter =
      "choose the clusters by a filter in native_configs.skyshift.placement";
  constexpr absl::string_view kNoClock = "SkyShift never stops a job for its time";
  constexpr absl::string_view kUseTimeout = "start the command through `timeout`";
  constexpr absl::string_view kStartsAtOnce = "a SkyShift job starts as soon as there is room";
  constexpr absl::string_view kSubmitLater = "submit it when it is due";
  constexpr absl::string_view kFixedSize = "a SkyShift job has a fixed number of replicas";
  constexpr absl::string_view kNoTasks =
      "a replica starts its command once, and the job's own launcher starts the tasks";
  constexpr absl::string_view kMultiplied =
      "SkyShift counts for each replica: this is multiplied out";
  constexpr absl::string_view kNoOthers = "SkyShift counts only CPUs, GPUs, memory and disk";
  constexpr absl::string_view kNoProbes = "SkyShift does not probe a running program";
  constexpr absl::string_view kExitInstead = "let the program exit when it is unhealthy";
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

class SkyShiftBackend final : public Backend {
 public:
  const BackendTraits& traits() const override { return traits_; }

  Likeness Recognize(const Sample& sample) const override {
    Likeness likeness = Likeness::kNone;
    for (const Sample::Object& object : sample.objects) {
      if (!object.api_version.empty()) return Likeness::kNone;
      if (absl::EqualsIgnoreCase(object.kind, "Job") || object.kind == "JobList") {
        likeness = Likeness::kLikely;
      } else if (!object.kind.empty() &&
                 std::count(object.keys.begin(), object.keys.end(), "spec") > 0) {
        likeness = std::max(likeness, Likeness::kPossible);
      }
    }
    // So that a file with a syntax error is reported as that.
    const bool broken = sample.objects.empty() && !absl::StrContains(sample.text, "apiVersion") &&
                        absl::StartsWith(sample.text, "kind: Job");
    return broken ? Likeness::kPossible : likeness;
  }

  absl::StatusOr<std::vector<ParsedJob>> Read(absl::string_view text, const Context& context,
                                              Report& report) const override {
    return ReadJobs(text, context, report);
  }

  absl::StatusOr<std::vector<v1::Document>> Write(const v1::Job& job, const Context& context,
                                                  Report& report) const override {
    return WriteJob(job, context.limits, report);
  }

  std::string UncheckedField(const v1::Job& job) const override {
    if (NativeConfigOf(job, kManager) != nullptr) return "native_configs.skyshift";
    if (NativeConfigOf(job.groups(0), kManager) != nullptr)
      return JoinPath(GroupField(0), "native_configs.skyshift");
    if (NativeConfigOf(job.groups(0).containers(0), kManager) != nullptr)
      return ContainerId().Field("native_configs.skyshift");
    return job.companions().empty() ? "" : "companions";
  }

  void PackEnvironment(v1::Job& job, const BackendTraits& /*target*/, const Context& /*context*/,
                       Report& report) const override {
    skyshift::PackEnvironment(job, report);
  }

  bool UnpackEnvironment(v1::Job& job, Report& /*report*/) const override {
    return skyshift::UnpackEnvironment(job);
  }

  std::string NativeHint(absl::string_view key) const override {
    if (key == "placement")
      return "it chooses among clusters; submit the job to one that it allows";
    if (key == "Service") return "expose the ports at the target, or give clients the node's name";
    return "";
  }

  NativeLoss LossOfNative(absl::string_view key, const Context& /*context*/) const override {
    const bool only_places = key == "placement" || key == "FilterPolicy" || key == "Namespace";
    return {.impact = only_places ? v1::IMPACT_HANDLING : v1::IMPACT_PREREQUISITE};
  }

 private:
  BackendTraits traits_ = {
      .name = std::string(kManager),
      .description = "SkyShift's job file",
      .file_extension = ".yaml",
      .document_separator = "---\n",
      .needs_image = true,
      .carries_native_configs = true,
      .holds_one_group = true,
      .reserves_amounts = true,
      .native_sections = {"metadata", "spec"},
      .unsupported = UnsupportedFields(),
  };
};

}  // namespace

std::shared_ptr<const Backend> NewBackend() { return std::make_shared<SkyShiftBackend>(); }

}  // namespace jobglot::skyshift
