#include "translators/kube/pod/native.h"

#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "translators/document/emit.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/container.h"

namespace jobglot::pod {
namespace {

using document::Node;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

struct Merged {
  Node object;
  std::vector<std::string> diagnostics;
};

Merged Merge(absl::string_view type, absl::string_view base, absl::string_view fragment) {
  Report report;
  NativeConfigs configs;
  configs["kubernetes"] = document::ToStruct(testing::ParseOne(fragment), "", report);
  Node object = testing::ParseOne(base);
  ApplyNative(configs, "", type, object, report);
  return {object, testing::Briefs(report.diagnostics())};
}

MATCHER_P(IsYaml, expected, expected) {
  *result_listener << document::ToYaml(arg);
  return arg == testing::ParseOne(expected);
}

TEST(ApplyNative, MergesListsByTheirKey) {
  const Merged merged = Merge("Container", "ports: [{containerPort: 80}, {containerPort: 81}]",
                              "ports: [{containerPort: 81, hostPort: 8081}, {containerPort: 82}]");
  EXPECT_THAT(merged.object, IsYaml("ports: [{containerPort: 80}, {containerPort: 81, "
                                    "hostPort: 8081}, {containerPort: 82}]"));
  EXPECT_THAT(merged.diagnostics, IsEmpty());
}

TEST(ApplyNative, ReplacesListsThatHaveNoKey) {
  const Merged merged = Merge("Container", "args: [a, b]", "args: [c]");
  EXPECT_THAT(merged.object, IsYaml("args: [c]"));
  EXPECT_THAT(merged.diagnostics, ElementsAre("NATIVE_OVERRIDE native_configs.kubernetes.args"));
}

TEST(ApplyNative, DeletesWithNull) {
  const Merged merged = Merge("Job", "spec: {backoffLimit: 0, parallelism: 2}",
                              "spec: {backoffLimit: null, suspend: null}");
  EXPECT_THAT(merged.object, IsYaml("spec: {parallelism: 2}"));
  EXPECT_THAT(merged.diagnostics,
              ElementsAre("NATIVE_OVERRIDE native_configs.kubernetes.spec.backoffLimit"));
}

TEST(ApplyNative, TheSameValueIsNoOverride) {
  EXPECT_THAT(Merge("Job", "spec: {parallelism: 2}", "spec: {parallelism: 2}").diagnostics,
              IsEmpty());
}

TEST(ApplyNative, AnotherSourceReplacesAVolumesOwn) {
  const Merged merged = Merge("PodSpec", "volumes: [{name: v, emptyDir: {}}]",
                              "volumes: [{name: v, nfs: {server: s, path: /}}]");
  EXPECT_THAT(merged.object, IsYaml("volumes: [{name: v, nfs: {server: s, path: /}}]"));
  EXPECT_THAT(merged.diagnostics,
              ElementsAre("NATIVE_OVERRIDE native_configs.kubernetes.volumes[0].nfs"));
}

TEST(ApplyNative, PassesUnknownKeysOn) {
  const Merged merged = Merge("PodSpec", "{}", "hostNetwrk: true");
  EXPECT_THAT(merged.object, IsYaml("hostNetwrk: true"));
  EXPECT_THAT(merged.diagnostics,
              ElementsAre("NATIVE_UNKNOWN native_configs.kubernetes.hostNetwrk"));
}

TEST(ApplyNative, RefusesWrongTypesAndItemsWithoutTheirKey) {
  EXPECT_THAT(Merge("PodSpec", "{}", "hostNetwork: 'true'").diagnostics,
              ElementsAre("WRONG_TYPE native_configs.kubernetes.hostNetwork"));
  EXPECT_THAT(Merge("PodSpec", "containers: [{name: a}]", "containers: [{tty: true}]").diagnostics,
              ElementsAre("MISSING_FIELD native_configs.kubernetes.containers[0]"));
}

TEST(KeepNative, FindsTheRightOneOfItemsThatShareAKey) {
  constexpr absl::string_view kContainer = R"(
name: main
env:
  - {name: A, value: one}
  - {name: B, value: two}
  - {name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}
ports:
  - {containerPort: 53, protocol: TCP}
  - {containerPort: 53, protocol: UDP, hostPort: 53}
)";
  Node source = testing::ParseOne(kContainer);
  Report report;
  SourceMap origins;
  v1::Job job;
  v1::Container& container = *job.add_groups()->add_containers();
  ReadContainer(document::Cursor(source, "c", report, &origins).For("c"), /*init=*/false, Facts(),
                container, origins);

  EXPECT_THAT(document::FromStruct(container.native_configs().at("kubernetes")), IsYaml(R"(
env: [{name: A}, {name: A, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
ports: [{containerPort: 53}, {containerPort: 53, hostPort: 53}])"));
  const Place place = origins.Find("c.native_configs.kubernetes.env[1].valueFrom");
  EXPECT_EQ(place.path, "c.env[2].valueFrom");
  EXPECT_EQ(place.line, 6);
  EXPECT_EQ(WriteContainer(job, {}, Facts(), report), testing::ParseOne(kContainer));
  EXPECT_THAT(report.diagnostics(), IsEmpty());
}

}  // namespace
}  // namespace jobglot::pod
