#include "translators/backends/ray/backend.h"

#include <array>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/ray/site_settings.h"
#include "translators/core/chars.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/status_macros.h"
#include "translators/document/cursor.h"
#include "translators/document/emit.h"
#include "translators/document/merge.h"
#include "translators/document/node.h"
#include "translators/document/parse.h"
#include "translators/document/struct.h"
#include "translators/ray_job/work.h"

namespace jobglot::ray {
namespace {

using document::Cursor;
using document::Node;
using ray_job::kRay;

constexpr auto kRequestKeys = std::to_array<absl::string_view>(
    {"entrypoint", "submission_id", "job_id", "runtime_env", "metadata", "entrypoint_num_cpus",
     "entrypoint_num_gpus", "entrypoint_memory", "entrypoint_resources",
     "entrypoint_label_selector"});

constexpr absl::string_view kNativeField = "native_configs.ray";
constexpr absl::string_view kJobIdSpelling = "ray:job_id";

constexpr auto kRuntimeEnvKeys = std::to_array<absl::string_view>(
    {"conda", "config", "container", "env_vars", "excludes", "image_uri", "java_jars", "nsight",
     "_nsight", "pip", "py_executable", "py_modules", "_rocprof_sys", "uv",
     "worker_process_setup_hook", "working_dir"});

// The reader and the writer both check, and a key is reported once.
void ReportUnknownKeys(const Node& native, Report& report) {
  const auto check = [&](const Node& map, absl::Span<const absl::string_view> known,
                         absl::string_view parent, absl::string_view effect) {
    for (const Node& entry : map.children()) {
      if (!map.is_map() || absl::c_linear_search(known, entry.key())) continue;
      const std::string field = JoinPath(parent, entry.key());
      if (absl::c_any_of(report.diagnostics(),
                         [&](const v1::Diagnostic& each) { return each.field() == field; })) {
        continue;
      }
      report.Add(Code::kNativeUnknown, field,
                 absl::StrCat(Quoted(entry.key()), " is not a known key, so ", effect),
                 SuggestName(entry.key(), known));
    }
  };
  check(native, kRequestKeys, kNativeField, "Ray may refuse the request");
  check(Below(native, {"runtime_env"}), kRuntimeEnvKeys, JoinPath(kNativeField, "runtime_env"),
        "it has no effect unless a plugin takes it");
}

void CheckImageStandsAlone(const Node& request, Report& report) {
  for (const Node& entry : Below(request, {"runtime_env"}).children()) {
    if (entry.key() == "image_uri" || entry.key() == "env_vars" || entry.key() == "config")
      continue;
    report.Add(Code::kConflict, absl::StrCat(kNativeField, ".runtime_env.", entry.key()),
               absl::StrCat("Ray does not take ", Quoted(entry.key()), " together with an image"),
               "put it in the image, or remove the image");
  }
}

void ReportMisplacedNative(const v1::Job& job, Report& report) {
  ForEachNativeConfig(job, kRay, [&](const auto& /*settings*/, absl::string_view owner) {
    if (owner.empty()) return;
    report.Add(Code::kNativeNotApplied, JoinPath(owner, kNativeField),
               "a request has settings only for the whole job",
               "move these to the job's own native_configs");
  });
}

// The identifier becomes a part of URLs and of files' names.
std::string SubmissionIdOf(const v1::Job& job, Report& report) {
  constexpr size_t kLongest = 200;
  const std::string& name = job.name();
  if (IsReadFrom(job, kRay)) return name;
  const bool fits =
      name.size() <= kLongest && name[0] != '.' && CharSet::AlnumAnd("._-").HasAll(name);
  std::string id = fits ? name : ToDnsLabel(name);
  report.Add(fits ? Code::kConverted : Code::kRenamed, "name",
             absl::StrCat("the submission_id is ", Quoted(id), ", which a cluster takes only once"),
             "to run the job again, change or remove it, or run `ray job delete` first");
  return id;
}

Node MetadataOf(const v1::Job& job, Report& report) {
  Node metadata = document::FromStringMap(job.annotations());
  for (const auto* label : SortedEntries(job.labels())) {
    const auto other = job.annotations().find(label->first);
    if (other == job.annotations().end()) {
      metadata.Add(label->first, label->second);
    } else if (other->second != label->second) {
      report.Add(Code::kFieldDropped, JoinPath("labels", label->first),
                 "an annotation has the same key, and takes its place in the metadata",
                 "rename one of them");
    }
  }
  if (!job.labels().empty()) {
    report.Add(Code::kConverted, "labels", "labels become metadata, which selects nothing");
  }
  return metadata;
}

ParsedJob ReadRequest(Node& request, const ray_job::Site& site, const Limits& limits,
                      Report& report) {
  ParsedJob parsed;
  const Cursor root(request, "", report, &parsed.origins);
  if (!root.Expect(Node::Kind::kMap)) return parsed;
  v1::Job& job = parsed.job;
  ray_job::ReadWork({root.At("entrypoint"), root.At("runtime_env"), root.At("entrypoint_num_cpus"),
                     root.At("entrypoint_num_gpus"), root.At("entrypoint_memory"),
                     root.At("entrypoint_resources")},
                    site, limits, parsed);
  const bool old_key = !root.At("submission_id") && root.At("job_id");
  const char* const id_key = old_key ? "job_id" : "submission_id";
  job.set_name(root.TakeString(id_key, "name").value_or(""));
  if (old_key) job.add_spellings(std::string(kJobIdSpelling));
  for (auto& [key, value] : root.TakeStringMap("metadata", "annotations")) {
    (*job.mutable_annotations())[key] = std::move(value);
  }
  // Ray's own client sends these even when they are empty.
  for (const Cursor& part : {root.At("runtime_env").At("env_vars"), root.At("runtime_env"),
                             root.At("entrypoint_resources")}) {
    if (part && part.node().empty()) part.Take();
  }
  if (const std::optional<Node> rest = root.Rest(); rest && !rest->empty()) {
    (*job.mutable_native_configs())[std::string(kRay)] = document::ToStruct(*rest, "", report);
    document::RecordOrigins(*rest, "", std::string(kNativeField), parsed.origins);
    report.set_origins(&parsed.origins);
    ReportUnknownKeys(*rest, report);
    report.set_origins(nullptr);
  }
  return parsed;
}

Node WriteRequest(const v1::Job& job, const ray_job::Site& site, const Profile* profile,
                  Report& report) {
  ray_job::Work work = ray_job::WriteWork(job, site, profile, report);
  Node request;
  const auto add = [&](absl::string_view key, Node value) {
    if (value.is_number() || !value.empty()) request.Add(key, std::move(value));
  };
  if (!job.name().empty()) {
    request.Add(HasSpelling(job, kJobIdSpelling) ? "job_id" : "submission_id",
                SubmissionIdOf(job, report));
  }
  add("metadata", MetadataOf(job, report));
  request.Add("entrypoint", work.entrypoint);
  add("entrypoint_num_cpus", std::move(work.reservation.cpus));
  add("entrypoint_num_gpus", std::move(work.reservation.gpus));
  add("entrypoint_memory", std::move(work.reservation.memory));
  add("entrypoint_resources", std::move(work.reservation.other));
  add("runtime_env", std::move(work.runtime_env));

  ReportMisplacedNative(job, report);
  if (const google::protobuf::Struct* config = NativeConfigOf(job, kRay)) {
    const Node native = document::FromStruct(*config);
    ReportUnknownKeys(native, report);
    document::MergeNative(native, std::string(kNativeField), request, report);
    if (site.EntersImageOf(job)) CheckImageStandsAlone(request, report);
  }
  return request;
}

FieldRules FieldsOutsideRequest() {
  constexpr Finding kOtherResult = {Code::kFieldDropped, v1::IMPACT_RESULT};
  constexpr const char* kNoQueue =
      "Ray starts a job at once, and has no queues or priorities";
  constexpr const char* kChooseCluster = "submit to the cluster that should run it";
  constexpr const char* kSubmitLater = "submit the job when it should start";
  constexpr const char* kNoMetadata = "Ray keeps metadata only for the whole job";
  constexpr const char* kMoveUp = "move these to the job's annotations";
  constexpr const char* kByResource = "Ray chooses the nodes by their resources";
  constexpr const char* kUseResource =
      "give those nodes a custom resource, and ask for it under resources.other";
  constexpr const char* kFixedSize = "the number of replicas never changes";
  constexpr const char* kSetReplicas = "set replicas to the number that should run";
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
