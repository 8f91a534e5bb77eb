#include "translators/backends/kubernetes/kinds/kind_parts.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/core/codes.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"
#include "translators/document/node.h"
#include "translators/kube/pod/facts.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::kubernetes {
namespace {

using document::Node;

// Stops once the text is too long for a variable, which the writer then refuses.
std::string HostListOf(const pod::Facts& facts, const Instance& instance, const PodNaming& naming,
                       absl::Span<const NamedPods> groups) {
  const absl::string_view owner = facts.owner_path.empty() ? instance.name : pod::kOwnerReference;
  std::string hosts;
  for (const NamedPods& pods : groups) {
    for (int64_t i = 0; i < pods.count && hosts.size() <= kMaxArgumentBytes; ++i) {
      absl::StrAppend(&hosts, hosts.empty() ? "" : ",", owner, "-", pods.role);
      if (pods.numbered) absl::StrAppend(&hosts, "-", i);
      if (naming.has_subdomain) absl::StrAppend(&hosts, ".", owner);
    }
  }
  return hosts;
}

std::string PathOfLabel(absl::string_view key) {
  return absl::StrCat("metadata.labels['", key, "']");
}

}  // namespace

int64_t ReplicasOf(const v1::TaskGroup& group) {
  return group.has_replicas() && group.replicas() <= 0 ? 0 : ShapeOf(group).replicas;
}

int64_t PodsBefore(const v1::Job& job, int end) {
  int64_t pods = 0;
  for (int i = 0; i < end; ++i) pods += ReplicasOf(job.groups(i));
  return pods;
}

int DecidingGroupOf(const v1::Job& job) {
  const auto decides = [](const v1::TaskGroup& group) { return !group.auxiliary(); };
  if (job.groups_size() == 1 || absl::c_count_if(job.groups(), decides) != 1) return -1;
  return absl::c_find_if(job.groups(), decides) - job.groups().begin();
}

std::string OperatorWorkloadName(const v1::Job& job, size_t reserved) {
  constexpr size_t kLeastRoom = 10;
  constexpr size_t kLongestRole = 8;
  constexpr size_t kGeneratedSuffix = 6;
  if (job.name().empty()) return "job";
  if (UsesOperator(job) && !job.has_array() && IsDnsSubdomain(job.name())) return job.name();
  size_t suffix = 0;
  for (const v1::TaskGroup& group : job.groups()) {
    const size_t role = std::clamp(group.name().size(), kLongestRole, kLongestTaskName);
    suffix = std::max(suffix, role + absl::StrCat("--", ReplicasOf(group)).size());
  }
  reserved += suffix + (pod::GeneratesName(job) ? kGeneratedSuffix : 0);
  return ToDnsLabel(job.name(), kMaxDnsLabel - std::min(reserved, kMaxDnsLabel - kLeastRoom));
}

pod::Facts SharedFactsOf(const v1::Job& job, const Instance& instance, const PodNaming& naming,
                         absl::Span<const NamedPods> all) {
  pod::Facts facts;
  facts.keeps_defaults = true;
  facts[v1::FACT_JOB_ID] = {.field_path = std::string(naming.id_path)};
  if (naming.id_path.empty()) facts[v1::FACT_JOB_ID].text = instance.name;
  if (instance.element) {
    facts[v1::FACT_JOB_ID] = {.text = instance.name.substr(0, instance.name.rfind('-'))};
    facts[v1::FACT_ARRAY_INDEX].text = absl::StrCat(*instance.element);
  }
  if (pod::GeneratesName(job)) facts.owner_path = PathOfLabel(naming.name_label);
  if (!naming.index_label.empty()) {
    facts[v1::FACT_RANK] = {.field_path = PathOfLabel(naming.index_label)};
  }
  facts[v1::FACT_ALL_HOSTS].text = HostListOf(facts, instance, naming, all);
  return facts;
}

pod::Facts FactsOfPods(pod::Facts shared, const Instance& instance, const PodNaming& naming,
                       absl::Span<const NamedPods> own) {
  int64_t size = 0;
  for (const NamedPods& pods : own) size += pods.count;
  shared[v1::FACT_SIZE].text = absl::StrCat(size);
  shared[v1::FACT_HOSTS].text = HostListOf(shared, instance, naming, own);
  return shared;
}

Node NativeSpecOf(const v1::Job& job) {
  Node spec = pod::NativeAt(job.native_configs(), {"spec"});
  return spec.is_map() ? spec : Node::Map();
}

void SetNativeSpec(Node spec, v1::Job& job) {
  Node fragment = pod::NativeNode(job, pod::kManager);
  fragment.Erase("spec");
  pod::AddFilled(fragment, "spec", std::move(spec));
  pod::SetNative(fragment, pod::kManager, *job.mutable_native_configs());
}

