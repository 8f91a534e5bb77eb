#include "translators/backends/ray/backend.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/ray/request.h"
#include "translators/backends/ray/site_settings.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/status_macros.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"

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

Likeness Recognize(const Sample& sample) {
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

absl::StatusOr<std::vector<ParsedJob>> ReadRequests(absl::string_view text, const Context& context,
                                                    Report& report) {
  JOBGLOT_ASSIGN_OR_RETURN(std::vector<document::Node> requests,
                           document::ParseOnce(text, context, report, document::Dialect::kPlain));
  std::vector<ParsedJob> jobs;
  jobs.reserve(requests.size());
  for (document::Node& request : requests) {
    ParsedJob& parsed = jobs.emplace_back(
        ReadRequest(request, SettingsOf(context.profile).site, context.limits, report));
    if (context.profile == nullptr) continue;
    report.set_origins(&parsed.origins);
    TakeSiteResources(parsed.job, *context.profile, report);
    report.set_origins(nullptr);
  }
  JOBGLOT_RETURN_IF_ERROR(report.status());
  return jobs;
}

absl::StatusOr<std::vector<v1::Document>> WriteForSite(const v1::Job& job, const Context& context,
                                                       Report& report) {
  const std::optional<v1::Job> named = WithSiteResources(job, context.profile, report);
  document::Node request =
      WriteRequest(named ? *named : job, SettingsOf(context.profile).site, context.profile, report);
  if (context.profile != nullptr) AddSiteOptions(job, *context.profile, request, report);
  JOBGLOT_RETURN_IF_ERROR(report.status());
  std::vector<v1::Document> documents(1);
  documents[0].set_name(absl::StrCat(job.name().empty() ? "job" : job.name(), ".ray.json"));
  documents[0].set_content(document::ToJson(request, report));
  return documents;
}

std::string UncheckedField(const v1::Job& job) {
  return NativeConfigOf(job, ray_job::kRay) == nullptr ? "" : "native_configs.ray";
}

std::string SubmissionOf(const v1::Document& written) {
  const std::string id(document::ParseWritten(written.content()).TextAt("submission_id"));
  return id.empty() ? "" : absl::StrCat("the submission \"", id, "\"");
}

}  // namespace

Backend NewBackend() {
  return {
      .traits = {.name = std::string(ray_job::kRay),
                 .description = "A request to Ray's Jobs API",
                 .file_extension = ".json",
                 .replica = ReplicaKind::kProcess,
                 .sets_thread_count = true,
                 .unsupported = FieldsOutsideRequest()},
      .format = {.recognize = Recognize,
                 .read = ReadRequests,
                 .write = WriteForSite,
                 .unchecked_field = UncheckedField,
                 .object_of = SubmissionOf},
      .emulation = {.pack = PackEnvironment,
                    .loss_of_native = LossOfNative,
                    .native_sections = {"metadata", "runtime_env"}},
      .site_settings = {.load = [](auto& section, auto&) { return LoadRaySettings(section); }},
  };
}

}  // namespace jobglot::ray
