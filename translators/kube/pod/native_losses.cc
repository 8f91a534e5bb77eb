#include <array>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/node.h"
#include "translators/kube/pod/native.h"

namespace jobglot::pod {
namespace {

using document::Node;
using v1::IMPACT_HANDLING;
using v1::IMPACT_NONE;
using v1::IMPACT_PREREQUISITE;
using v1::IMPACT_RESULT;

// The impact of a value that says no more than leaving the setting out does.
constexpr v1::Impact kNoLoss = v1::IMPACT_UNSPECIFIED;

struct SettingLoss {
  // With blanks between them. Each is the last key of a setting's path, or a companion's kind.
  // "KEY=VALUE" stands for one value only.
  absl::string_view keys;
  v1::Impact impact;
  absl::string_view hint = "";
};

constexpr auto kSettingLosses = std::to_array<SettingLoss>({
    {"allowPrivilegeEscalation=true automountServiceAccountToken=false completionMode=NonIndexed "
     "dnsPolicy=ClusterFirst enableDNSHostnames=true hostIPC=false hostNetwork=false hostPID=false "
     "hostUsers=true mountPropagation=None operator=All optional=false paused=false "
     "privileged=false procMount=Default readOnlyRootFilesystem=false recursiveReadOnly=Disabled "
     "runAsNonRoot=false schedulerName=default-scheduler serviceAccountName=default "
     "setHostnameAsFQDN=false shareProcessNamespace=false startupPolicyOrder=AnyOrder stdin=false "
     "stdinOnce=false suspend=false tty=false",
     kNoLoss},

    {"ttlSecondsAfterFinished failedJobsHistoryLimit successfulJobsHistoryLimit "
     "revisionHistoryLimit",
     IMPACT_NONE, "the other manager forgets ended jobs by its own rules"},
    {"cleanPodPolicy enableServiceLinks fsGroupChangePolicy groupName immutable manualSelector "
     "parallelism "
     "publishNotReadyAddresses resizePolicy selector targetReplicatedJobs terminationMessagePolicy "
     "dnsPolicy=ClusterFirstWithHostNet Namespace",
     IMPACT_NONE},

    {"affinity nodeName nodeSelector os tolerations topologySpreadConstraints", IMPACT_HANDLING,
     "choose the nodes through queue, placement or gpu_models"},
    {"livenessProbe readinessProbe readinessGates", IMPACT_HANDLING,
     "nothing makes this check there; let the program exit when it is unhealthy"},
    {"backoffLimit backoffLimitPerIndex maxFailedIndexes maxRestarts maxRetry restartPolicy "
     "restartStrategy",
     IMPACT_HANDLING, "failures count against retries.limit there"},
    {"minAvailable networkTopology runningEstimate schedulingPolicy topologyPolicy PodGroup Queue "
     "activeDeadlineSeconds jobTemplate managedBy metadata minReadySeconds schedulingGroup "
     "overhead podReplacementPolicy preemptionPolicy priority priorityClassName "
     "progressDeadlineSeconds schedulerName startingDeadlineSeconds strategy "
     "terminationGracePeriodSeconds terminationMessagePath ClusterQueue HorizontalPodAutoscaler "
     "LimitRange LocalQueue PodDisruptionBudget PodMonitor PriorityClass ResourceFlavor "
     "ResourceQuota ServiceMonitor WorkloadPriorityClass",
     IMPACT_HANDLING},

    {"allowPrivilegeEscalation drop readOnlyRootFilesystem runAsNonRoot seccompProfile",
     IMPACT_HANDLING, "the job is confined there as the site confines any job of its submitter"},

    {"fsGroup runAsGroup runAsUser supplementalGroups", IMPACT_PREREQUISITE,
     "the job runs as the user who submits it, who must be able to use its files"},
    {"imagePullSecrets", IMPACT_PREREQUISITE, "log in to the registry on the other cluster"},
    {"automountServiceAccountToken serviceAccount serviceAccountName ServiceAccount",
     IMPACT_PREREQUISITE, "the job runs as the user who submits it, and gets no API token"},
    {"add fsGroup=0 privileged procMount runAsGroup=0 runAsUser=0 sysctls", IMPACT_PREREQUISITE,
     "the job gets no more rights there than the site gives any job"},
    {"coordinator enableDNSHostnames setHostnameAsFQDN subdomain", IMPACT_PREREQUISITE,
     "take the replicas' names from JOBGLOT_HOSTS or JOBGLOT_ALL_HOSTS"},
    {"claims resourceClaims resources", IMPACT_PREREQUISITE,
     "state what each container needs in its own resources"},
    {"stdin stdinOnce tty", IMPACT_PREREQUISITE,
     "the program must run without a terminal or input"},
    {"volumeClaimPolicies PersistentVolumeClaim", IMPACT_PREREQUISITE,
     "nothing creates the claims there; map each to a folder in a profile"},
    {"Service", IMPACT_PREREQUISITE,
     "nothing gives the job a fixed address there; clients need its node's name"},
    {"Secret", IMPACT_PREREQUISITE, "provide its values in the submitter's environment"},
    {"dnsConfig dnsPolicy hostIPC hostNetwork hostPID medium mountPropagation ports "
     "runtimeClassName=nvidia shareProcessNamespace",
     IMPACT_PREREQUISITE, "check that the job works with what the site's nodes provide"},

    // Any setting that no row names has this impact too.
    {"securityContext", IMPACT_RESULT,
     "the job runs there with the site's own user and rights; remove the setting if they will do"},
    {"hostname", IMPACT_RESULT, "give the program that name in a variable"},
    {"hostAliases", IMPACT_RESULT,
     "give the program the addresses, or add the names to the site's DNS"},
    {"startupProbe", IMPACT_RESULT, "probe with a command, a TCP port or plain HTTP"},
    {"lifecycle", IMPACT_RESULT, "move the hook's commands into the container's own"},
    {"volumeMounts", IMPACT_RESULT, "mount a fixed subPath, and let the program choose its folder"},
    {"volumes", IMPACT_RESULT, "describe the volume as a claim, a host path or scratch space"},
    {"schedulingGates paused suspend parallelism=0", IMPACT_RESULT,
     "the job starts at once there; submit it when it is due"},
    {"dependsOn replicatedJobs startupPolicy", IMPACT_RESULT,
     "the groups start together, each as one set of replicas; let each wait for those it needs"},
    {"failurePolicy podFailurePolicy policies", IMPACT_RESULT,
     "only retries.limit and retries.exit_rules decide there what follows a failure"},
    {"minSuccess successPolicy", IMPACT_RESULT,
     "there, the job succeeds once all its replicas have"},
    {"NetworkPolicy", IMPACT_RESULT,
     "nothing limits the job's traffic there; use the site's firewall"},
});

// Settings whose loss is the worst of their parts'.
constexpr auto kMadeOfParts = std::to_array<absl::string_view>(
    {"capabilities", "configMap", "configMapKeyRef", "emptyDir", "env", "failurePolicy", "hostPath",
     "network", "replicatedJobs", "secret", "secretKeyRef", "securityContext", "startupPolicy",
     "successPolicy", "valueFrom", "volumeMounts", "volumes"});

// These only hold settings, which are reported one by one.
constexpr auto kSections = std::to_array<absl::string_view>({"jobTemplate", "spec", "template"});

const SettingLoss* FindLoss(absl::string_view key) {
  using Index = absl::flat_hash_map<absl::string_view, const SettingLoss*>;
  static const Index* const index = [] {
    auto* rows = new Index;
    for (const SettingLoss& row : kSettingLosses) {
      for (const absl::string_view each : absl::StrSplit(row.keys, ' ')) rows->emplace(each, &row);
    }
    return rows;
  }();
  const auto found = index->find(key);
  return found == index->end() ? nullptr : found->second;
}

SettingLoss LossOfKey(absl::string_view path) {
  const absl::string_view key = path.substr(path.rfind('.') + 1);
  if (const SettingLoss* row = FindLoss(key)) return *row;
  if (absl::StrContains(path, "metadata.")) return {.impact = IMPACT_HANDLING};
  const bool is_kind = !path.empty() && absl::ascii_isupper(path.front());
  return {.impact = is_kind ? IMPACT_PREREQUISITE : IMPACT_RESULT};
}

SettingLoss LossOfValue(const Node& setting);

SettingLoss WorstLossIn(const Node& parts, absl::string_view merge_key) {
  SettingLoss worst{.impact = kNoLoss};
  for (const Node& part : parts.children()) {
    if (worst.impact == IMPACT_RESULT) break;
    if (parts.is_map() && part.key() == merge_key) continue;
    const SettingLoss loss =
        parts.is_list() ? WorstLossIn(part, parts.key() == "volumeMounts" ? "mountPath" : "name")
                        : LossOfValue(part);
    if (loss.impact > worst.impact) worst = loss;
  }
  return worst;
}

SettingLoss LossOfValue(const Node& setting) {
  const std::string& key = setting.key();
  if (setting.is_scalar()) {
    const SettingLoss* row = FindLoss(absl::StrCat(key, "=", setting.CanonicalText()));
    return row == nullptr ? LossOfKey(key) : *row;
  }
  const bool has_parts =
      absl::c_linear_search(kMadeOfParts, key) || absl::c_linear_search(kSections, key);
  return has_parts || setting.empty() ? WorstLossIn(setting, "") : LossOfKey(key);
}

struct LossesByValue {
  // `settings` stands at `parent` in the fragment of `owner`.
  void Remove(Node& settings, const std::string& parent) const {
    for (Node& setting : settings.children()) {
      // No value there changes a setting's impact.
      if (setting.key() == "metadata") continue;
      const std::string path = JoinPath(parent, setting.key());
      if (setting.is_map() && absl::c_linear_search(kSections, setting.key())) {
        Remove(setting, path);
        if (setting.empty()) setting.set_taken();
      } else if (ReportByValue(setting, path)) {
        setting.set_taken();
      }
    }
    std::erase_if(settings.children(), [](const Node& setting) { return setting.taken(); });
  }