std::string NativeSpecField(absl::string_view path) {
  return JoinPath(pod::NativeField(""), JoinPath("spec", path));
}

void CheckRunsOnce(const v1::Job& job, absl::string_view choice, Report& report) {
  if (!job.has_schedule() && job.kind() != v1::JOB_KIND_SERVICE) return;
  report.Add(Code::kUnsupported, job.has_schedule() ? "schedule" : "kind",
             absl::StrCat("a workload of the kind ", choice, " runs once, and to its end"),
             "use kubernetes:job, which writes a CronJob or a Deployment for it");
}

void ReportRetryLosses(const v1::Job& job, const Instance& instance, Report& report) {
  const v1::Retries& retries = job.retries();
  if (!retries.exit_rules().empty()) {
    report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, "retries.exit_rules",
               "this kind has no rules for single exit codes",
               "let the program decide whether to fail, or use kubernetes:job");
  }
  if (retries.has_count_lost_nodes()) {
    report.Add(retries.count_lost_nodes() ? Code::kConverted : Code::kBehaviorDiffers,
               "retries.count_lost_nodes",
               "the operator has its own rules for a pod that loses its node, and may fail the job",
               "submit the job again then, or use kubernetes:job");
  }
  if (!instance.element || retries.scope() == v1::RETRY_SCOPE_UNSPECIFIED) return;
  report.Add(retries.scope() == v1::RETRY_SCOPE_JOB ? Code::kBehaviorDiffers : Code::kConverted,
             "retries.scope", "each element has a count of its own, and its failure stops no other",
             "set retries.scope to RETRY_SCOPE_ELEMENT");
}

void ReportGroupName(const v1::Job& job, int group, absl::string_view written, Report& report) {
  const std::string& name = job.groups(group).name();
  if (name.empty() || name == written) return;
  report.Add(
      Code::kRenamed, JoinPath(GroupField(group), "name"),
      absl::StrCat("in this kind, the pods of ", Quoted(name), " are called ", Quoted(written)));
}

void ReportReplacedVariables(const v1::Job& job, absl::Span<const absl::string_view> names,
                             Report& report) {
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    for (int i = 0; i < container.env_size() && !id.init && !UsesOperator(job); ++i) {
      if (!absl::c_linear_search(names, container.env(i).name())) continue;
      report.Add(
          {Code::kBehaviorDiffers, v1::IMPACT_RESULT}, JoinPath(id.Field(), "env", i),
          absl::StrCat("the operator gives ", container.env(i).name(), " a value of its own"),
          "remove the variable, or set it in the container's command");
    }
  });
}

bool RunsTorchrun(const v1::Container& container) {
  return Mentions(container, "torchrun") || Mentions(container, "torch.distributed.run") ||
         Mentions(container, "torch.distributed.launch");
}

Expectations KubeflowMpiExpectations(const v1::Job& job, const MpiLaunch& launch,
                                     absl::string_view implementation) {
  constexpr const char* kHostFile = "/etc/mpi/hostfile";
  const bool is_open_mpi = implementation != "Intel" && implementation != "MPICH";
  const int64_t first = launch.launcher_is_worker ? 0 : 1;
  const int64_t count = PodCountOf(job) - first;
  Expectations given{.folder = "/etc/mpi", .mpi = launch};
  given.mpi->passes_all_variables = !is_open_mpi;
  given.files = {
      {"hostfile", {first, count, "", absl::StrCat(is_open_mpi ? " slots=" : ":", launch.slots)}},
      {"discover_hosts.sh", {first, count, "echo ", ""}, /*is_script=*/true}};
  std::vector<GivenVariable>& launcher = given.group_variables.emplace_back();
  if (is_open_mpi) {
    launcher = {{"OMPI_MCA_orte_default_hostfile", kHostFile},
                {"PRTE_MCA_prte_default_hostfile", kHostFile},
                {"OMPI_MCA_orte_set_default_slots", absl::StrCat(launch.slots)}};
  } else if (implementation == "Intel") {
    launcher = {{"I_MPI_HYDRA_HOST_FILE", kHostFile},
                {"I_MPI_PERHOST", absl::StrCat(launch.slots)}};
  } else {
    launcher = {{"HYDRA_HOST_FILE", kHostFile}};
  }
  return given;
}

void ReportRestartOfNever(const std::string& field, Report& report) {
  report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, field,
             "these pods never restart, but there all restart as the job's other pods do",
             "give all of them the same restartPolicy");
}

void RestartWithoutLimit(v1::Job& job) {
  if (job.retries().in_place() && !job.retries().has_limit()) {
    job.mutable_retries()->set_limit(std::numeric_limits<int32_t>::max());
  }
}

}  // namespace jobglot::kubernetes
