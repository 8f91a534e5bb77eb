#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/backend.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/kinds/training_runtime.h"
#include "translators/backends/kubernetes/runtime_pods.h"
#include "translators/backends/kubernetes/workloads.h"
#include "translators/core/backend.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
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
  auto joined = JoinOwnRuntimes(objects);
  pod::ForEachWorkload(objects, pod::kManager, report,
                       [&](pod::Object& object, const pod::Kind& kind) {
                         jobs.push_back(ReadWorkload(object, kind, context.profile, report));
                         for (std::string& spelling : joined[&object])
                           jobs.back().job.add_spellings(std::move(spelling));
                       });
  if (absl::c_any_of(jobs, [](const ParsedJob& each) { return each.job.groups().empty(); }))
    return {};
  AttachRuntimes(objects, context, absl::MakeSpan(jobs), report);
  ReadBackServices(objects, jobs);
  return jobs;
}

}  // namespace jobglot::kubernetes
