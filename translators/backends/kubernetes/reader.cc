#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/backend.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/kinds/training_runtime.h"
#include "translators/backends/kubernetes/runtime_pods.h"
#include "translators/backends/kubernetes/workloads.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/merge.h"
#include "translators/document/node.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/site_defaults/fit_to_site.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;

bool HasLimitPerIndex(const document::Node& object) {
  return !Below(object, {"spec", "backoffLimitPerIndex"}).is_null() ||
         !Below(object, {"spec", "jobTemplate", "spec", "backoffLimitPerIndex"}).is_null();
}

ParsedJob ReadWorkload(pod::Object& object, const pod::Kind& kind, const Profile* profile,
                       Report& report) {
  ParsedJob parsed;
  v1::Job& job = parsed.job;
  const OperatorKind* operated = FindOperatorKind(kind.type);
  // The API server drops the null entries of a custom kind.
  if (operated != nullptr) document::DropNulls(object.node);
  if (operated != nullptr && operated->upgrade != nullptr) operated->upgrade(object.node, job);
  if (!pod::CheckObject(object.node, kind.type, object.path, report)) return parsed;
  const bool counts_each_pod = HasLimitPerIndex(object.node);
  std::optional<v1::Array> array;
  if (operated == nullptr) {
    array = ReduceRuntimeJob(object.node);
    job.add_groups();
  } else {
    job.add_spellings(SpellingOf(*operated));
    if (operated->prepare != nullptr) operated->prepare(object.node);
  }
  const site_defaults::SiteTerms site_terms(profile, object.node);
  const Cursor source = Cursor(object.node, object.path, report, &parsed.origins).For("");
  source.At("apiVersion").Take();
  source.At("kind").Take("kind");
  job.set_written_for(std::string(pod::kManager));
  pod::ReadName(source.Map("metadata"), job);
  (operated == nullptr ? WorkloadKindOf(kind.type).read : operated->read)(source, job,
                                                                          parsed.origins);
  pod::KeepNative(source, kind.type, *job.mutable_native_configs(), parsed.origins);
  site_terms.AddTo(job);
  if (array) {
    *job.mutable_array() = *std::move(array);
    if (counts_each_pod) job.mutable_retries()->set_scope(v1::RETRY_SCOPE_ELEMENT);
  }
  return parsed;
}

// The first place below `node` where a number is still a template's placeholder, such as ${NODES}.
std::optional<Place> FindPlaceholder(const document::Node& node, const pod::SchemaField& field,
                                     const std::string& path) {
  const bool wants_number = field.type == "integer" || field.type == "quantity";
  if (wants_number && node.is_string() && absl::StartsWith(node.text(), "$"))
    return Place{path, node.line()};
  int index = 0;
  for (const document::Node& child : node.children()) {
    const bool is_item = field.form != pod::SchemaField::Form::kOne;
    const pod::SchemaField own =
        is_item ? pod::SchemaField{"", "", pod::SchemaField::Form::kOne, field.type}
                : pod::FieldOf(field.type, child.key());
    if (own.type == "any" || own.type == "string") continue;
    if (auto found = FindPlaceholder(
            child, own, node.is_list() ? JoinPath(path, "", index++) : JoinPath(path, child.key())))
      return found;
  }
  return std::nullopt;
}

// Marks as consumed, and returns, the operators' workloads that are still templates. Beside other
// workloads they travel as companions, as any kind does that cannot be read.
std::vector<pod::Object*> SetTemplatesAside(std::vector<pod::Object>& objects, Report& report) {
  std::vector<std::pair<pod::Object*, Place>> templates;
  bool has_others = false;
  for (pod::Object& object : objects) {
    const pod::Kind* kind =
        pod::FindKind(object.node.TextAt("apiVersion"), object.node.TextAt("kind"));
    if (kind == nullptr || kind->format != pod::kManager) continue;
    std::optional<Place> place;
    if (FindOperatorKind(kind->type) != nullptr)
      place = FindPlaceholder(object.node, {"", "", pod::SchemaField::Form::kOne, kind->type},
                              object.path);
    has_others |= !place;
    if (place) templates.emplace_back(&object, *std::move(place));
  }
  std::vector<pod::Object*> aside;
  for (const auto& [object, place] : templates) {
    report.AddAt(
        has_others ? Finding(Code::kSuspiciousValue, v1::IMPACT_PREREQUISITE) : Code::kWrongType,
        place,
        absl::StrCat("this is a template's placeholder and no number, so the ",
                     object->node.TextAt("kind"), " cannot be read as a job"),
        "fill the template in first, as with `envsubst`");
    object->consumed = true;
    aside.push_back(object);
  }
  return aside;
}

void ReadBackServices(std::vector<pod::Object>& objects, std::vector<ParsedJob>& jobs) {
  using Key = std::pair<std::string, std::string>;
  absl::flat_hash_map<Key, v1::Job*> owners;
  for (ParsedJob& parsed : jobs) {
    if (OperatorKindOf(parsed.job) != nullptr) continue;
    owners.try_emplace({parsed.job.namespace_(), parsed.job.name()}, &parsed.job);
  }
  absl::flat_hash_map<Key, std::vector<pod::Object*>> services;
  for (pod::Object& object : objects) {
    if (!object.Is("v1", "Service")) continue;
    services[Key(object.Metadata("namespace"), object.Metadata("name"))].push_back(&object);
  }
  for (const auto& [key, same] : services) {
    const auto owner = owners.find(key);
    // A Service that is stated twice stays as it is, so that the later one still wins.
    if (same.size() == 1 && owner != owners.end())
      same.front()->consumed = ReadBackService(same.front()->node, *owner->second);
  }
}

}  // namespace

std::vector<ParsedJob> ReadWorkloads(std::vector<pod::Object>& objects, const Context& context,
                                     Report& report) {
  std::vector<ParsedJob> jobs;
  const std::vector<pod::Object*> templates = SetTemplatesAside(objects, report);
  auto joined = JoinOwnRuntimes(objects);
  pod::ForEachWorkload(objects, pod::kManager, report,
                       [&](pod::Object& object, const pod::Kind& kind) {
                         jobs.push_back(ReadWorkload(object, kind, context.profile, report));
                         for (std::string& spelling : joined[&object])
                           jobs.back().job.add_spellings(std::move(spelling));
                       });
  for (pod::Object* object : templates) object->consumed = false;
  if (absl::c_any_of(jobs, [](const ParsedJob& each) { return each.job.groups().empty(); }))
    return {};
  AttachRuntimes(objects, context, absl::MakeSpan(jobs), report);
  ReadBackServices(objects, jobs);
  return jobs;
}

}  // namespace jobglot::kubernetes
