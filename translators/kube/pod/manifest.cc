#include "translators/kube/pod/manifest.h"

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/core/backend.h"
#include "translators/core/chars.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/core/status_macros.h"
#include "translators/document/cursor.h"
#include "translators/document/emit.h"
#include "translators/document/node.h"
#include "translators/document/parse.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/requirements.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/server_fields.h"

namespace jobglot::pod {
namespace {

using document::Node;

absl::string_view MetadataText(const Node& object, absl::string_view key) {
  return Below(object, {"metadata"}).TextAt(key);
}

bool HasType(const Node& object) {
  return !object.TextAt("apiVersion").empty() && !object.TextAt("kind").empty();
}

// Any group may define kinds, so only their form is checked. Those of the core group are known.
void CheckKind(const Node& object, const std::string& path, Report& report) {
  static constexpr auto kCoreKinds = std::to_array<absl::string_view>(
      {"Binding", "ConfigMap", "Endpoints", "Event", "LimitRange", "List", "Namespace", "Node",
       "PersistentVolume", "PersistentVolumeClaim", "Pod", "PodTemplate", "ReplicationController",
       "ResourceQuota", "Secret", "Service", "ServiceAccount"});
  const absl::string_view kind = object.TextAt("kind");
  const bool core = object.TextAt("apiVersion") == "v1";
  static constexpr CharSet kInKind = CharSet::AlnumAnd("-");
  if (core ? absl::c_linear_search(kCoreKinds, kind) : kInKind.HasAll(kind)) return;
  std::string hint = core
                         ? "check it, and apiVersion: a Job is in batch/v1, a Deployment in apps/v1"
                         : "a kind has only letters and digits, like CronJob";
  if (const absl::string_view nearest = Nearest(kind, kCoreKinds);
      core && !nearest.empty() && kind != "Job") {
    hint = absl::StrCat("did you mean ", Quoted(nearest), "?");
  }
  report.AddAt(Code::kInvalidValue, {JoinPath(path, "kind"), object.Find("kind")->line()},
               absl::StrCat(Quoted(object.TextAt("apiVersion")), " has no kind ", Quoted(kind)),
               std::move(hint));
}

void CollectObjects(Node node, const std::string& path, std::vector<Object>& objects,
                    Report& report) {
  if (!HasType(node)) {
    const absl::string_view missing = node.TextAt("kind").empty() ? "kind" : "apiVersion";
    report.AddAt(Code::kMissingField, {JoinPath(path, missing), node.line()},
                 absl::StrCat("this is no Kubernetes object: it has no ", missing),
                 R"(start it with lines such as "apiVersion: batch/v1" and "kind: Job")");
    return;
  }
  absl::string_view kind = node.TextAt("kind");
  Node* items = node.Find("items");
  if (!absl::ConsumeSuffix(&kind, "List") || items == nullptr || !items->is_list()) {
    CheckKind(node, path, report);
    RemoveServerFields(node, path, report);
    objects.push_back({std::move(node), path});
    return;
  }
  int index = 0;
  for (Node& item : items->children()) {
    // The API's own lists, such as a JobList, state the type only once.
    if (item.is_map() && !kind.empty() && !HasType(item)) {
      item.Set("apiVersion", Node::String(node.TextAt("apiVersion")));
      item.Set("kind", Node::String(kind));
    }
    CollectObjects(std::move(item), JoinPath(path, "items", index++), objects, report);
  }
}

bool CanServe(const Object& object, const v1::Job& job) {
  return job.namespace_().empty() || object.Metadata("namespace") == job.namespace_();
}

// By name, the jobs that refer to a config map.
using ConfigMapUsers = absl::flat_hash_map<absl::string_view, std::vector<ParsedJob*>>;

ConfigMapUsers FindConfigMapUsers(absl::Span<ParsedJob> jobs) {
  ConfigMapUsers users;
  for (ParsedJob& parsed : jobs) {
    const auto use = [&](absl::string_view name) {
      std::vector<ParsedJob*>& of_name = users[name];
      if (of_name.empty() || of_name.back() != &parsed) of_name.push_back(&parsed);
    };
    for (const v1::TaskGroup& group : parsed.job.groups()) {
      for (const v1::Volume& volume : group.volumes()) use(volume.config_map().name());
    }
    ForEachContainer(parsed.job, [&](const v1::Container& container, ContainerId /*id*/) {
      for (const v1::EnvVar& variable : container.env()) use(variable.config_map().name());
      for (const v1::EnvSource& set : container.env_from()) use(set.config_map());
    });
  }
  return users;
}

// Each job that uses a config map gets a copy, so a small file could ask for a huge result.
void ShareConfigMap(const Object& object, absl::Span<ParsedJob* const> users, Report& report) {
  ReadConfigMap(object.node, object.path, *users.front(), report);
  if (users.size() == 1) return;
  const size_t bytes = users.front()->job.config_maps().rbegin()->SpaceUsedLong();
  if (!report.Spend((users.size() - 1) * bytes)) return;
  for (ParsedJob* user : users.subspan(1)) ReadConfigMap(object.node, object.path, *user, report);
}

// Returns whether any job has taken it.
bool AttachConfigMap(Object& object, ConfigMapUsers& users, ParsedJob& first, Report& report) {
  const absl::string_view name = object.Metadata("name");
  if (name.empty()) return false;
  if (!CheckObject(object.node, "ConfigMap", object.path, report)) return true;
  // A job that is served leaves the list, so that it takes no second one of that name.
  std::vector<ParsedJob*>& waiting = users.try_emplace(name, 1, &first).first->second;
  const auto served = absl::c_stable_partition(
      waiting, [&](ParsedJob* user) { return !CanServe(object, user->job); });
  const bool taken = served != waiting.end();
  if (taken)
    ShareConfigMap(object, absl::MakeSpan(waiting).subspan(served - waiting.begin()), report);
  waiting.erase(served, waiting.end());
  return taken;
}

bool Selects(const Node& selector, const v1::Job& job) {
  return absl::c_any_of(job.groups(), [&](const v1::TaskGroup& group) {
    return absl::c_all_of(selector.children(), [&](const Node& label) {
      const bool names_job = label.key() == "job-name" || label.key() == kJobNameLabel;
      return names_job ? label.text() == job.name() : HasLabel(group.labels(), label);
    });
  });
}

// Finds the job whose pods an object such as a Service selects, without trying every job.
class JobsByLabel {
 public:
  explicit JobsByLabel(absl::Span<ParsedJob> jobs) {
    for (ParsedJob& parsed : jobs) {
      const auto add = [&](absl::string_view key, absl::string_view value) {
        std::vector<ParsedJob*>& list = jobs_[{parsed.job.namespace_(), key, value}];
        if (list.empty() || list.back() != &parsed) list.push_back(&parsed);
      };
      add("", "");  // An empty selector selects every job.
      add("job-name", parsed.job.name());
      add(kJobNameLabel, parsed.job.name());
      for (const v1::TaskGroup& group : parsed.job.groups()) {
        for (const auto& [key, value] : group.labels()) add(key, value);
      }
    }
  }

