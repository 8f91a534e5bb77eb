#include "translators/backends/ray/backend.h"

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/backends/ray/request.h"
#include "translators/backends/ray/site_settings.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/status_macros.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"
#include "translators/ray_job/entrypoint.h"
#include "translators/ray_job/prelude.h"
#include "translators/ray_job/variables.h"

namespace jobglot::ray {
namespace {

FieldRules FieldsOutsideRequest() {
  constexpr Finding kOtherResult = {Code::kFieldDropped, v1::IMPACT_RESULT};
  constexpr absl::string_view kNoQueue =
      "Ray starts a job at once, and has no queues or priorities";
  constexpr absl::string_view kChooseCluster = "submit to the cluster that should run it";
  constexpr absl::string_view kSubmitLater = "submit the job when it should start";
  constexpr absl::string_view kNoMetadata = "Ray keeps metadata only for the whole job";
  constexpr absl::string_view kMoveUp = "move these to the job's annotations";
  constexpr absl::string_view kByResource = "Ray chooses the nodes by their resources";
  constexpr absl::string_view kUseResource =
      "give those nodes a custom resource, and ask for it under resources.other";
  constexpr absl::string_view kFixedSize = "the number of replicas never changes";
  constexpr absl::string_view kSetReplicas = "set replicas to the number that should run";
  return {
      {"namespace", "a Ray cluster has one scope for all jobs", "", Code::kRenamed},
      {"queue", kNoQueue, kChooseCluster},
      {"priority_class", kNoQueue, kChooseCluster},
      {"priority", kNoQueue, kChooseCluster},
      {"account", "Ray charges no accounts", "record it in an annotation"},
      {"suspended", "Ray cannot hold a job", kSubmitLater, kOtherResult},
      {"schedule", "Ray runs the job once", "submit it from cron", kOtherResult},
      {"dependencies", "a Ray job waits for no other", kSubmitLater, kOtherResult},
      {"logs", "all output goes to the job's log", "read it with `ray job logs`"},
      {"data", "Ray moves no data for a job", "copy it in the program", kOtherResult},
      {"groups.labels", kNoMetadata, kMoveUp},
      {"groups.annotations", kNoMetadata, kMoveUp},
      {"groups.min_replicas", kFixedSize, kSetReplicas},
      {"groups.max_replicas", kFixedSize, kSetReplicas},
      {"groups.placement.node_selector", kByResource, kUseResource},
      {"groups.placement.features", kByResource, kUseResource},
      {"groups.placement.tolerations", kByResource, kUseResource},
      {"groups.placement.flavor", kByResource, kUseResource},
  };
}

bool NamesRay(const v1::Container& container) {
  if (Mentions(container, "RAY_ADDRESS")) return true;
  const std::string text = ray_job::EntrypointOf(container);
  return absl::c_any_of(absl::StrSplit(text, absl::ByAnyChar(" \t\n\"';,.&|(/_")),
                        [](absl::string_view word) { return word == "ray" || word == "rllib"; });
}

void ReportMissingCluster(const v1::Container& container, ContainerId id,
                          const BackendTraits& target, Report& report) {
  const std::string field = id.Field(container.script().empty() ? "command" : "script");
  std::string hint =
      "ray.init() then starts one on that node alone: ask for what its tasks need, or describe "
      "the cluster in a RayJob";
  if (NamesRay(container)) {
    report.Add(Code::kHostDependency, field,
               absl::StrCat("the entrypoint uses Ray, and ", target.name, " runs no Ray cluster"),
               std::move(hint));
  } else if (Mentions(container, "python")) {
    report.Add(Code::kAssumed, field,
               absl::StrCat("the program runs on ", target.name, " without a Ray cluster"),
               std::move(hint));
  }
}

// Variables that Ray would expand become a wrapper.
void PackNativeVariables(v1::Job& job) {
  const auto native = job.mutable_native_configs()->find(std::string(ray_job::kRay));
  if (native == job.mutable_native_configs()->end() || job.groups_size() > 1 ||
      job.groups(0).containers_size() + job.groups(0).init_containers_size() > 1) {
    return;
  }
  auto& request = *native->second.mutable_fields();
  const auto found = request.find("runtime_env");
  if (found == request.end() || !found->second.has_struct_value()) return;
  google::protobuf::Struct& runtime_env = *found->second.mutable_struct_value();
  ray_job::PackVariables(runtime_env, *job.mutable_groups(0)->mutable_containers(0));
  if (runtime_env.fields().empty()) request.erase(found);
}

void AddThreadCounts(v1::Job& job) {
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    if (!ray_job::TakesRaysThreadCount(container)) return;
    v1::EnvVar& variable = *container.add_env();
    variable.set_name(std::string(ray_job::kThreadsVariable));
    variable.set_value(absl::StrCat(ray_job::RaysThreadCount(job.groups(id.group))));
  });
}

