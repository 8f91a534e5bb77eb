#include "translators/backends/ray/request.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/chars.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/document/cursor.h"
#include "translators/document/merge.h"
#include "translators/document/struct.h"

namespace jobglot::ray {
namespace {

using document::Cursor;
using document::Node;
using ray_job::kRay;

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

}  // namespace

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

}  // namespace jobglot::ray