  // The first such job in the object's namespace or in none. Null if there is no such job.
  ParsedJob* SelectedBy(const Object& object) {
    const Node* selector = Below(object.node, {"spec"}).Find("selector");
    if (selector == nullptr) return nullptr;
    if (const Node* labels = selector->Find("matchLabels")) selector = labels;
    ParsedJob* own = FirstIn(object.Metadata("namespace"), *selector);
    ParsedJob* any = FirstIn("", *selector);
    return own == nullptr || (any != nullptr && any < own) ? any : own;
  }

 private:
  // Tries only the jobs that have the selector's rarest label.
  ParsedJob* FirstIn(absl::string_view space, const Node& selector) {
    absl::Span<ParsedJob* const> candidates = jobs_[{space, "", ""}];
    for (const Node& label : selector.children()) {
      const std::vector<ParsedJob*>& list = jobs_[{space, label.key(), label.text()}];
      if (list.size() < candidates.size()) candidates = list;
    }
    for (ParsedJob* candidate : candidates) {
      if (Selects(selector, candidate->job)) return candidate;
    }
    return nullptr;
  }

  // By namespace, key and value.
  std::map<std::array<absl::string_view, 3>, std::vector<ParsedJob*>> jobs_;
};

// A Struct has no order. People expect the type and the name first.
Node CompanionNode(const v1::Companion& companion) {
  Node object = document::FromStruct(companion.object());
  absl::c_stable_partition(object.children(), [](const Node& entry) {
    return entry.key() == "apiVersion" || entry.key() == "kind" || entry.key() == "metadata";
  });
  return object;
}

// Gives the objects that no job has consumed to the jobs: a config map to each job that uses it,
// another object to the job whose pods it selects, and what is left to the first job.
void AttachCompanions(std::vector<Object>& objects, absl::Span<ParsedJob> jobs, Report& report) {
  if (absl::c_all_of(objects, [](const Object& each) { return each.consumed; })) return;
  ConfigMapUsers users = FindConfigMapUsers(jobs);
  JobsByLabel by_label(jobs);
  for (Object& object : objects) {
    if (object.consumed) continue;
    if (object.Is("v1", "ConfigMap") && AttachConfigMap(object, users, jobs.front(), report))
      continue;
    ParsedJob* owner = by_label.SelectedBy(object);
    AddCompanion(document::Cursor(object.node, object.path, report), kManager,
                 {object.path.empty() ? "kind" : object.path, object.node.line()},
                 owner == nullptr ? jobs.front() : *owner);
  }
}

Place PlaceOfFirstKind(const std::vector<Object>& objects) {
  if (objects.empty()) return {};
  return {JoinPath(objects.front().path, "kind"), objects.front().node.Find("kind")->line()};
}

std::string HintForKinds(const std::vector<Object>& objects, absl::string_view format) {
  std::vector<absl::string_view> types;
  std::string guess;
  for (const Kind& known : Kinds()) {
    if (known.format != format) continue;
    types.push_back(known.type);
    const auto is_like = [&](const Object& object) {
      return absl::EqualsIgnoreCase(known.kind, object.node.TextAt("kind"));
    };
    if (!guess.empty() || absl::c_none_of(objects, is_like)) continue;
    guess = absl::StrCat("did you mean \"apiVersion: ", known.api_version,
                         "\" with \"kind: ", known.kind, "\"?");
  }
  if (!guess.empty()) return guess;
  return absl::StrCat("the workloads that can be read are ", absl::StrJoin(types, ", "));
}

void ReportNoWorkload(const std::vector<Object>& objects, absl::string_view format,
                      Report& report) {
  constexpr size_t kMostNamed = 8;
  std::vector<std::string> found;
  for (const Object& object : objects) {
    std::string type =
        Quoted(absl::StrCat(object.node.TextAt("apiVersion"), " ", object.node.TextAt("kind")));
    if (found.size() < kMostNamed && !absl::c_linear_search(found, type))
      found.push_back(std::move(type));
  }
  report.AddAt(Code::kNoJob, PlaceOfFirstKind(objects),
               absl::StrCat("the file holds no workload that can be read",
                            found.empty() ? "" : ", only ", absl::StrJoin(found, ", ")),
               HintForKinds(objects, format));
}

}  // namespace

absl::string_view Object::Metadata(absl::string_view key) const { return MetadataText(node, key); }

absl::StatusOr<std::vector<Object>> ReadObjects(absl::string_view text, const Context& context,
                                                Report& report) {
  JOBGLOT_ASSIGN_OR_RETURN(std::vector<Node> documents,
                           document::ParseOnce(text, context, report, document::Dialect::kKubectl));
  std::vector<Object> objects;
  for (Node& node : documents) CollectObjects(std::move(node), "", objects, report);
  return objects;
}

absl::StatusOr<std::vector<ParsedJob>> ReadJobs(WorkloadReader read, absl::string_view text,
                                                const Context& context, Report& report) {
  JOBGLOT_ASSIGN_OR_RETURN(std::vector<Object> objects, ReadObjects(text, context, report));
  std::vector<ParsedJob> jobs = read(objects, context, report);
  if (!jobs.empty()) AttachCompanions(objects, absl::MakeSpan(jobs), report);
  JOBGLOT_RETURN_IF_ERROR(report.status());
  return jobs;
}

void AddCompanion(const document::Cursor& object, absl::string_view manager, const Place& place,
                  ParsedJob& owner) {
  owner.origins.Record(JoinPath("", "companions", owner.job.companions_size()), place);
  v1::Companion& companion = *owner.job.add_companions();
  companion.set_manager(std::string(manager));
  *companion.mutable_object() = document::ToStruct(object.node(), object.path(), object.report());
}

std::vector<v1::Document> WriteCompanions(const v1::Job& job, Report& report) {
  std::vector<v1::Document> documents;
  // Of two config maps with one name, the reader makes the later a companion. It must stay later.
  std::vector<v1::Document> later;
  int namespaces = 0;
  const auto write = [&](const Node& object) {
    NoteProvided(object, job.namespace_(), report);
    return ToDocument(object, report);
  };
  for (int i = 0; i < job.companions_size(); ++i) {
    if (job.companions(i).manager() != kManager) continue;
    Node object = CompanionNode(job.companions(i));
    if (!HasType(object)) {
      report.Add(Code::kMissingField, JoinPath("", "companions", i),
                 "a Kubernetes object needs apiVersion and kind", "add both");
    }
    if (const std::string name(MetadataText(object, "name"));
        object.TextAt("kind") == "ConfigMap" && FindConfigMap(job, name) != nullptr) {
      object.At("metadata").Set("name", Node::String(ConfigMapName(job, name)));
      later.push_back(write(object));
      continue;
    }
    const bool first = object.TextAt("kind") == "Namespace";
    documents.insert(first ? documents.begin() + namespaces++ : documents.end(), write(object))
        ->set_role(v1::ROLE_COMPANION);
  }
  for (int i = 0; i < job.config_maps_size(); ++i) {
    documents.push_back(write(WriteConfigMap(job, i, report)));
  }
  documents.insert(documents.end(), later.begin(), later.end());
  return documents;
}

Node NewObject(absl::string_view api_version, absl::string_view kind, absl::string_view name,
               const v1::Job& job) {
  Node object = MapOf("apiVersion", api_version);
  object.Add("kind", kind);
  AddText(object.Add("metadata", MapOf("name", name)), "namespace", job.namespace_());
  return object;
}

Node NewWorkload(absl::string_view api_version, absl::string_view kind, const std::string& name,
                 const v1::Job& job) {
  Node object =
      NewObject(api_version, kind, HasSpelling(job, kGenerateName) ? name + "-" : name, job);
  if (GeneratesName(job)) object.At("metadata").At("name").set_key("generateName");
  return object;
}

v1::Document ToDocument(const Node& object, Report& report, absl::string_view extension) {
  absl::string_view name = MetadataText(object, "name");
  if (name.empty()) name = absl::StripSuffix(MetadataText(object, "generateName"), "-");
  v1::Document document;
  document.set_name(absl::StrCat(name, name.empty() ? "" : ".",
                                 absl::AsciiStrToLower(object.TextAt("kind")), extension));
  document.set_content(document::ToYaml(object, report));
  if (object.TextAt("kind") == "Service" || object.TextAt("kind") == "ConfigMap")
    document.set_role(v1::ROLE_SUPPORT);
  NoteRequirements(object, report);
  return document;
}

void ForEachWorkload(std::vector<Object>& objects, absl::string_view format, Report& report,
                     absl::FunctionRef<void(Object&, const Kind&)> read) {
  bool any = false;
  for (Object& object : objects) {
    const Kind* kind = FindKind(object.node.TextAt("apiVersion"), object.node.TextAt("kind"));
    if (object.consumed || kind == nullptr || kind->format != format) continue;
    object.consumed = any = true;
    read(object, *kind);
  }
  if (!any && !report.has_errors()) ReportNoWorkload(objects, format, report);
}

}  // namespace jobglot::pod
