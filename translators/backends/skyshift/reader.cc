#include <string>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/backends/skyshift/backend.h"
#include "translators/backends/skyshift/schema.h"
#include "translators/backends/skyshift/spec_parts.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/status_macros.h"
#include "translators/document/cursor.h"
#include "translators/document/parse.h"
#include "translators/kube/pod/container.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/metadata.h"

namespace jobglot::skyshift {
namespace {

using document::Cursor;
using document::Node;
using pod::kPullPolicies;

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
  pod::ReadLabels(metadata, job);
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
  const auto* found = absl::c_find(kPullPolicies, policy.node().text());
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
    AppendVariable(container, entry.node().key()).set_value(entry.node().text());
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
  const auto is_empty = [](const Node& list) { return list.empty(); };
  if (placement && absl::c_all_of(placement.node().children(), is_empty)) placement.Take();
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

// Gives the object to the first job whose labels it selects, or else to the file's first job.
void AttachCompanion(const Cursor& object, std::vector<ParsedJob>& jobs) {
  const auto selected = absl::c_find_if(jobs, [&](const ParsedJob& parsed) {
    return absl::c_all_of(
        Below(object.node(), {"spec", "selector"}).children(),
        [&](const Node& label) { return pod::HasLabel(parsed.job.labels(), label); });
  });
  pod::AddCompanion(object, kManager, object.At("kind").place(),
                    selected == jobs.end() ? jobs.front() : *selected);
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
