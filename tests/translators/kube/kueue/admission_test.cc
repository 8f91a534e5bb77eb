#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "tests/translators/kube/kueue/helpers.h"

namespace jobglot::kueue {
namespace {

struct Case {
  std::string cluster;
  std::string job;
  std::string expected;
};

void ExpectSummaries(const std::vector<Case>& cases) {
  for (const Case& each : cases) {
    EXPECT_EQ(Summary(Translated(each.cluster, each.job)), each.expected)
        << each.cluster << each.job;
  }
}

std::string Flavor(absl::string_view name, absl::string_view spec = "") {
  return Object("ResourceFlavor", name, spec);
}

// `more` is further entries of the group.
std::string Pods(absl::string_view resources, absl::string_view more = "") {
  return absl::StrCat("{containers: [{command: [work], resources: {", resources, "}}], ", more,
                      "}");
}

std::string Asking(absl::string_view resources, absl::string_view more = "") {
  return absl::StrCat("queue: q, groups: [", Pods(resources, more), "]");
}

std::string Native(absl::string_view pod_spec) {
  return absl::StrCat("native_configs: {kubernetes: {spec: {", pod_spec, "}}}");
}

std::string Affinity(absl::string_view terms) {
  return Native(absl::StrCat("affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuring",
                             "Execution: {nodeSelectorTerms: [", terms, "]}}}"));
}

std::string Term(absl::string_view key, absl::string_view operation, absl::string_view values) {
  return absl::StrCat("{matchExpressions: [{key: ", key, ", operator: ", operation, ", values: [",
                      values, "]}]}");
}

constexpr const char* kFit = "FITS a:FITS";
constexpr const char* kNoFit = "NEVER a:NEVER NOT_ADMISSIBLE";
constexpr const char* kMayFit = "UNKNOWN a:UNKNOWN";

TEST(Admission, MatchesOneFlavor) {
  struct Match {
    std::string flavor;
    std::string group;
    bool fits;
  };
  const std::string taint = "nodeTaints: [{key: t, value: '5', effect: NoSchedule}]";
  const std::string label = "nodeLabels: {k: '5'}";
  const std::string topology = "annotations: {kueue.x-k8s.io/podset-required-topology: rack}";
  for (const Match& each : std::vector<Match>{
           {taint, "", false},
           {"nodeTaints: [{key: t, effect: NoExecute}]", "", false},
           {"nodeTaints: [{key: t, effect: PreferNoSchedule}]", "", true},
           {taint + ", tolerations: [{key: t, operator: Exists}]", "", true},
           {taint + ", tolerations: [{key: t, operator: Gt, value: '4'}]", "", true},
           {taint, "placement: {tolerations: [{key: t, value: '5'}]}", true},
           {taint, "placement: {tolerations: [{any_value: true}]}", true},
           {taint, "placement: {tolerations: [{key: t, value: '6'}]}", false},
           {taint, "placement: {tolerations: [{key: t, value: '5', effect: NoExecute}]}", false},
           {label, "placement: {node_selector: {k: '5', other: x}}", true},
           {label, "placement: {node_selector: {k: '6'}}", false},
           {label, Affinity(Term("k", "In", "'4', '5'")), true},
           {label, Affinity(Term("k", "NotIn", "'5'")), false},
           {label, Affinity(Term("k", "Exists", "")), true},
           {label, Affinity(Term("k", "DoesNotExist", "")), false},
           {label, Affinity(Term("k", "Gt", "'4'")), true},
           {label, Affinity(Term("k", "Lt", "'5'")), false},
           {label, Affinity(Term("k", "In", "x") + ", " + Term("other", "In", "x")), true},
           {"", topology, false},
           {"topologyName: racks", topology, true},
           {"topologyName: racks", "", true},
       }) {
    ExpectSummaries({{QueueWith(Cpus("a 4")) + Flavor("a", each.flavor),
                      Asking("cpu: 1", each.group), each.fits ? kFit : kNoFit}});
  }
}

TEST(Admission, ChargesTheQuota) {
  const std::string four = QueueWith(Cpus("a 4")) + Flavor("a");
  const std::string pods =
      QueueWith("resourceGroups: [" + Group("pods", "a 2") + "]") + Flavor("a");
  const auto two = [](const char* first, const char* second) {
    return "queue: q, groups: [" + Pods(first, "name: u") + ", " + Pods(second, "name: v") + "]";
  };
  const auto with_gpus = [](const char* zone) {
    return QueueWith("resourceGroups: [" + Group("cpu", "a 4") + ", " +
                     Group("nvidia.com/gpu", "g 1") + "]") +
           Flavor("a", "nodeLabels: {zone: east}") +
           Flavor("g", absl::StrCat("nodeLabels: {zone: ", zone, "}"));
  };
  ExpectSummaries({
      {four, Asking("cpu: 4"), kFit},
      {four, Asking("cpu: 4001m"), kNoFit},
      {four, Asking("cpu: 2", "replicas: 3"), kNoFit},
      {four, "kind: JOB_KIND_SERVICE, " + Asking("cpu: 2", "replicas: 3"), kFit},
      {four, Asking("cpu: 1, memory: 1Gi"), kNoFit},
      {four, Asking(""), "FITS"},
      {four, Asking("cpu: 4", Native("overhead: {cpu: 1}")), kNoFit},
      {pods, Asking("", "replicas: 2"), kFit},
      {pods, Asking("", "replicas: 3"), kNoFit},
      {four, two("cpu: 2", "cpu: 2"), "FITS u/a:FITS v/a:FITS"},
      {four, two("cpu: 2", "cpu: 3"), "NEVER u/a:FITS v/a:FITS NOT_ADMISSIBLE"},
      {QueueWith(Cpus("a 4; b 2")) + Flavor("a") + Flavor("b"), two("cpu: 2", "cpu: 3"),
       "FITS u/a:FITS u/b:FITS v/a:FITS v/b:NEVER"},
      {with_gpus("east"), Asking("cpu: 1, gpus: 1"), "FITS a:FITS g:FITS"},
      {with_gpus("east"), Asking("cpu: 1, gpus: 2"), "NEVER a:FITS g:NEVER NOT_ADMISSIBLE"},
      {with_gpus("west"), Asking("cpu: 1, gpus: 1"), "NEVER a:FITS g:FITS NOT_ADMISSIBLE"},
      {with_gpus("west"), Asking("cpu: 1"), kFit},
      {QueueWith(Cpus("a 4; b 4")) + Flavor("a", "topologyName: t") + Flavor("b"), Asking("cpu: 1"),
       "FITS a:NEVER b:FITS"},
  });
}

TEST(Admission, BorrowsThroughTheCohortTree) {
  struct Tree {
    std::string own;
    std::string others;
    int most;
    const char* beyond;
  };
  const auto peer = [](const std::string& cohort, const std::string& quota) {
    return Object("ClusterQueue", "in-" + cohort, "cohortName: " + cohort + ", " + Cpus(quota));
  };
  const auto below_root = [](const std::string& name, const std::string& quota) {
    return Object("Cohort", name, "parentName: root, " + Cpus(quota));
  };
  for (const Tree& each : std::vector<Tree>{
           {"a 4", "", 4, kMayFit},
           {"a 4", Object("Cohort", "c"), 4, kMayFit},
           {"a 4, borrowingLimit: 0", "", 4, kNoFit},
           {"a 4", peer("c", "a 6"), 10, kNoFit},
           {"a 4", peer("c", "b 6"), 4, kNoFit},
           {"a 4, borrowingLimit: 1", peer("c", "a 6"), 5, kNoFit},
           {"a 4, lendingLimit: 1", peer("c", "a 6, lendingLimit: 2"), 6, kNoFit},
           {"a 4", Object("Cohort", "c", Cpus("a 3")), 7, kNoFit},
           {"a 4", below_root("c", "a 1") + peer("root", "a 6"), 11, kNoFit},
           {"a 4", below_root("c", "a 1, borrowingLimit: 2") + peer("root", "a 6"), 7, kNoFit},
           {"a 4",
            below_root("c", "a 0") + below_root("d", "a 1, lendingLimit: 3") + peer("d", "a 6"), 7,
            kNoFit},
           {"a 4", below_root("c", "a 1") + peer("c", "a 6"), 11, kMayFit},
       }) {
    const std::string cluster =
        QueueWith("cohortName: c, " + Cpus(each.own)) + Flavor("a") + each.others;
    ExpectSummaries({{cluster, Asking(absl::StrCat("cpu: ", each.most)), kFit},
                     {cluster, Asking(absl::StrCat("cpu: ", each.most + 1)), each.beyond}});
  }
}

TEST(Admission, FindsTheQueueAndDoesNotGuess) {
  const std::string open = QueueWith(Cpus("a 4")) + Flavor("a");
  const std::string local = Object("LocalQueue", "q", "clusterQueue: cq");
  const auto selecting = [&](const std::string& labels) {
    return local + Flavor("a") +
           Object("ClusterQueue", "cq",
                  Cpus("a 4") + ", namespaceSelector: {matchLabels: {" + labels + "}}");
  };
  const std::string job = Asking("cpu: 1");
  const std::string unqueued = "groups: [" + Pods("cpu: 1") + "]";
  ExpectSummaries({
      {"{apiVersion: v1, kind: List, items: []}", job, ""},
      {NamespaceObject("default", ""), job, ""},
      {open, unqueued, ""},
      {open + Object("LocalQueue", "default", "clusterQueue: cq"), unqueued, kFit},
      {open, "labels: {kueue.x-k8s.io/queue-name: q}, " + unqueued, kFit},
      {open, "namespace: other, " + job, "UNKNOWN"},
      {local, job, "UNKNOWN"},
      {QueueWith(Cpus("a 4")), job, kMayFit},
      {QueueWith(Cpus("a 4")), Asking("cpu: 5"), kNoFit},
      {QueueWith(Cpus("a 4; b 4")) + Flavor("b"), job, "FITS a:UNKNOWN b:FITS QUEUE_INACTIVE"},
      {QueueWith("stopPolicy: Hold, " + Cpus("a 4")) + Flavor("a"), job,
       "FITS a:FITS QUEUE_INACTIVE"},
      {selecting("kubernetes.io/metadata.name: default"), job, kFit},
      {selecting("team: x"), job, "UNKNOWN a:FITS"},
      {selecting("team: x"), Asking("cpu: 5"), kNoFit},
      {selecting("team: x") + NamespaceObject("default", "team: x"), job, kFit},
      {selecting("team: x") + NamespaceObject("default", ""), job, "NEVER a:FITS NOT_ADMISSIBLE"},
  });
}

TEST(Admission, FindsItsLabelsOnEveryKind) {
  const std::string one = Asking("cpu: 1");
  for (const auto& [kind, job] : std::vector<std::pair<std::string, std::string>>{
           {"Job", one},
           {"CronJob", "schedule: {cron: '0 * * * *'}, " + one},
           {"Deployment", "kind: JOB_KIND_SERVICE, " + one},
           {"Pod", "spellings: ['kubernetes:pod'], retries: {limit: 0}, " + one},
           {"JobSet",
            "queue: q, groups: [" + Pods("", "name: u") + ", " + Pods("", "name: v") + "]"},
           {"RayJob", one},
       }) {
    const v1::TranslateResponse response =
        Translated(Object("LocalQueue", "q", "clusterQueue: cq"), "priority_class: high, " + job,
                   kind == "RayJob" ? "kuberay" : "kubernetes");
    ASSERT_EQ(response.admissions_size(), 1) << kind;
    EXPECT_EQ(response.admissions(0).queue(), "q");
    document::Node object = testing::ParseOne(response.documents().rbegin()->content());
    EXPECT_EQ(object.TextAt("kind"), kind);
    document::Node& queued = kind == "CronJob" ? object.At("spec").At("jobTemplate") : object;
    EXPECT_EQ(queued.At("metadata").At("labels").TextAt("kueue.x-k8s.io/priority-class"), "high");
  }
}

TEST(Pinning, HoldsOrSaysWhyNot) {
  const auto cluster = [](absl::string_view a, absl::string_view b) {
    return QueueWith(Cpus("a 4; b 4")) + Flavor("a", a) + Flavor("b", b);
  };
  const std::string taint = "nodeTaints: [{key: t, effect: NoSchedule}]";
  const std::string label = "nodeLabels: {k: b}";
  const std::string distinct = cluster("nodeLabels: {k: a}", label + ", " + taint);
  const std::string job = Asking("cpu: 1", "placement: {flavor: b}");
  ExpectSummaries({
      {distinct, job, "FITS a:NEVER b:FITS"},
      {cluster(taint, label), job, "FITS a:NEVER b:FITS"},
      {cluster("nodeLabels: {other: a}", label), job, "FITS a:FITS b:FITS BEHAVIOR_DIFFERS"},
      {cluster("", ""), job, "FITS a:FITS b:FITS BEHAVIOR_DIFFERS"},
      {distinct, Asking("cpu: 1", "placement: {flavor: c}"), "FITS a:FITS b:NEVER INVALID_VALUE"},
      {distinct, Asking("cpu: 1", "placement: {flavor: b, node_selector: {k: a}}"),
       "FITS a:FITS b:NEVER CONFLICT"},
      {cluster("", label),
       Asking("cpu: 1", "placement: {flavor: b}, " + Affinity(Term("k", "In", "a"))),
       "FITS a:FITS b:NEVER CONFLICT"},
      {NamespaceObject("default", ""), job, "NAME_UNMAPPED"},
  });
  EXPECT_THAT(
      Translated(distinct, Asking("cpu: 1", "placement: {flavor: c}")).diagnostics().at(0).hint(),
      ::testing::EndsWith("a, b"));
}

}  // namespace
}  // namespace jobglot::kueue
