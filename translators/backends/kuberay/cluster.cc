#include "translators/backends/kuberay/cluster.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/kuberay/entrypoint.h"
#include "translators/backends/kuberay/model.h"
#include "translators/core/array.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/core/references.h"
#include "translators/core/shape.h"
#include "translators/document/edit.h"
#include "translators/kube/pod/fields.h"
#include "translators/shell/container_call.h"
#include "translators/shell/quoting.h"

namespace jobglot::kuberay {
namespace {

using document::Node;
using Names = absl::flat_hash_set<std::string>;

// KubeRay submits a job only when all its workers run, so an array cannot ask for any number.
constexpr int64_t kDefaultRunningElements = 10;

// Whether the fact is about the job's layout, of which a Ray pod knows nothing.
bool IsLayoutFact(const v1::EnvVar& variable) {
  return variable.fact() >= v1::FACT_RANK && variable.fact() <= v1::FACT_JOB_ID;
}

std::string ShellWordOf(absl::string_view word, const Names& defined) {
  std::string text;
  for (const TextPiece& piece : SplitReferences(word)) {
    if (!piece.is_reference) {
      text += shell::Quote(piece.text);
    } else if (!defined.contains(piece.text)) {
      text += shell::Quote(absl::StrCat("$(", piece.text, ")"));
    } else if (IsShellName(piece.text)) {
      absl::StrAppend(&text, "\"${", piece.text, "}\"");
    } else {
      absl::StrAppend(&text, "\"$(printenv ", shell::Quote(piece.text), ")\"");
    }
  }
  return text.empty() ? "''" : text;
}

// Kubernetes expands nothing in an entrypoint, so a shell takes the values from the environment.
void ResolveReferences(const v1::Container& pod, ContainerId id, v1::Container& program,
                       Report& report) {
  if (!pod.expand_references()) return;
  Names defined;
  for (const v1::EnvVar& variable : pod.env()) defined.insert(variable.name());
  std::string words;
  bool refers = false;
  for (auto* list : {program.mutable_command(), program.mutable_args()}) {
    for (std::string& word : *list) {
      absl::StrAppend(&words, " ", ShellWordOf(word, defined));
      for (const TextPiece& piece : SplitReferences(word)) refers = refers || piece.is_reference;
      word = UnescapeReferences(word);
    }
  }
  if (!refers) return;
  const bool script = !program.script().empty();
  if (script) {
    v1::Container alone;
    alone.set_script(program.script());
    alone.add_args();
    words = absl::StrCat(" ", shell::QuoteWords(shell::CommandLineOf(alone)), words);
  }
  program.set_script(absl::StrCat("#!/bin/sh\nexec", words));
  program.clear_command();
  program.clear_args();
  for (const absl::string_view field : {script ? "script" : "command", "args"}) {
    report.Add(Code::kConverted, id.Field(field), "a shell expands the references to variables");
  }
}

// Adds the group's program to `work`, as a group of its own.
v1::TaskGroup& TakeProgram(int index, v1::Job& pods, v1::Job& work, Report& report) {
  v1::TaskGroup& group = *pods.mutable_groups(index);
  v1::Container& pod = *group.mutable_containers(0);
  v1::TaskGroup& taken = *work.add_groups();
  MoveProgram(pod, *taken.add_containers());
  ResolveReferences(pod, {index}, *taken.mutable_containers(0), report);
  for (int i = 1; i < group.containers_size() && !IsReadFrom(work, kKubeRay); ++i) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, ContainerId{index, i}.Field(),
               "this container runs beside Ray, and the job neither waits for it nor fails with it",
               "make it a sidecar if it only serves the first, or start its program from there");
  }
  return taken;
}

void ReportProgramInScript(const v1::Container& program, Report& report) {
  for (const char* field : FieldsSetIn(program, {"command", "args", "script", "wrapper"})) {
    report.Add(Code::kConverted, ContainerId{}.Field(field),
               "this becomes part of the script that makes the probes");
  }
}

