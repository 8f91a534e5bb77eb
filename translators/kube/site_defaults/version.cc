#include "translators/kube/site_defaults/version.h"

#include <array>
#include <bitset>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"
#include "translators/core/job_fields.h"
#include "translators/core/row_index.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/server_fields.h"
#include "translators/kube/site_defaults/section.h"

namespace jobglot::site_defaults {
namespace {

using document::Node;

// It has Indexed Jobs, `suspend` and all else that the table below leaves out.
constexpr int kOldestMinor = 22;

struct ClusterFeature {
  // Of the first release that has the feature on by default.
  int minor;
  absl::string_view name;
  // The workload uses it if it has `key` in a mapping, or in an item of a list, whose key ends in
  // `parent`, and if `holds` accepts the value.
  absl::string_view parent;
  absl::string_view key;
  // The field of the Job that most often gives rise to it, and how to do without it.
  absl::string_view field = "groups[0].native_configs";
  absl::string_view hint = "remove the setting";
  bool (*holds)(absl::string_view value) = nullptr;
};

bool IsJobLabelPath(absl::string_view path) {
  return absl::StrContains(path, pod::kJobNameLabel) || absl::StrContains(path, pod::kJobUidLabel);
}

bool IsIndexLabelPath(absl::string_view path) {
  return path == "metadata.labels['batch.kubernetes.io/job-completion-index']";
}

bool IsFreeVariableName(absl::string_view name) {
  static constexpr CharSet kUsual = CharSet::AlnumAnd("-._");
  return (!name.empty() && absl::ascii_isdigit(name.front())) || !kUsual.HasAll(name);
}

constexpr absl::string_view kFirstVariables = "groups[0].containers[0].env";

// By version.
constexpr auto kClusterFeatures = std::to_array<ClusterFeature>({
    {24, "gRPC probes", "Probe", "grpc"},
    {25, "a CronJob's timeZone", "spec", "timeZone", "schedule.time_zone",
     "write the schedule in the cluster's own zone"},
    {26, "podFailurePolicy", "spec", "podFailurePolicy", "retries.count_lost_nodes",
     "let every failure count: no exit rules, and count_lost_nodes: true"},
    {27, "schedulingGates", "spec", "schedulingGates"},
    {27, "a Service that selects by batch.kubernetes.io/job-name", "selector", pod::kJobNameLabel,
     "groups[0].replicas", "add the spelling kubernetes:own-service, and a Service of your own"},
    {27, "variables from a Job's batch.kubernetes.io labels", "fieldRef", "fieldPath",
     kFirstVariables, "do without the job's identifier", IsJobLabelPath},
    {28, "the completion index as a label", "fieldRef", "fieldPath", kFirstVariables,
     "take the index from the annotation of that name", IsIndexLabelPath},
    {29, "backoffLimitPerIndex", "spec", "backoffLimitPerIndex", "retries.scope",
     "for a plain array, set retries.scope to RETRY_SCOPE_JOB"},
    {29, "sidecars", "initContainers", "restartPolicy", "groups[0].init_containers",
     "start the sidecar's program from the main container"},
    {29, "podReplacementPolicy", "spec", "podReplacementPolicy", "native_configs"},
    {30, "a hook that sleeps", "preStop", "sleep"},
    {30, "appArmorProfile", "securityContext", "appArmorProfile"},
    {31, "a Job's successPolicy", "successPolicy", "rules", "native_configs"},
    {31, "recursiveReadOnly", "volumeMounts", "recursiveReadOnly"},
    {32, "variables with any name", "env", "name", kFirstVariables,
     "use only letters, digits and underscores in the name, and no digit first",
     IsFreeVariableName},
    {33, "hostUsers", "spec", "hostUsers"},
    {33, "supplementalGroupsPolicy", "securityContext", "supplementalGroupsPolicy"},
    {34, "resources for a whole pod", "spec", "resources"},
    {34, "resourceClaims", "spec", "resourceClaims"},
    {35, "image volumes", "volumes", "image"},
    {35, "restartPolicyRules", "", "restartPolicyRules"},
});

using UsedFeatures = std::bitset<kClusterFeatures.size()>;

void FindFeatures(const Node& node, absl::string_view parent, UsedFeatures& used) {
  static constexpr RowIndex kByKey(kClusterFeatures, &ClusterFeature::key);
  // Below these, keys are users' own or those of a claim.
  if (parent == "metadata" || absl::StartsWith(parent, "volumeClaim")) return;
  for (const Node& child : node.children()) {
    const absl::string_view key = child.key();
    kByKey.ForEach(key, [&](const ClusterFeature& feature) {
      if (node.is_map() && absl::EndsWith(parent, feature.parent) &&
          (feature.holds == nullptr || feature.holds(child.text())))
        used.set(&feature - kClusterFeatures.data());
    });
    if (!child.empty()) FindFeatures(child, node.is_map() ? key : parent, used);
  }
}

}  // namespace

int MinorVersionOf(const document::Cursor& value) {
  if (!value) return 0;
  // As it was written, since YAML reads 1.30 as the number 1.3.
  absl::string_view text = absl::StripPrefix(value.node().text(), "v");
  int minor = 0;
  if (absl::ConsumePrefix(&text, "1.") &&
      absl::SimpleAtoi(text.substr(0, text.find_first_of(".+")), &minor) && minor >= kOldestMinor) {
    return minor;
  }
  value.Add(Code::kInvalidValue,
            absl::StrCat(Quoted(value.node().text()), " is no version of Kubernetes from 1.",
                         kOldestMinor, " on"),
            R"(write the server's version from `kubectl version` in quotes, like "1.30")");
  return 0;
}

void CheckVersion(const Node& workload, const Profile* profile, Report& report,
                  const Node& service) {
  UsedFeatures used;
  FindFeatures(workload, "", used);
  FindFeatures(service, "", used);
  const auto* section = SectionOf<Section>(profile, pod::kManager);
  const int stated = section == nullptr ? 0 : section->minor_version;
  for (size_t i = kClusterFeatures.size(); i-- > 0;) {
    const ClusterFeature& feature = kClusterFeatures.at(i);
    if (!used.test(i)) continue;
    report.Require(v1::REQUIREMENT_KIND_VERSION, pod::kManager, absl::StrCat("1.", feature.minor));
    if (feature.minor <= stated) return;
    const std::string need =
        absl::StrCat("the job needs Kubernetes 1.", feature.minor, " or later, for ", feature.name);
    if (stated == 0) return report.Add(Code::kAssumed, GroupField(0), need);
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, feature.field,
               absl::StrCat(need, ", and the cluster has 1.", stated, ByProfile(*profile)),
               std::string(feature.hint));
  }
}

}  // namespace jobglot::site_defaults
