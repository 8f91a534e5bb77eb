#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "tests/translators/backends/kubernetes/helpers.h"

namespace jobglot::kubernetes {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

TEST(Reader, EquivalentFormsComeBack) {
  for (const absl::string_view spec :
       {"parallelism: 1", "parallelism: 3", "completions: 4, parallelism: 2",
        "completions: 4, parallelism: 0", "completions: 0", "suspend: false",
        "completionMode: Indexed, completions: 1, parallelism: 1",
        "completionMode: Indexed, completions: 2, parallelism: 5, backoffLimitPerIndex: 1",
        "completionMode: Indexed, completions: 0, backoffLimitPerIndex: 1",
        "completionMode: Indexed, completions: 100001, parallelism: 9, backoffLimitPerIndex: 1, "
        "maxFailedIndexes: 5",
        "manualSelector: true, selector: {matchLabels: {controller-uid: x}}",
        "podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: "
        "[1]}}]}"}) {
    ExpectRoundTrip(JobManifest(spec));
  }
  for (const absl::string_view pod :
       {"tolerations: [{key: a, operator: Equal, value: b}]", "tolerations: [{key: a, value: b}]",
        "tolerations: [{key: a, operator: Equal}, {key: b}]", "securityContext: {}",
        "volumes: [{name: a, emptyDir: {medium: HugePages}}, {name: b, csi: {driver: d}}]",
        "volumes: [{name: a, hostPath: {path: /a, type: Socket}}]",
        "volumes: [{name: a, configMap: {name: m, optional: false}}]"}) {
    ExpectRoundTrip(JobManifest("", pod));
  }
  for (const absl::string_view container :
       {"resources: {requests: {nvidia.com/gpu: 1}, limits: {nvidia.com/gpu: 1}}",
        "resources: {limits: {memory: 1Gi, google.com/tpu: '4'}}",
        "env: [{name: A}, {name: B, value: ''}]",
        "envFrom: [{secretRef: {name: s, optional: false}}, {configMapRef: {name: m}}]",
        "env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.uid}}}]"}) {
    ExpectRoundTrip(JobManifest("", "", container));
  }
}

TEST(Reader, MakesRetriesExplicit) {
  EXPECT_EQ(Convert(JobManifest(""), "jobglot").At("retries"),
            R"({"limit": 6, "scope": "RETRY_SCOPE_JOB", "count_lost_nodes": true})");
}

TEST(Reader, TellsReplicasFromAnArray) {
  constexpr absl::string_view kIndexed = "completionMode: Indexed, completions: 3, parallelism: 3";
  EXPECT_EQ(Convert(JobManifest(kIndexed, "subdomain: j"), "jobglot").At("groups.0.replicas"), "3");
  EXPECT_EQ(Convert(JobManifest(kIndexed), "jobglot").At("array"), R"({"indices": [{"last": 2}]})");
  EXPECT_EQ(Convert(JobManifest("completions: 3"), "jobglot").At("array.max_running"), "1");
  // No Service is invented for a manifest that had none.
  ExpectRoundTrip(JobManifest(kIndexed, "subdomain: j"));
  ExpectRoundTrip(JobManifest(kIndexed, "subdomain: other"));
}

TEST(Reader, UnderstandsWhatTheWriterMakes) {
  for (const std::string& job :
       {NeutralJob("", "replicas: 2", "command: [a], ports: [{port: 80, expose: true}]"),
        NeutralJob("schedule: {cron: '@daily'}", "replicas: 2", "command: [a]"),
        NeutralJob("array: {indices: [{first: 3, last: 9, step: 2}]}", "", "script: echo $(a)"),
        NeutralJob("kind: service", "", "ports: [{port: 1, expose: true}, {port: 2}]")}) {
    const std::string manifest = Convert(job).text;
    const Translated read = Convert(manifest, "jobglot");
    EXPECT_EQ(read.At("companions"), "unset") << read.text;
    EXPECT_EQ(read.At("groups.0.containers.0.env"), "unset") << read.text;
    EXPECT_EQ(Convert(read.text).text, manifest);
  }
}

TEST(Reader, AnEditedServiceIsACompanion) {
  std::string manifest = Convert(NeutralJob("", "replicas: 2")).text;
  manifest.insert(manifest.find("  clusterIP"), "  sessionAffinity: ClientIP\n");
  EXPECT_EQ(Convert(manifest, "jobglot").At("companions.0.object.spec.sessionAffinity"),
            R"("ClientIP")");
  ExpectRoundTrip(manifest);
}

TEST(Reader, KeepsAnotherServiceWithTheJobsName) {
  const std::string manifest = Convert(NeutralJob("", "replicas: 2")).text;
  for (const absl::string_view version : {"v1", "serving.knative.dev/v1"}) {
    const std::string other =
        absl::StrCat("---\n{apiVersion: ", version, ", kind: Service, metadata: {name: j}}");
    EXPECT_THAT(Convert(manifest + other).documents,
                ::testing::UnorderedElementsAreArray(testing::ParseAll(manifest + other)));
  }
}

TEST(Reader, RefusesALimitPerIndexWithoutIndices) {
  EXPECT_THAT(Convert(JobManifest("backoffLimit: 0, backoffLimitPerIndex: 6")).diagnostics,
              ElementsAre("CONFLICT spec.backoffLimitPerIndex:1"));
}

TEST(Reader, RefusesWhatKubectlWould) {
  const std::string container = "spec.template.spec.containers[0].";
  for (const auto& [entry, code, path] :
       {std::tuple{"env: [{name: A, value: 007}]", "WRONG_TYPE", "env[0].value"},
        {"env: [{name: A, value: no}]", "WRONG_TYPE", "env[0].value"},
        {"env: [{value: a}]", "MISSING_FIELD", "env[0].name"},
        {"env: [{name: A, valueFrom: {fieldRef: {fieldPath: null}}}]", "MISSING_FIELD",
         "env[0].valueFrom"},
        {"imagePullPolicy: always", "INVALID_VALUE", "imagePullPolicy"},
        {"resources: {limits: {gpu: 1}}", "INVALID_VALUE", "resources.limits.gpu"},
        {"resources: {requests: {memory: 1GB}}", "INVALID_VALUE", "resources.requests.memory"},
        {"volumeMounts: [{name: v, mountPath: /v}]", "INVALID_VALUE", "volumeMounts[0].name"}}) {
    const Translated result = Convert(JobManifest("", "", entry));
    EXPECT_THAT(result.diagnostics, ElementsAre(absl::StrCat(code, " ", container, path, ":1")));
    EXPECT_THAT(result.names, IsEmpty());
  }
}

TEST(Reader, RefusesAMisspeltCompanion) {
  for (const absl::string_view type :
       {"apiVersion: v1, kind: Configmap", "apiVersion: v1, kind: Job",
        "apiVersion: example.com/v1, kind: Widget."}) {
    EXPECT_THAT(Convert(absl::StrCat(JobManifest(""), "\n---\n{", type, "}")).diagnostics,
                ElementsAre("INVALID_VALUE kind:3"));
  }
}

TEST(Reader, PassesAnUnknownKeyOnWithOneWarning) {
  const Translated result = Convert(JobManifest("backofLimit: 1"));
  EXPECT_EQ(result.At("spec.backofLimit"), "1");
  EXPECT_THAT(result.diagnostics, ElementsAre("NATIVE_UNKNOWN spec.backofLimit:1"));
}

TEST(Reader, APlainJobGoesElsewhereWithoutNativeSettings) {
  const Translated job =
      Convert(JobManifest("completions: 1, completionMode: NonIndexed",
                          "volumes: [], nodeSelector: {}", "resources: {}, env: null"),
              "jobglot");
  EXPECT_THAT(job.text, ::testing::Not(::testing::HasSubstr("native_configs")));
}

TEST(Reader, ReportsClusterNamesThatCannotTravel) {
  const std::string manifest =
      JobManifest("completionMode: Indexed, completions: 2, parallelism: 2", "subdomain: j",
                  "args: [a], env: [{name: MASTER_ADDR, value: j-0.j}]");
  EXPECT_THAT(Convert(manifest, "slurm").diagnostics,
              Contains("HOST_DEPENDENCY spec.template.spec.containers[0].env[0]:1"));
}

}  // namespace
}  // namespace jobglot::kubernetes
