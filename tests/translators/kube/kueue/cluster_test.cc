#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "tests/translators/kube/kueue/helpers.h"
#include "translators/config/load.h"

namespace jobglot::kueue {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

std::string LoadFindings(const std::vector<config::File>& files) {
  config::Findings findings;
  config::LoadCatalog(files, {}, &findings).IgnoreError();
  return absl::StrJoin(findings, "; ", [](std::string* out, const v1::Diagnostic& each) {
    absl::StrAppend(out, each.file(), testing::Brief(each));
  });
}

v1::ListQueuesResponse Listed(const std::string& cluster, const std::string& name_space = "") {
  v1::ListQueuesRequest request;
  request.set_namespace_(name_space);
  v1::ListQueuesResponse response;
  EXPECT_EQ(EngineFor(cluster).ListQueues(request, response), absl::OkStatus());
  return response;
}

TEST(Objects, AreReadOrRefusedWithTheirLine) {
  const std::string quota = "spec.resourceGroups[0].flavors[0].resources";
  for (const auto& [text, expected] : Cases{
           {"apiVersion: v1\nitems: []\nkind: List\n", ""},
           {R"({"apiVersion": "v1", "kind": "List", "items": []})", ""},
           {R"({"apiVersion": "v1", "kind": "NamespaceList",
                "items": [{"metadata": {"name": "a", "uid": "1"}}]})",
            ""},
           {QueueWith("cohortName: c, queueingStrategy: StrictFIFO, fairSharing: {}"), ""},
           {Object("Cohort", "c", "parent: p", "v1alpha1"), ""},
           {Object("Cohort", "c", "parentName: p", "v1beta1"), ""},
           {Object("Cohort", "c") + Object("Workload", "w"), "SETTING_IGNORED kind:4"},
           {Object("ResourceFlavor", "a", "nodeLabel: {}"), "SETTING_IGNORED spec.nodeLabel:2"},
           {Object("LocalQueue", "q", "", "v9"), "UNSUPPORTED apiVersion:2"},
           {Object("LocalQueue", "q"), "MISSING_FIELD spec.clusterQueue:2"},
           {Object("Cohort", "null"), "MISSING_FIELD metadata.name:2"},
           {QueueWith("cohort: c"), "UNKNOWN_FIELD spec.cohort:4"},
           {QueueWith("stopPolicy: Halt"), "INVALID_VALUE spec.stopPolicy:4"},
           {QueueWith("resourceGroups: [3]"), "WRONG_TYPE spec.resourceGroups[0]:4"},
           {QueueWith(Cpus("a lots")), "INVALID_VALUE " + quota + "[0].nominalQuota:4"},
           {QueueWith(Cpus("a -1")), "INVALID_VALUE " + quota + "[0].nominalQuota:4"},
           {QueueWith(Cpus("a null")), "MISSING_FIELD " + quota + "[0].nominalQuota:4"},
           {QueueWith("resourceGroups: [{coveredResources: [cpu], flavors: [{name: a}]}]"),
            "INVALID_VALUE " + quota + ":4"},
           {QueueWith(Cpus("a 1; a 2")), "CONFLICT spec.resourceGroups[0].flavors[1].name:4"},
           {Object("ResourceFlavor", "a", "nodeTaints: [{key: k}]"),
            "MISSING_FIELD spec.nodeTaints[0].effect:2"},
       }) {
    EXPECT_EQ(LoadFindings({{"", text}}), expected) << text;
  }
}

TEST(Objects, MayBeRepeatedButNotRedefined) {
  const config::File first = {"1 ", Object("ClusterQueue", "cq", "cohortName: c, " + Cpus("a 1"))};
  const auto second = [](const std::string& quota) {
    return config::File{"2 ", Object("ClusterQueue", "cq", "cohort: c, " + Cpus(quota), "v1beta1")};
  };
  EXPECT_EQ(LoadFindings({first, second("a 1000m")}), "");
  EXPECT_EQ(LoadFindings({first, second("a 2")}),
            "1 CONFLICT metadata.name:2; 2 CONFLICT metadata.name:2");
}

TEST(Queues, SayWhyTheyAreInactive) {
  const std::string local = Object("LocalQueue", "q", "clusterQueue: cq");
  const auto selecting = [&](const std::string& selector) {
    return local + Object("ClusterQueue", "cq", "namespaceSelector: " + selector);
  };
  const std::string by_team = selecting("{matchLabels: {team: x}}");
  for (const auto& [cluster, reason] : Cases{
           {QueueWith(""), "Ready"},
           {local, "ClusterQueueDoesNotExist"},
           {Object("LocalQueue", "q", "clusterQueue: cq, stopPolicy: Hold"), "Stopped"},
           {QueueWith("stopPolicy: HoldAndDrain"), "ClusterQueueIsInactive"},
           {QueueWith(Cpus("a 1")), "ClusterQueueIsInactive"},
           {QueueWith("cohortName: c") + Object("Cohort", "c", "parentName: d") +
                Object("Cohort", "d", "parentName: d"),
            "ClusterQueueIsInactive"},
           {selecting("null"), "NamespaceMismatch"},
           {selecting("{matchLabels: {kubernetes.io/metadata.name: other}}"), "NamespaceMismatch"},
           {by_team, "Ready"},
           {by_team + NamespaceObject("default", "team: x"), "Ready"},
           {by_team + NamespaceObject("default", "team: z"), "NamespaceMismatch"},
       }) {
    const v1::ListQueuesResponse listed = Listed(cluster);
    ASSERT_EQ(listed.queues_size(), 1) << cluster;
    EXPECT_EQ(listed.queues(0).reason(), reason) << cluster;
    EXPECT_EQ(listed.queues(0).active(), reason == "Ready") << cluster;
  }
}

TEST(Queues, ListFlavorsInTheOrderOfTheSpec) {
  const v1::Queue queue =
      Listed(QueueWith(Cpus("z 1500m, borrowingLimit: 2, lendingLimit: 1; a 4")) +
             Object("ResourceFlavor", "z",
                    "nodeLabels: {k: v}, nodeTaints: [{key: t, effect: NoSchedule}], "
                    "tolerations: [{key: t, operator: Exists}]"))
          .queues()
          .at(0);
  v1::Queue expected;
  testing::FillFromYaml(R"(
name: q
namespace: default
manager: kubernetes
cluster_queue: cq
active: false
reason: ClusterQueueIsInactive
flavors:
- name: z
  resources: [cpu]
  quota: {cpu: {nominal: 1500m, borrowing_limit: "2", lending_limit: "1"}}
  node_labels: {k: v}
  taints: [{key: t, effect: NoSchedule}]
  tolerations: [{key: t, any_value: true}]
- {name: a, missing: true, resources: [cpu], quota: {cpu: {nominal: "4"}}}
)",
                        expected);
  expected.set_message(queue.message());
  EXPECT_EQ(testing::YamlOf(queue), testing::YamlOf(expected));
}

TEST(Queues, AreSortedAndFilteredByNamespace) {
  std::string cluster;
  for (const char* name : {"z, namespace: a", "b, namespace: a-b", "default, namespace: a"}) {
    cluster += Object("LocalQueue", name, "clusterQueue: cq");
  }
  const auto names = [&](const std::string& name_space) {
    return absl::StrJoin(Listed(cluster, name_space).queues(), " ",
                         [](std::string* out, const v1::Queue& each) {
                           absl::StrAppend(out, each.name(), each.is_default() ? "*" : "");
                         });
  };
  EXPECT_EQ(names(""), "default* z b");
  EXPECT_EQ(names("a-b"), "b");
}

}  // namespace
}  // namespace jobglot::kueue