v1::Impact ImpactOfRuntimeEnv(absl::string_view key) {
  static constexpr auto kImpacts = std::to_array<std::pair<absl::string_view, v1::Impact>>({
      {"env_vars", v1::IMPACT_RESULT},
      {"worker_process_setup_hook", v1::IMPACT_RESULT},
      {"config", v1::IMPACT_NONE},
      {"excludes", v1::IMPACT_NONE},
      {"nsight", v1::IMPACT_HANDLING},
      {"_nsight", v1::IMPACT_HANDLING},
      {"_rocprof_sys", v1::IMPACT_HANDLING},
  });
  for (const auto& [name, impact] : kImpacts) {
    if (name == key) return impact;
  }
  // The others bring software or files.
  return v1::IMPACT_PREREQUISITE;
}

class RayBackend final : public Backend {
 public:
  const BackendTraits& traits() const override { return traits_; }

  Likeness Recognize(const Sample& sample) const override {
    if (sample.objects.empty() || !sample.objects.front().kind.empty()) return Likeness::kNone;
    const std::vector<std::string>& keys = sample.objects.front().keys;
    if (absl::c_linear_search(keys, "entrypoint")) return Likeness::kLikely;
    // So that a request whose "entrypoint" is misspelt gets that said.
    const bool any_key = absl::c_any_of(keys, [](const std::string& key) {
      const absl::string_view nearest = Nearest(key, kRequestKeys);
      return !nearest.empty() && nearest != "metadata";
    });
    return any_key ? Likeness::kPossible : Likeness::kNone;
  }

  absl::StatusOr<std::vector<ParsedJob>> Read(absl::string_view text, const Context& context,
                                              Report& report) const override {
    JOBGLOT_ASSIGN_OR_RETURN(
        std::vector<document::Node> requests,
        document::Parse(text, context.limits, report, document::Dialect::kPlain));
    std::vector<ParsedJob> jobs;
    jobs.reserve(requests.size());
    for (document::Node& request : requests) {
      ParsedJob& parsed = jobs.emplace_back(
          ReadRequest(request, SettingsOf(context.profile).site, context.limits, report));
      if (context.profile == nullptr) continue;
      report.set_origins(&parsed.origins);
      LeaveRaySite(parsed.job, *context.profile, report);
      report.set_origins(nullptr);
    }
    JOBGLOT_RETURN_IF_ERROR(report.status());
    return jobs;
  }

  absl::StatusOr<std::vector<v1::Document>> Write(const v1::Job& job, const Context& context,
                                                  Report& report) const override {
    const std::optional<v1::Job> named = WithSiteResources(job, context.profile, report);
    document::Node request = WriteRequest(named ? *named : job, SettingsOf(context.profile).site,
                                          context.profile, report);
    if (context.profile != nullptr) AddSiteOptions(job, *context.profile, request, report);
    JOBGLOT_RETURN_IF_ERROR(report.status());
    std::vector<v1::Document> documents(1);
    documents[0].set_name(absl::StrCat(job.name().empty() ? "job" : job.name(), ".ray.json"));
    documents[0].set_content(document::ToJson(request));
    return documents;
  }

  std::string UncheckedField(const v1::Job& job) const override {
    return NativeConfigOf(job, ray_job::kRay) == nullptr ? "" : "native_configs.ray";
  }

  void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& /*context*/,
                       Report& report) const override {
    if (target.provides_ray) return;
    ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
      ReportMissingCluster(container, id, target, report);
    });
    AddThreadCounts(job);
    PackNativeVariables(job);
  }

  NativeLoss LossOfNative(absl::string_view key, const Context& /*context*/) const override {
    if (!absl::ConsumePrefix(&key, "runtime_env.")) return {};
    return {.impact = ImpactOfRuntimeEnv(key)};
  }

  std::string NativeHint(absl::string_view key) const override {
    if (absl::ConsumePrefix(&key, "runtime_env.")) return ray_job::HintForRuntimeEnv(key);
    return key == "entrypoint_label_selector" ? "choose the nodes with placement" : "";
  }

  std::shared_ptr<const Settings> LoadSettings(const document::Cursor& section,
                                               const LoadOptions& /*options*/) const override {
    return LoadRaySettings(section);
  }

 private:
  const BackendTraits traits_ = {
      .name = std::string(ray_job::kRay),
      .description = "A request to Ray's Jobs API",
      .file_extension = ".json",
      .provides_ray = true,
      .reserves_amounts = true,
      .native_sections = {"metadata", "runtime_env"},
      .unsupported = FieldsOutsideRequest(),
  };
};

}  // namespace

std::shared_ptr<const Backend> NewBackend() { return std::make_shared<RayBackend>(); }

}  // namespace jobglot::ray