// The kubelet would probe before the program has started, so the entrypoint's script does.
void MoveProbes(Cluster& cluster, v1::Job& work, Report& report) {
  for (int i = 0; i < work.groups_size(); ++i) {
    v1::Container& pod = *cluster.pods.mutable_groups(i)->mutable_containers(0);
    v1::Container& program = *work.mutable_groups(i)->mutable_containers(0);
    const auto probes = FieldsSetIn(pod, {"startup_probe", "liveness_probe"});
    for (const char* field : probes) {
      report.Add(Code::kConverted, ContainerId{i}.Field(field),
                 "the entrypoint makes this check, from the start of the program");
    }
    if (!cluster.driven && !probes.empty()) ReportProgramInScript(program, report);
    program.set_allocated_startup_probe(pod.release_startup_probe());
    program.set_allocated_liveness_probe(pod.release_liveness_probe());
  }
}

// The driver sees only the exit code of each pod's first container.
void KeepRulesForPrograms(const v1::Job& pods, v1::Job& work, Report& report) {
  if (work.retries().exit_rules().empty()) return;
  Names named;
  for (const v1::ExitRule& rule : work.retries().exit_rules()) named.insert(rule.container());
  Names programs;
  for (int i = 0; i < work.groups_size(); ++i) {
    const std::string& name = pods.groups(i).containers(0).name();
    if (named.contains(name)) work.mutable_groups(i)->mutable_containers(0)->set_name(name);
    programs.insert(name);
  }
  auto& rules = *work.mutable_retries()->mutable_exit_rules();
  const auto is_for_other = [&](const v1::ExitRule& rule) {
    return !rule.container().empty() && !programs.contains(rule.container());
  };
  if (absl::c_none_of(rules, is_for_other)) return;
  report.Add(
      Code::kFieldDropped, "retries.exit_rules",
      "only the exit code of a pod's first container is seen, so rules for others are left out",
      "move that container's work into the first");
  EraseIf(rules, is_for_other);
}

void RefuseNoProgram(int group, Report& report) {
  report.Add(Code::kUnsupported, ContainerId{group}.Field("command"),
             "Ray takes the place of the image's entrypoint, so the job must name its program",
             "give the container a command or a script");
}

// The engine and the Job controller add some facts unasked; only those that the job uses are
// missed.
void DropLayoutFacts(v1::Container& container, ContainerId id, Report& report) {
  bool missed = false;
  bool indexed = false;
  for (const v1::EnvVar& variable : container.env()) {
    if (!IsLayoutFact(variable)) continue;
    const bool is_index = variable.name() == "JOB_COMPLETION_INDEX";
    const bool unasked = is_index || absl::StartsWith(variable.name(), "JOBGLOT_");
    missed |= !unasked || Mentions(container, variable.name());
    indexed |= is_index;
  }
  if (missed || indexed) {
    report.Add(missed ? Finding(Code::kFieldDropped)
                      : Finding(Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE),
               id.Field("env"),
               "a Ray pod knows no rank, size, hosts or index, so these variables are left unset",
               "use them in the job's main program only");
  }
  EraseIf(*container.mutable_env(), IsLayoutFact);
}

// The driver sets the facts, and so the variables whose values refer to them.
void MoveLayoutFacts(v1::Container& pod, ContainerId id, v1::Container& program, Report& report) {
  Names moved;
  bool refers = false;
  for (const v1::EnvVar& variable : pod.env()) {
    const auto is_moved = [&](const auto& piece) {
      return piece.is_reference && moved.contains(piece.text);
    };
    const bool follows =
        pod.expand_references() && absl::c_any_of(SplitReferences(variable.value()), is_moved);
    if (follows || IsLayoutFact(variable)) moved.insert(variable.name());
    refers = refers || follows;
  }
  const auto moves = [&](const v1::EnvVar& each) { return moved.contains(each.name()); };
  for (const v1::EnvVar& variable : pod.env()) {
    if (moves(variable) || (refers && variable.has_value())) *program.add_env() = variable;
  }
  if (refers) {
    program.set_expand_references(true);
    EscapeWords(program);
  }
  if (!absl::c_is_partitioned(pod.env(), std::not_fn(moves))) {
    report.Add(Code::kConverted, id.Field("env"), "the driver sets the variables with facts, last");
  }
  EraseIf(*pod.mutable_env(), moves);
}

