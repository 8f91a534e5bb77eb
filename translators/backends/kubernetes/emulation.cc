#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/array_index.h"
#include "translators/backends/kubernetes/backend.h"
#include "translators/backends/kubernetes/embedded.h"
#include "translators/backends/kubernetes/job_set.h"
#include "translators/backends/kubernetes/kinds/kind_parts.h"
#include "translators/backends/kubernetes/kinds/leave_operator.h"
#include "translators/backends/kubernetes/kinds/operator_kind.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/array.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/references.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/emulation/runtime_call.h"
#include "translators/kube/pod/leave_kubernetes.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/pod_names.h"
#include "translators/kube/pod/schema.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"

namespace jobglot::kubernetes {
namespace {

// The rank in "JOB-RANK.SUBDOMAIN", with or without the rest of the cluster's domain, or -1.
int RankOfPeer(absl::string_view host, absl::string_view job_name, int replicas) {
  if (!absl::ConsumePrefix(&host, job_name) || !absl::ConsumePrefix(&host, "-")) return -1;
  const size_t dot = host.find('.');
  int rank = -1;
  const bool is_peer =
      dot != absl::string_view::npos && absl::SimpleAtoi(host.substr(0, dot), &rank);
  return is_peer && rank < replicas ? rank : -1;
}

// A shell word for the value, or empty if it names no peer. The subdomain must match, since a file
// could be called "train-0.log".
std::string WithRealHosts(absl::string_view value, absl::string_view job_name,
                          absl::string_view subdomain, int replicas) {
  std::string word;
  size_t copied = 0;
  for (size_t start = 0, end = 0; start < value.size(); start = end + 1) {
    end = std::min(value.find_first_of(" ,;:/@=", start), value.size());
    const absl::string_view host = value.substr(start, end - start);
    const int rank = RankOfPeer(host, job_name, replicas);
    if (rank < 0) continue;
    const absl::string_view domain = host.substr(host.find('.') + 1);
    if (domain.substr(0, domain.find('.')) != subdomain) continue;
    if (start > copied) word += shell::Quote(value.substr(copied, start - copied));
    absl::StrAppend(&word, "\"$(peer_host ", rank, ")\"");
    copied = end;
  }
  if (!word.empty() && copied < value.size()) word += shell::Quote(value.substr(copied));
  return word;
}

// For each place where the container mentions `start`, the rest of that word, value or script.
std::vector<absl::string_view> TextsAfter(const v1::Container& container, absl::string_view start) {
  std::vector<absl::string_view> found;
  const auto search = [&](absl::string_view text) {
    for (size_t at = text.find(start); at != absl::string_view::npos; at = text.find(start, at + 1))
      found.push_back(text.substr(at + start.size()));
  };
  search(container.script());
  search(container.wrapper());
  for (const std::string& word : container.command()) search(word);
  for (const std::string& word : container.args()) search(word);
  for (const v1::EnvVar& variable : container.env()) search(variable.value());
  return found;
}

// The NAME of each $(NAME) in the container.
absl::flat_hash_set<absl::string_view> ReferencedNames(const v1::Container& container) {
  absl::flat_hash_set<absl::string_view> names;
  for (const absl::string_view rest : TextsAfter(container, "$(")) {
    const size_t end = rest.find_first_of("$)");
    if (end != absl::string_view::npos && rest[end] == ')') names.insert(rest.substr(0, end));
  }
  return names;
}

// Carries variables such as MASTER_ADDR=train-0.train to a manager where that name means nothing.
// Gives the container a wrapper that sets each with the replicas' real hosts, and returns their
// positions in `env`. The wrapper cannot go before an image's entrypoint, and runs too late for a
// variable that a $(NAME) refers to.
std::vector<int> RepointPeerVariables(const std::string& job_name, absl::string_view subdomain,
                                      int replicas, v1::Container& container) {
  std::vector<int> repointed;
  if (!container.wrapper().empty() || (container.command().empty() && container.script().empty()))
    return repointed;
  const absl::flat_hash_set<absl::string_view> referenced = ReferencedNames(container);
  absl::flat_hash_map<absl::string_view, int> last_of_name;
  for (int i = 0; i < container.env_size(); ++i) last_of_name[container.env(i).name()] = i;
  std::string exports;
  for (int i = 0; i < container.env_size(); ++i) {
    const v1::EnvVar& variable = container.env(i);
    const std::string word = WithRealHosts(variable.value(), job_name, subdomain, replicas);
    if (word.empty() || !IsShellName(variable.name())) continue;
    const bool in_reference =
        container.expand_references() &&
        (HasReferenceSyntax(variable.value()) || referenced.contains(variable.name()));
    const bool overridden = last_of_name.at(variable.name()) != i;
    if (in_reference || overridden) continue;
    absl::StrAppend(&exports, "export ", variable.name(), "=", word, "\n");
    repointed.push_back(i);
  }
  if (exports.empty()) return repointed;
  container.set_wrapper(absl::StrCat(shell::MarkedOnce<embedded::kPeerHostSh>("peer_host"), exports,
                                     "exec \"$@\"\n"));
  return repointed;
}

// A text in a container that shows that its program depends on something that only Kubernetes has.
struct ClusterDependency {
  absl::string_view text;
  absl::string_view what;
  absl::string_view hint;
};

constexpr absl::string_view kDnsHint = "use an address that the other cluster can reach";
constexpr absl::string_view kApiHint = "give the program a kubeconfig file";
constexpr ClusterDependency kHostNameDependency = {"{HOSTNAME#", "the form of a pod's host name",
                                                   "take the index from JOB_COMPLETION_INDEX"};
constexpr auto kClusterDependencies = std::to_array<ClusterDependency>({
    {".svc.", "a name from the cluster's DNS", kDnsHint},
    {".svc:", "a name from the cluster's DNS", kDnsHint},
    {"KUBERNETES_SERVICE_HOST", "the address of the API server", kApiHint},
    {"/var/run/secrets/kubernetes.io", "the service account's files", kApiHint},
});

// What the Job controller would put in JOB_COMPLETION_INDEX, if anything.
v1::Fact CompletionIndexFact(const v1::Job& job) {
  if (job.kind() == v1::JOB_KIND_SERVICE || job.groups().empty()) return v1::FACT_UNSPECIFIED;
  if (IsJobSet(job) || job.groups(0).replicas() > 1) return v1::FACT_RANK;
  const bool indexed = job.has_array() && CountsFromZero(job.array()) &&
                       !HasSpelling(job, kNonIndexed) && !HasSpelling(job, kWorkQueue);
  return indexed ? v1::FACT_ARRAY_INDEX : v1::FACT_UNSPECIFIED;
}

// The field in which the container mentions `text`, or empty.
std::string FieldThatMentions(const v1::Container& container, absl::string_view text) {
  if (!Mentions(container, text)) return "";
  for (int i = 0; i < container.env_size(); ++i) {
    if (absl::StrContains(container.env(i).value(), text)) return JoinPath("", "env", i);
  }
  for (int i = 0; i < container.args_size(); ++i) {
    if (absl::StrContains(container.args(i), text)) return JoinPath("", "args", i);
  }
  return container.script().empty() ? "command" : "script";
}

void ReportDependency(const v1::Container& container, ContainerId id,
                      const ClusterDependency& dependency, Report& report) {
  const std::string field = FieldThatMentions(container, dependency.text);
  if (field.empty()) return;
  report.Add(Code::kHostDependency, id.Field(field),
             absl::StrCat("this uses ", dependency.what, ", which only Kubernetes provides"),
             std::string(dependency.hint));
}

struct PodMention {
  // "JOB-GROUP-", or empty.
  std::string prefix;
  bool has_index = false;
};

// The container's first mention that an index follows, or else its first. A pod's name is a DNS
// label.
PodMention FindPodMention(const v1::Container& container, absl::string_view job,
                          const absl::flat_hash_set<absl::string_view>& groups) {
  PodMention first;
  if (job.size() > kMaxDnsLabel) return first;
  for (const absl::string_view rest : TextsAfter(container, absl::StrCat(job, "-"))) {
    for (size_t end = 0; end < std::min(rest.size(), kMaxDnsLabel); ++end) {
      if (rest[end] != '-' || !groups.contains(rest.substr(0, end))) continue;
      std::string prefix = absl::StrCat(job, "-", rest.substr(0, end + 1));
      if (pod::StartsWithIndex(rest.substr(end + 1))) return {std::move(prefix), true};
      if (first.prefix.empty()) first.prefix = std::move(prefix);
    }
  }
  return first;
}

// Elsewhere a group is one set of replicas, with the other manager's host names.
void ReportJobSetDependencies(const v1::Job& job, Report& report) {
  const std::vector<int64_t> pods_per_job = StatedPodsPerJob(job);
  for (int i = 0; i < job.groups_size(); ++i) {
    const v1::TaskGroup& group = job.groups(i);
    if (pods_per_job[i] > 0 && pods_per_job[i] < group.replicas()) {
      report.Add(
          {Code::kBehaviorDiffers, v1::IMPACT_RESULT}, JoinPath(GroupField(i), "replicas"),
          absl::StrCat(kCompletionIndex, " counts through all ", group.replicas(),
                       " replicas, and no longer starts anew in each Job of ", pods_per_job[i]),
          absl::StrCat("take its remainder after division by ", pods_per_job[i]));
    }
    if (HasSpelling(group, kOwnRetries)) {
      report.Add(Code::kBehaviorDiffers, JoinPath(GroupField(i), "name"),
                 "this group had retries of its own, and now shares those of the job",
                 "check that retries suits every group");
    }
  }
}

void ReportJobSetPodNames(const v1::Job& job, const absl::flat_hash_set<absl::string_view>& groups,
                          const v1::Container& container, ContainerId id, Report& report) {
  const auto [prefix, has_index] = FindPodMention(container, job.name(), groups);
  if (prefix.empty()) return;
  report.Add({Code::kHostDependency, has_index ? v1::IMPACT_RESULT : v1::IMPACT_PREREQUISITE},
             id.Field(FieldThatMentions(container, prefix)),
             "this uses the DNS name of a JobSet's pod, which has another name there",
             "take the name from JOBGLOT_ALL_HOSTS, which lists the groups' replicas in order");
}

// If any variable gets the real hosts, returns the container without those values. In a JobSet,
// that is done for the pods of the first Job of the container's own group.
std::optional<v1::Container> CarryPeerNames(const v1::Job& job, v1::Container& container,
                                            ContainerId id, Report& report) {
  const v1::TaskGroup& group = job.groups(id.group);
  if (job.kind() == v1::JOB_KIND_SERVICE || group.replicas() < 2) return std::nullopt;
  const bool is_set = IsJobSet(job);
  const std::string subdomain =
      (is_set ? pod::NativeAt(job.native_configs(), {"spec", "network", "subdomain"})
              : pod::NativeAt(group.native_configs(), {"spec", "subdomain"}))
          .text();
  const std::vector<int> repointed =
      RepointPeerVariables(is_set ? absl::StrCat(job.name(), "-", group.name(), "-0") : job.name(),
                           subdomain.empty() ? job.name() : subdomain, group.replicas(), container);
  if (repointed.empty()) return std::nullopt;
  v1::Container rest = container;
  for (const int index : repointed) {
    rest.mutable_env(index)->clear_value();
    report.Add(Code::kEnvironmentEmulated, JoinPath(id.Field(), "env", index),
               "a wrapper puts the replicas' real hosts in place of their pods' DNS names",
               "the image needs /bin/sh and cut");
  }
  return rest;
}

void ReportClusterDependencies(const v1::Container& container, ContainerId id, Report& report) {
  for (const ClusterDependency& dependency : kClusterDependencies)
    ReportDependency(container, id, dependency, report);
}

void AddCompletionIndex(v1::Fact fact, v1::Container& container) {
  if (fact == v1::FACT_UNSPECIFIED || HasNamed(container.env(), kCompletionIndex)) return;
  AppendVariable(container, kCompletionIndex).set_fact(fact);
}

// What the target gives a pod by itself.
struct TargetPods {
  // A replica's JOB_COMPLETION_INDEX, and a host name that ends in it.
  bool has_index = false;
  bool has_host_name = false;
  bool is_kubernetes = false;
};

void CarryIndexAndNames(v1::Job& job, const TargetPods& target, Report& report) {
  const v1::Fact fact = CompletionIndexFact(job);
  if (HasSpelling(job, kWorkQueue) && job.has_array()) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, "array",
               "this Job is a work queue, which succeeds if any pod does; as an array, each "
               "element must succeed",
               "let each worker exit with 0 once the queue is empty");
  }
  if (IsJobSet(job)) ReportJobSetDependencies(job, report);
  absl::flat_hash_set<absl::string_view> groups;
  for (const v1::TaskGroup& group : job.groups()) groups.insert(group.name());
  const std::string first_host = absl::StrCat(job.name(), "-0");
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    const std::optional<v1::Container> rest = CarryPeerNames(job, container, id, report);
    const v1::Container& uncarried = rest ? *rest : container;
    if (IsJobSet(job)) ReportJobSetPodNames(job, groups, uncarried, id, report);
    if (!target.is_kubernetes) ReportClusterDependencies(uncarried, id, report);
    if (!target.has_host_name) ReportDependency(uncarried, id, kHostNameDependency, report);
    if (fact == v1::FACT_RANK) {
      ReportDependency(
          uncarried, id,
          {first_host, "a pod's DNS name", "take the replicas' names from JOBGLOT_HOSTS"}, report);
    }
    if (!target.has_index || fact != v1::FACT_RANK) AddCompletionIndex(fact, container);
  });
}

void PackOperatorEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                             Report& report) {
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    ReportClusterDependencies(container, id, report);
  });
  const auto name_pods = [&](const v1::Job& shaped) {
    return PodNamesOnNodes(shaped, target, context);
  };
  LeaveOperator(job, {NewForm::kAnyGroups, target, context, name_pods}, report);
  if (emulation::RunsUnderRuntime(job) || PodCountOf(job) == 1 || name_pods(job).empty()) return;
  // A launch script names the pods of a job that has this variable.
  ForEachMutableContainer(job, [](v1::Container& container, ContainerId /*id*/) {
    EraseIf(*container.mutable_env(), [](const v1::EnvVar& each) {
      return each.name() == kCompletionIndex && !each.has_native();
    });
    AddCompletionIndex(v1::FACT_RANK, container);
  });
}

}  // namespace

void PackEnvironment(v1::Job& job, const BackendTraits& target, const Context& context,
                     Report& report) {
  if (OperatorKindOf(job) != nullptr) {
    PackOperatorEnvironment(job, target, context, report);
  } else {
    // Where a script stands in for the pod, it gives an Indexed Job's containers their host name.
    const bool has_host_name =
        CompletionIndexFact(job) != v1::FACT_UNSPECIFIED && target.runs_on_nodes();
    CarryIndexAndNames(job, {.has_host_name = has_host_name}, report);
  }
  // Last, since it removes native settings that say how the pods were laid out.
  pod::LeaveKubernetes(job, target, report);
}

