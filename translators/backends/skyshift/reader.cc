#include "translators/backends/skyshift/reader.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/backends/skyshift/native.h"
#include "translators/backends/skyshift/resources.h"
#include "translators/backends/skyshift/run.h"
#include "translators/backends/skyshift/schema.h"
#include "translators/backends/skyshift/volumes.h"
#include "translators/core/job_fields.h"
#include "translators/core/status_macros.h"
#include "translators/document/cursor.h"
#include "translators/document/parse.h"
#include "translators/document/struct.h"

namespace jobglot::skyshift {
namespace {

using document::Cursor;
using document::Node;

constexpr absl::string_view kDefaultImage = "ubuntu:latest";

void RemoveBookkeeping(const Cursor& object) {
  std::vector<absl::string_view> removed;
  if (object.node().Erase("status")) removed.emplace_back("status");
  if (Node* metadata = object.node().Find("metadata"); metadata != nullptr && metadata->is_map()) {
    for (const absl::string_view key : {"creation_timestamp", "resource_version"}) {
      if (metadata->Erase(key)) removed.push_back(key);
    }
  }
  if (removed.empty()) return;
  object.At("kind").Add(Code::kServerFieldRemoved, absl::StrCat("left out what the server keeps: ",
                                                                absl::StrJoin(removed, ", ")));
}

// The server lists objects under a kind such as JobList.
void CollectObjects(const Cursor& object, std::vector<Cursor>& objects) {
  if (!object.Expect(Node::Kind::kMap)) return;
  const absl::string_view kind = object.node().TextAt("kind");
  if (kind.empty()) {
    object.Add(Code::kMissingField, "a SkyShift object needs a kind", R"(add "kind: Job")");
  } else if (absl::EndsWith(kind, "List")) {
    for (const Cursor& item : object.Items("objects")) CollectObjects(item, objects);
  } else {
    RemoveBookkeeping(object);
    objects.push_back(object);
  }
}

void ReadMetadata(const Cursor& metadata, v1::Job& job) {
  job.set_name(metadata.TakeString("name", "name").value_or(""));
  job.set_namespace_(metadata.TakeString("namespace", "namespace").value_or(""));
  for (auto& [key, value] : metadata.TakeStringMap("labels", "labels")) {
    (*job.mutable_labels())[key] = std::move(value);
  }
  for (auto& [key, value] : metadata.TakeStringMap("annotations", "annotations")) {
    (*job.mutable_annotations())[key] = std::move(value);
  }
}

// SkyShift starts each replica by itself, so one that fails stops no other.
void ReadLifeCycle(const Cursor& spec, v1::Job& job) {
  if (const auto replicas = spec.TakeInt32("replicas", "groups[0].replicas")) {
    job.mutable_groups(0)->set_replicas(*replicas);
  }
  const Cursor source = spec.At("restart_policy");
  if (!source) {
    source.Add(Code::kAssumed, "the restart policy is Always by default, so this is a service",
               "set restart_policy to Never for a job that is meant to end");
  }
  source.For("retries");
  const std::string policy = spec.TakeString("restart_policy", "kind").value_or("Always");
  if (policy == "Always") return job.set_kind(v1::JOB_KIND_SERVICE);
  v1::Retries& retries = *job.mutable_retries();
  if (policy == "Never") retries.set_limit(0);
  retries.set_in_place(policy == "OnFailure");
  if (job.groups(0).replicas() > 1) retries.set_scope(v1::RETRY_SCOPE_ELEMENT);
}

void ReadImage(const Cursor& spec, v1::Container& container) {
  if (!spec.At("image")) {
    spec.At("image").Add(Code::kAssumed,
                         absl::StrCat("SkyShift's default image is ", kDefaultImage));
  }
  container.set_image(spec.TakeString("image", "image").value_or(std::string(kDefaultImage)));
  const Cursor policy = spec.At("image_pull_policy");
  if (!policy) return;
  const auto* found = std::find(kPullPolicies.begin(), kPullPolicies.end(), policy.node().text());
  if (found != kPullPolicies.end()) {
    container.set_pull_policy(static_cast<v1::PullPolicy>(found - kPullPolicies.begin() + 1));
  }
  if (found != kPullPolicies.end() || policy.node().text().empty()) policy.Take("pull_policy");
}

void ReadContainer(const Cursor& spec, v1::Container& container) {
  ReadImage(spec, container);
  const Cursor envs = spec.Map("envs");
  for (const Cursor& entry : envs.Children()) {
    entry.Take(JoinPath("", "env", container.env_size()));
    v1::EnvVar& variable = *container.add_env();
    variable.set_name(entry.node().key());
    variable.set_value(entry.node().text());
  }
  if (envs) envs.Take("env");
  ReadRun(spec.TakeString("run", "command").value_or(""), container);
  if (!container.script().empty()) spec.TakeString("run", "script");
  for (const Cursor& port : spec.Items("ports")) {
    port.Take(JoinPath("", "ports", container.ports_size()));
    container.add_ports()->set_port(static_cast<int32_t>(port.node().as_int()));
  }
  if (const Cursor ports = spec.At("ports")) ports.Take("ports");
  ReadResources(spec, container);
}

// The server fills in empty lists, which say nothing.
void DropEmptyPlacement(const Cursor& placement) {
  if (!placement) return;
  const std::vector<Node>& lists = placement.node().children();
  if (std::all_of(lists.begin(), lists.end(), [](const Node& list) { return list.empty(); })) {
    placement.Take();
  }
}

void ReadJob(const Cursor& object, ParsedJob& parsed) {
  if (const Cursor pods = object.At("spec").At("template")) {
    pods.Add(Code::kUnknownField,
             "a SkyShift job has no template; this looks like a Kubernetes Job",
             R"(add "apiVersion: batch/v1", and read it as kubernetes)");
    return;
  }
  if (!CheckValue(object, "Job")) return;
  const Cursor source =
      Cursor(object.node(), object.path(), object.report(), &parsed.origins).For("");
  const Cursor spec = source.Map("spec");
  v1::Job& job = parsed.job;
  job.set_written_for(std::string(kManager));
  v1::TaskGroup& group = *job.add_groups();
  ReadMetadata(source.Map("metadata"), job);
  ReadLifeCycle(spec, job);
  ReadContainer(spec.For(ContainerId().Field()), *group.add_containers());
  ReadVolumes(spec.For(GroupField(0)), group);
  DropEmptyPlacement(spec.Map("placement"));
  ReadNative(spec, parsed);
}

bool SelectsJob(const Cursor& object, const v1::Job& job) {
  const Cursor selector = object.At("spec").At("selector");
  if (!selector) return false;
  const std::vector<Node>& labels = selector.node().children();
  return std::all_of(labels.begin(), labels.end(), [&](const Node& label) {
    const auto found = job.labels().find(label.key());
    return found != job.labels().end() && found->second == label.text();
  });
}

// To the job that it selects, or else to the first.
void AttachCompanion(const Cursor& object, std::vector<ParsedJob>& jobs) {
  const auto selected = std::find_if(jobs.begin(), jobs.end(), [&](const ParsedJob& parsed) {
    return SelectsJob(object, parsed.job);
  });
  ParsedJob& owner = selected == jobs.end() ? jobs.front() : *selected;
  owner.origins.Record(JoinPath("", "companions", owner.job.companions_size()),
                       object.At("kind").place());
  v1::Companion& companion = *owner.job.add_companions();
  companion.set_manager(std::string(kManager));
  *companion.mutable_object() = document::ToStruct(object.node(), object.path(), object.report());
}

}  // namespace

absl::StatusOr<std::vector<ParsedJob>> ReadJobs(absl::string_view text, const Context& context,
                                                Report& report) {
  JOBGLOT_ASSIGN_OR_RETURN(std::vector<Node> documents,
                           document::ParseOnce(text, context, report, document::Dialect::kPlain));
  std::vector<Cursor> objects;
  for (Node& node : documents) CollectObjects(Cursor(node, "", report), objects);
  std::vector<ParsedJob> jobs;
  std::vector<Cursor> companions;
  for (const Cursor& object : objects) {
    if (absl::EqualsIgnoreCase(object.node().TextAt("kind"), "Job")) {
      ReadJob(object, jobs.emplace_back());
    } else {
      companions.push_back(object);
    }
  }
  if (jobs.empty() && !companions.empty()) {
    companions.front().At("kind").Add(
        Code::kNoJob,
        absl::StrCat("the file holds no job, only a ",
                     Quoted(companions.front().node().TextAt("kind"))),
        R"(a SkyShift job has "kind: Job"; a Kubernetes object needs an apiVersion)");
  }
  JOBGLOT_RETURN_IF_ERROR(report.status());
  for (const Cursor& object : companions) AttachCompanion(object, jobs);
  return jobs;
}

}  // namespace jobglot::skyshift
