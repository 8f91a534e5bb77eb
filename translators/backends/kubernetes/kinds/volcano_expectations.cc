#include "translators/backends/kubernetes/kinds/volcano_expectations.h"

#include <cstdint>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/waiting.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/source_map.h"
#include "translators/document/edit.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/kind_table.h"
#include "translators/kube/pod/native.h"

namespace jobglot::kubernetes {
namespace {

using document::Node;

constexpr int64_t kDefaultMaxRetry = 3;

// The value of a plugin's "--NAME=VALUE" or "--NAME VALUE".
std::string PluginFlag(const Node& flags, absl::string_view name, absl::string_view otherwise) {
  std::string value(otherwise);
  bool is_next = false;
  for (const Node& each : flags.children()) {
    absl::string_view word = each.text();
    if (std::exchange(is_next, false)) value = each.text();
    if (!absl::ConsumePrefix(&word, "--") && !absl::ConsumePrefix(&word, "-")) continue;
    is_next = word == name;
    if (absl::ConsumePrefix(&word, name) && absl::ConsumePrefix(&word, "="))
      value = std::string(word);
  }
  return value;
}

int TaskCalled(const v1::Job& job, absl::string_view name) {
  const auto found =
      absl::c_find_if(job.groups(), [&](const auto& each) { return each.name() == name; });
  return found == job.groups().end() ? -1 : found - job.groups().begin();
}

HostRange HostsOfTask(const v1::Job& job, int task) {
  return {PodsBefore(job, task), ReplicasOf(job.groups(task))};
}

void ExpectHostLists(const v1::Job& job, const Node& flags, Expectations& given) {
  given.folder = "/etc/volcano";
  for (int i = 0; i < job.groups_size(); ++i) {
    const std::string name = absl::StrReplaceAll(job.groups(i).name(), {{"-", "_"}});
    const HostRange hosts = HostsOfTask(job, i);
    const std::string prefix = "VC_" + absl::AsciiStrToUpper(name);
    given.files.push_back({name + ".host", hosts});
    given.files.push_back({.name = prefix + "_HOSTS", .hosts = hosts, .between = ","});
    given.files.push_back({.name = prefix + "_NUM", .text = absl::StrCat(hosts.count)});
    if (PluginFlag(flags, "inject-hosts-env", "true") == "false") continue;
    given.variables.push_back({.name = prefix + "_HOSTS", .hosts = hosts});
    given.variables.push_back({prefix + "_NUM", absl::StrCat(hosts.count)});
  }
}

void ExpectTorchPlugin(const v1::Job& job, const Node& flags, Expectations& given) {
  const int master = TaskCalled(job, PluginFlag(flags, "master", "master"));
  const int worker = TaskCalled(job, PluginFlag(flags, "worker", "worker"));
  if (master < 0) return;
  const int64_t size =
      ReplicasOf(job.groups(master)) + (worker < 0 ? 0 : ReplicasOf(job.groups(worker)));
  given.variables.push_back({.name = "MASTER_ADDR", .hosts = HostRange{PodsBefore(job, master)}});
  given.variables.push_back({"MASTER_PORT", PluginFlag(flags, "port", "23456")});
  given.variables.push_back({"WORLD_SIZE", absl::StrCat(size)});
  given.group_variables[master].push_back({"RANK", "0"});
  if (worker >= 0) given.group_variables[worker].push_back({.name = "RANK", .index_from = 1});
}

// With ssh, one pod usually runs mpirun and the others only sshd. The runtime then stands in.
void ExpectSsh(v1::Job& job, Node& spec, Expectations& given, Report& report) {
  const auto serves_ssh = [](const v1::Container& each) {
    return Mentions(each, "sshd") || ConductOf(each).serves_ssh;
  };
  if (job.groups_size() == 2 && ReplicasOf(job.groups(0)) == 1 &&
      serves_ssh(job.groups(1).containers(0))) {
    given.mpi.emplace();
    job.mutable_groups(0)->set_auxiliary(false);
    job.mutable_groups(1)->set_auxiliary(true);
    for (Node& task : ChildrenAt(spec, "tasks")) task.Erase("dependsOn");
    // The command names its hosts itself.
    for (const char* name : {"OMPI_MCA_orte_default_hostfile", "PRTE_MCA_prte_default_hostfile"}) {
      given.group_variables[0].push_back({name, "none"});
    }
    return;
  }
  report.Add({Code::kNativeNotApplied,
              AnyContainer(job, serves_ssh) ? v1::IMPACT_RESULT : v1::IMPACT_PREREQUISITE},
             NativeSpecField("plugins.ssh"),
             "the pods get no keys there, and cannot log in to each other",
             "for MPI, list first the one pod that runs mpirun, and then one task that runs sshd");
}

void ExpectPlugins(v1::Job& job, Node& spec, Expectations& given, Report& report) {
  Node plugins = Extract(spec, "plugins");
  const auto has = [&](absl::string_view name) { return plugins.Find(name) != nullptr; };
  if (has("svc") || has("mpi") || has("pytorch") || has("tensorflow") || has("ray")) {
    ExpectHostLists(job, Below(plugins, {"svc"}), given);
  }
  if (has("env")) {
    for (const char* name : {"VK_TASK_INDEX", "VC_TASK_INDEX"})
      given.variables.push_back({.name = name, .index_from = 0});
  }
  if (has("pytorch")) ExpectTorchPlugin(job, Below(plugins, {"pytorch"}), given);
  const int master = TaskCalled(job, PluginFlag(Below(plugins, {"mpi"}), "master", "master"));
  const int worker = TaskCalled(job, PluginFlag(Below(plugins, {"mpi"}), "worker", "worker"));
  if (has("mpi") && master >= 0 && worker >= 0) {
    given.group_variables[master].push_back(
        {.name = "MPI_HOST", .hosts = HostsOfTask(job, worker)});
  }
  if (has("ssh") || has("mpi")) ExpectSsh(job, spec, given, report);
  for (const absl::string_view known : {"env", "mpi", "pytorch", "ssh", "svc"})
    plugins.Erase(known);
  for (const Node& plugin : plugins.children()) {
    report.Add(
        {Code::kNativeNotApplied, v1::IMPACT_RESULT},
        NativeSpecField(JoinPath("plugins", plugin.key())),
        absl::StrCat("nothing stands in for Volcano's plugin ", Quoted(plugin.key())),
        "write what it gives the pods into their commands, with the hosts of the plugin svc");
  }
}

// Removes from a job's or a task's policies those that answer `event` with `action`.
bool TakePolicy(Node& owner, absl::string_view event, absl::string_view action) {
  bool found = false;
  for (Node& policy : ChildrenAt(owner, "policies")) {
    if (policy.children().size() != 2 || policy.TextAt("action") != action) continue;
    if (policy.TextAt("event") == event) found |= policy.Erase("event");
    EraseChildren(policy, "events", [&](const Node& each) {
      found |= each.text() == event;
      return each.text() == event;
    });
  }
  EraseChildren(owner, "policies", [&](const Node& policy) {
    return policy.children().size() == 1 && policy.TextAt("action") == action;
  });
  return found;
}

// For tasks that disagree on a restart policy, or state none. Then it is Always.
void ExpectPodRestarts(v1::Job& job, Report& report) {
  bool restarts = false;
  int runs_once = -1;
  for (int i = 0; i < job.groups_size(); ++i) {
    const v1::TaskGroup& group = job.groups(i);
    const Node policy = pod::NativeAt(group.native_configs(), {"spec", "restartPolicy"});
    if (group.auxiliary() && ConductOf(group.containers(0)).only_waits) continue;
    if (policy.text() == "Never") {
      runs_once = i;
      continue;
    }
    restarts = true;
    if (group.auxiliary() || policy.text() == "OnFailure") continue;
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, GroupField(i),
               "these pods start again even after they succeed, and there they end",
               "give them the restartPolicy OnFailure or Never, if they are meant to end");
  }
  if (restarts && runs_once >= 0) ReportRestartOfNever(GroupField(runs_once), report);
  restarts ? job.mutable_retries()->set_in_place(true) : job.mutable_retries()->set_limit(0);
}

void ExpectPolicies(v1::Job& job, Node& spec, Expectations& given, Report& report) {
  for (Node& task : ChildrenAt(spec, "tasks")) {
    const int index = TaskCalled(job, task.TextAt("name"));
    if (index < 0 || DecidingGroupOf(job) >= 0 || !TakePolicy(task, "TaskCompleted", "CompleteJob"))
      continue;
    for (int i = 0; i < job.groups_size(); ++i) job.mutable_groups(i)->set_auxiliary(i != index);
  }
  if (job.groups_size() == 1) TakePolicy(spec, "TaskCompleted", "CompleteJob");
  if (!job.has_retries()) ExpectPodRestarts(job, report);
  v1::Retries& retries = *job.mutable_retries();
  const int64_t stated = pod::CountAt(spec, "maxRetry", 0);
  spec.Erase("maxRetry");
  if (TakePolicy(spec, "PodEvicted", "RestartJob")) {
    given.restarts_together = true;
    if (!retries.in_place()) retries.set_count_lost_nodes(false);
  }
  // A pod whose containers restart in place never fails.
  if (TakePolicy(spec, "PodFailed", "RestartJob") && !retries.in_place()) {
    retries.set_limit((stated > 0 ? stated : kDefaultMaxRetry) - 1);
    retries.clear_scope();
  }
  given.restarts_together |= !retries.in_place() && retries.limit() > 0;
  for (const absl::string_view action : {"AbortJob", "TerminateJob"}) {
    if (TakePolicy(spec, "PodFailed", action)) retries.clear_scope();
  }
  const auto works = [](const v1::TaskGroup& group) { return !group.auxiliary(); };
  if (retries.scope() == v1::RETRY_SCOPE_ELEMENT && absl::c_count_if(job.groups(), works) > 1) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, GroupField(1),
               "a pod that fails stops all tasks there, where Volcano would let the others finish",
               "make a job of each task that should finish by itself");
  }
  if (job.groups_size() > 1) retries.clear_scope();
  RestartWithoutLimit(job);
}