int64_t RunningElements(const v1::Job& job, Report& report) {
  if (!job.has_array()) return 1;
  const int64_t size = SizeOf(job.array());
  if (job.array().has_max_running()) return std::min<int64_t>(size, job.array().max_running());
  if (size <= kDefaultRunningElements) return size;
  report.Add(Code::kAssumed, "array.max_running",
             absl::StrCat("the cluster has workers for ", kDefaultRunningElements,
                          " elements at once, since the job starts only when all its workers run"),
             "set array.max_running for another size");
  return kDefaultRunningElements;
}

void DriveGroup(int index, int64_t elements, v1::Job& pods, v1::Job& work, Report& report) {
  v1::TaskGroup& group = *pods.mutable_groups(index);
  if (!HasEntrypoint(group.containers(0))) RefuseNoProgram(index, report);
  const Shape shape = ShapeOf(group);
  const Amounts amounts = AmountsOf(group.containers(0), shape);
  v1::TaskGroup& driven = TakeProgram(index, pods, work, report);
  driven.set_name(group.name());
  driven.set_auxiliary(group.auxiliary());
  if (group.has_replicas() || shape.replicas > 1) {
    driven.set_replicas(static_cast<int32_t>(shape.replicas));
  }
  v1::Container& program = *driven.mutable_containers(0);
  MoveLayoutFacts(*group.mutable_containers(0), {index}, program, report);
  // Ray derives a task's thread count and visible GPUs from what it reserves.
  v1::Resources& reserved = *program.mutable_resources();
  if (amounts.millicores || group.has_tasks() || group.has_tasks_per_replica()) {
    reserved.set_cpu(FormatMillis(amounts.millicores.value_or(shape.tasks_per_replica * kMilli)));
  }
  if (amounts.milligpus) reserved.set_gpus(absl::StrCat(DivideUp(*amounts.milligpus, kMilli)));
  (*reserved.mutable_other())[SlotOf(index)] = "1";
  if (pods.has_array() && SizeOf(pods.array()) > elements && !group.init_containers().empty()) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT},
               JoinPath(GroupField(index), "init_containers"),
               "a pod's other containers start once, and the pod then runs element after element",
               "move what each element needs into its own command");
  }
  if (SaturatingMultiply(shape.replicas, elements) > std::numeric_limits<int32_t>::max()) {
    report.Add(Code::kLimitExceeded, "array.max_running", "no cluster has so many workers",
               "lower it");
  }
}

// A head that runs wherever the first group may, and takes no part in the work.
v1::TaskGroup HeadForDriver(const v1::TaskGroup& first) {
  v1::TaskGroup head;
  if (first.has_placement()) *head.mutable_placement() = first.placement();
  v1::Container& container = *head.add_containers();
  container.set_name("ray-head");
  container.set_image(first.containers(0).image());
  container.set_pull_policy(first.containers(0).pull_policy());
  container.mutable_resources()->set_cpu("1");
  container.mutable_resources()->set_memory("4Gi");
  Node shared;
  CopyKeys(pod::NativeAt(first.native_configs(), {"spec"}),
           {"imagePullSecrets", "securityContext", "serviceAccountName"}, shared);
  if (!shared.empty())
    pod::SetNative(pod::MapOf("spec", shared), pod::kManager, *head.mutable_native_configs());
  return head;
}