void CarryPodNames(v1::Job& job, bool has_index, Report& report) {
  CarryIndexAndNames(job, {.has_index = has_index, .has_host_name = true, .is_kubernetes = true},
                     report);
}

void CarryNatives(v1::Job& job, const BackendTraits& target, Report& report) {
  if (target.name != pod::kManager && OperatorKindOf(job) != nullptr) ForgetOperator(job, report);
  pod::LeaveKubernetes(job, target, report);
}

bool UnpackEnvironment(v1::Job& job, Report& /*report*/) {
  const v1::Fact fact = CompletionIndexFact(job);
  const auto lacks_index = [](const auto& each) { return !HasNamed(each.env(), kCompletionIndex); };
  if (fact == v1::FACT_UNSPECIFIED || AnyContainer(job, lacks_index) ||
      OperatorKindOf(job) != nullptr)
    return false;
  bool removed = false;
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId /*id*/) {
    const v1::EnvVar& last = *container.env().rbegin();
    if (last.name() != kCompletionIndex || last.fact() != fact) return;
    container.mutable_env()->RemoveLast();
    removed = true;
  });
  return removed;
}

bool IsHostList(absl::string_view hosts, absl::string_view job_name) {
  const absl::string_view first = hosts.substr(0, hosts.find(','));
  const absl::string_view domain = first.substr(std::min(first.find('.'), first.size()));
  const bool is_kubeflow = absl::EndsWith(first, "-master-0") || absl::EndsWith(first, "-worker-0");
  if (domain.empty() ? !is_kubeflow : !IsDnsLabel(domain.substr(1))) return false;
  const std::string start = job_name.empty() ? "" : absl::StrCat(job_name, "-");
  int next = 0;
  return absl::c_all_of(absl::StrSplit(hosts, ','), [&](absl::string_view host) {
    const bool is_first = host == first;
    if (!absl::StartsWith(host, start) || !absl::ConsumeSuffix(&host, domain)) return false;
    if (is_first && absl::EndsWith(host, "-launcher")) return true;
    // Each group of a job counts from zero again.
    if (absl::EndsWith(host, "-0")) next = 0;
    return absl::ConsumeSuffix(&host, absl::AlphaNum(next++).Piece()) && absl::EndsWith(host, "-");
  });
}

}  // namespace jobglot::kubernetes