// The claims that the job names are mounted in every main container.
void ExpectClaims(v1::Job& job, Node& spec) {
  EraseChildren(spec, "volumes", [&](const Node& volume) {
    const std::string claim(volume.TextAt("volumeClaimName"));
    const std::string path(volume.TextAt("mountPath"));
    if (claim.empty() || path.empty() || absl::StrContains(claim + path, '\0')) return false;
    for (v1::TaskGroup& group : *job.mutable_groups()) {
      for (v1::Container& container : *group.mutable_containers())
        MountClaim(claim, path, group, container);
    }
    return true;
  });
}

}  // namespace

Expectations ExpectOfVolcanoJob(v1::Job& job, Node& spec, Report& report) {
  Expectations given{.init_containers_get_variables = true};
  given.group_variables.resize(job.groups_size());
  spec.Erase("schedulerName");
  // Volcano names the pods itself.
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    pod::EditFragment(*group.mutable_native_configs(), {"metadata"},
                      [](Node& metadata) { metadata.Erase("name"); });
  }
  ExpectPolicies(job, spec, given, report);
  ExpectPlugins(job, spec, given, report);
  ExpectClaims(job, spec);
  if (pod::CountAt(spec, "minSuccess", 0) == PodCountOf(job)) spec.Erase("minSuccess");
  if (const int64_t least = pod::CountAt(spec, "minAvailable", 0);
      least > 0 && least < PodCountOf(job) && !given.mpi) {
    report.Add({Code::kNativeNotApplied, v1::IMPACT_PREREQUISITE}, NativeSpecField("minAvailable"),
               absl::StrCat("on Volcano ", least,
                            " of the pods are enough, and there all must start and succeed"),
               "lower the replicas to what the job needs");
  }
  spec.Erase("minAvailable");
  return given;
}

}  // namespace jobglot::kubernetes