  bool ReportByValue(const Node& setting, const std::string& path) const {
    const bool only_limits_time = setting.key() == "startupProbe" && !others_wait_for_probe;
    const SettingLoss loss = only_limits_time ? LossOfKey("livenessProbe") : LossOfValue(setting);
    // The engine reports a setting whose key gives the right impact.
    if (loss.impact == LossOfKey(path).impact) return false;
    if (loss.impact == kNoLoss) return true;
    report.Add(
        {Code::kNativeNotApplied, loss.impact}, JoinPath(NativeField(owner), path),
        absl::StrCat(Quoted(path), " is a setting of kubernetes, and is not applied on ", target),
        loss.hint.empty() && loss.impact != IMPACT_NONE
            ? absl::StrCat("if ", target, " has its like, set that under native_configs.", target)
            : std::string(loss.hint));
    return true;
  }

  std::string owner;
  bool others_wait_for_probe;
  absl::string_view target;
  Report& report;
};

}  // namespace

NativeLoss LossOfNative(absl::string_view key, const Context& /*context*/) {
  const auto loss = LossOfKey(key);
  return {loss.impact, loss.hint};
}

void ReportLossesByValue(v1::Job& job, absl::string_view target, Report& report) {
  const auto remove = [&](NativeConfigs& configs, std::string owner, bool others_wait = false) {
    EditFragment(configs, {}, [&](Node& fragment) {
      LossesByValue{std::move(owner), others_wait, target, report}.Remove(fragment, "");
    });
  };
  remove(*job.mutable_native_configs(), "");
  for (int i = 0; i < job.groups_size(); ++i) {
    remove(*job.mutable_groups(i)->mutable_native_configs(), GroupField(i));
  }
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    remove(*container.mutable_native_configs(), id.Field(),
           container.sidecar() && !container.has_startup_probe());
  });
}

}  // namespace jobglot::pod