void Drive(Cluster& cluster, v1::Job& work, Report& report) {
  v1::Job& pods = cluster.pods;
  cluster.driven = true;
  cluster.elements = RunningElements(pods, report);
  for (int i = 0; i < pods.groups_size(); ++i) DriveGroup(i, cluster.elements, pods, work, report);
  work.set_kind(pods.kind());
  if (pods.has_array()) *work.mutable_array() = pods.array();
  // What counts for each element or replica is the driver's; the operator sees only the whole.
  if (pods.has_time_limit() && pods.has_array()) {
    *work.mutable_time_limit() = pods.time_limit();
    pods.clear_time_limit();
  }
  if (pods.has_retries() && DriverRetries(pods)) {
    *work.mutable_retries() = pods.retries();
    pods.clear_retries();
    KeepRulesForPrograms(pods, work, report);
  }
  cluster.head = pods.groups_size();
  *pods.add_groups() = HeadForDriver(pods.groups(0));
}

// Variables for all of Ray's tasks belong in the runtime environment, if they can get there.
void MoveToEnvVars(v1::Container& head, Node& env_vars) {
  Names staying;
  Names seen;
  for (const v1::EnvVar& variable : head.env()) {
    if (!variable.has_value() || !SurvivesQuoting(variable.value()) ||
        !seen.insert(variable.name()).second) {
      staying.insert(variable.name());
    }
  }
  if (head.expand_references()) return;
  EraseIf(*head.mutable_env(), [&](const v1::EnvVar& variable) {
    if (staying.contains(variable.name())) return false;
    env_vars.Add(variable.name(), variable.value());
    return true;
  });
}

bool MayLackEntrypoint(const v1::Job& job) {
  return IsReadFrom(job, kKubeRay) || OwnSetting(job, "submissionMode") != nullptr ||
         OwnSetting(job, "submitterPodTemplate") != nullptr;
}

}  // namespace

bool DriverRetries(const v1::Job& job) {
  return job.has_array() || job.kind() == v1::JOB_KIND_SERVICE ||
         !job.retries().exit_rules().empty() || RetryScopeOf(job) == v1::RETRY_SCOPE_ELEMENT;
}

std::string SlotOf(int group) { return absl::StrCat("slot-", group); }

Cluster ClusterFor(const v1::Job& job, Report& report, bool as_released) {
  Cluster cluster{.pods = job};
  const int errors = report.error_count();
  v1::Job work;
  work.set_written_for(job.written_for());
  work.set_read_from(job.read_from());
  work.set_name(job.name());
  if (DescribesCluster(job)) {
    if (!HasEntrypoint(job.groups(0).containers(0)) && !MayLackEntrypoint(job)) {
      RefuseNoProgram(0, report);
    }
    TakeProgram(0, cluster.pods, work, report);
    MarkAsRayRequest(work);
    if (HasSpelling(job, kEnvVarsSpelling) || job.written_for() == ray_job::kRay ||
        UsesExistingCluster(job)) {
      MoveToEnvVars(*cluster.pods.mutable_groups(0)->mutable_containers(0), cluster.env_vars);
    }
  } else {
    Drive(cluster, work, report);
  }
  if (!IsReadFrom(job, kKubeRay) && !as_released) MoveProbes(cluster, work, report);
  // A pod that runs alone knows its facts, and a manifest's own metadata.uid is one of them.
  if (cluster.pods.groups_size() > 1 && !IsReadFrom(job, kKubeRay)) {
    ForEachMutableContainer(cluster.pods, [&](v1::Container& container, ContainerId id) {
      DropLayoutFacts(container, id, report);
    });
  }
  if (report.error_count() > errors || !HasEntrypoint(work.groups(0).containers(0))) return cluster;
  ray_job::Work written = ray_job::WriteWork(work, PodSite(), nullptr, report);
  cluster.entrypoint = std::move(written.entrypoint);
  for (const Node& entry : written.runtime_env.At("env_vars").children()) {
    cluster.env_vars.Add(entry.key(), entry);
  }
  return cluster;
}

}  // namespace jobglot::kuberay
