// What becomes of a manifest's native settings on a manager that has no pods.
#include <algorithm>
#include <string>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "gmock/gmock.h"
#include "tests/support/testing.h"
#include "tests/translators/backends/kubernetes/helpers.h"
#include "translators/kube/pod/leave_kubernetes.h"

namespace jobglot::kubernetes {
namespace {

// The job as such a manager's writer gets it.
v1::Job Elsewhere(absl::string_view pod, absl::string_view container) {
  const std::string manifest = absl::StrReplaceAll(
      JobManifest("", pod, container),
      {{"template: {",
        R"(template: {metadata: {labels: {app: a}, annotations: {note: "x\"$$"}}, )"}});
  v1::Job job = testing::JobOf(Convert(manifest, "jobglot").text);
  Report report;
  pod::LeaveKubernetes(job, {.name = "other"}, report);
  return job;
}

TEST(DownwardApi, GivesVariablesTheValuesThatTheManifestStates) {
  for (const auto& [source, value] : {
           std::pair{"resourceFieldRef: {resource: limits.memory, divisor: 1Mi}", "200"},
           {"resourceFieldRef: {resource: limits.memory, divisor: 1G}", "1"},
           {"resourceFieldRef: {resource: requests.memory}", "209715200"},
           {"resourceFieldRef: {resource: requests.cpu}", "2"},
           {"resourceFieldRef: {resource: requests.cpu, divisor: 1m, containerName: c}", "1500"},
           {"resourceFieldRef: {resource: requests.ephemeral-storage}", "0"},
           {R"(fieldRef: {fieldPath: "metadata.labels['app']"})", "a"},
           {R"(fieldRef: {fieldPath: "metadata.labels['job-name']"})", "j"},
           {R"(fieldRef: {fieldPath: "metadata.annotations['note']"})", "x\"$$"},
           {"fieldRef: {fieldPath: spec.serviceAccountName}", "default"},
           {"resourceFieldRef: {resource: limits.cpu}", ""},
           {R"(fieldRef: {fieldPath: "metadata.labels['other']"})", ""},
       }) {
    const v1::Job job =
        Elsewhere("", absl::StrCat("resources: {requests: {cpu: 1500m}, limits: {memory: 200Mi}}, "
                                   "env: [{name: A, value: b}, {name: A, valueFrom: {",
                                   source, "}}]"));
    const v1::Container& container = job.groups(0).containers(0);
    EXPECT_EQ(container.env(0).value(), "b");
    EXPECT_EQ(container.env(1).value(), value) << source;
    EXPECT_EQ(container.env(1).has_native(), std::string(value).empty()) << source;
    EXPECT_TRUE(container.native_configs().empty()) << source;
  }
}

TEST(DownwardApi, GivesVolumesTheirFiles) {
  const v1::Job job = Elsewhere(
      "volumes: [{name: a, downwardAPI: {defaultMode: 256, items: [{path: d/notes, fieldRef: "
      "{fieldPath: metadata.annotations}}, {path: cpu, mode: 288, resourceFieldRef: "
      "{containerName: c, resource: limits.cpu}}]}}, "
      "{name: b, projected: {sources: [{secret: {name: s}}]}}, "
      "{name: c, projected: {sources: [{serviceAccountToken: {path: t}}]}}, "
      "{name: d, downwardAPI: {items: [{path: u, fieldRef: {fieldPath: metadata.uid}}]}}]",
      "resources: {limits: {cpu: 3}}");
  const v1::Job expected = testing::JobOf(R"(
      config_maps: [{name: a-files, data: {file-1: 'note="x\"$$"', file-2: "3"}}]
      groups:
        - volumes:
            - name: a
              config_map:
                name: a-files
                mode: 256
                items: [{key: file-1, path: d/notes}, {key: file-2, path: cpu, mode: 288}]
            - {name: b, secret: {name: s}}
            - {name: c, native: kubernetes}
            - {name: d, native: kubernetes})");
  v1::Job carried;
  *carried.mutable_config_maps() = job.config_maps();
  *carried.add_groups()->mutable_volumes() = job.groups(0).volumes();
  EXPECT_EQ(testing::YamlOf(carried), testing::YamlOf(expected));
}

TEST(NativeVolumes, AHostPathIsMadeUnlessItsTypeSaysThatItExists) {
  const v1::Job job = Elsewhere(
      "volumes: [{name: a, hostPath: {path: /a}}, {name: b, hostPath: {path: /b, type: File}}]",
      "env: [{name: RUN, value: r1}], volumeMounts: [{name: a, mountPath: /a, subPathExpr: "
      "runs/$(RUN)}]");
  EXPECT_TRUE(job.groups(0).volumes(0).host().create());
  EXPECT_FALSE(job.groups(0).volumes(1).host().create());
  EXPECT_EQ(job.groups(0).containers(0).mounts(0).sub_path(), "runs/r1");
}

TEST(NativeVolumes, AHostFileIsMadeOnlyWhereAScriptStandsInForThePod) {
  const auto convert = [](absl::string_view type, absl::string_view target) {
    return Convert(
        JobManifest("",
                    absl::StrCat("volumes: [{name: v, hostPath: {path: /f, type: ", type, "}}]"),
                    "volumeMounts: [{name: v, mountPath: /v}]"),
        target);
  };
  EXPECT_THAT(convert("FileOrCreate", "slurm").text, ::testing::HasSubstr("touch '/f'"));
  EXPECT_THAT(convert("File", "slurm").text, ::testing::Not(::testing::HasSubstr("touch '/f'")));
  EXPECT_EQ(convert("FileOrCreate", "skyshift").impacts["spec.template.spec.volumes[0]"],
            v1::IMPACT_PREREQUISITE);
}

// The worst impact on Slurm at a path that starts with `place`.
v1::Impact ImpactBelow(const std::string& manifest, absl::string_view place) {
  v1::Impact worst = v1::IMPACT_UNSPECIFIED;
  for (const auto& [path, impact] : Convert(manifest, "slurm").impacts) {
    if (path.starts_with(std::string(place))) worst = std::max(worst, impact);
  }
  return worst;
}

TEST(NativeSettings, HaveTheImpactOfTheirValue) {
  constexpr v1::Impact kUnsaid = v1::IMPACT_UNSPECIFIED;
  for (const auto& [key, value, impact] : {
           std::tuple{"readinessProbe", "{tcpSocket: {port: 1}}", v1::IMPACT_HANDLING},
           {"startupProbe", "{grpc: {port: 1}}", v1::IMPACT_HANDLING},
           {"lifecycle", "{postStart: {exec: {command: [a]}}}", v1::IMPACT_RESULT},
           {"securityContext", "{readOnlyRootFilesystem: true}", v1::IMPACT_HANDLING},
           {"securityContext", "{runAsUser: 1000, runAsNonRoot: true}", v1::IMPACT_PREREQUISITE},
           {"securityContext", "{seLinuxOptions: {level: s0}}", v1::IMPACT_RESULT},
           {"securityContext", "{capabilities: {add: [IPC_LOCK]}}", v1::IMPACT_PREREQUISITE},
           {"securityContext", "{capabilities: {add: [A], drop: [ALL]}}", v1::IMPACT_PREREQUISITE},
           {"securityContext", "{privileged: false}", kUnsaid},
           {"securityContext", "{}", kUnsaid},
           {"tty", "true", v1::IMPACT_PREREQUISITE},
       }) {
    EXPECT_EQ(ImpactBelow(JobManifest("", "", absl::StrCat(key, ": ", value)),
                          absl::StrCat("spec.template.spec.containers[0].", key)),
              impact)
        << key << ": " << value;
  }
  EXPECT_EQ(ImpactBelow(JobManifest("ttlSecondsAfterFinished: 1"), "spec.ttl"), v1::IMPACT_NONE);
  EXPECT_EQ(ImpactBelow(JobManifest("parallelism: 0"), "spec.parallelism"), v1::IMPACT_RESULT);
  for (const auto& [pod, mount, impact] : {
           std::tuple{"nfs: {server: s, path: /}", "", v1::IMPACT_RESULT},
           {"emptyDir: {}", "subPathExpr: $(POD)", v1::IMPACT_RESULT},
       }) {
    EXPECT_EQ(ImpactBelow(JobManifest("", absl::StrCat("volumes: [{name: v, ", pod, "}]"),
                                      absl::StrCat("volumeMounts: [{name: v, mountPath: /v, ",
                                                   mount, "}]")),
                          "spec.template.spec"),
              impact)
        << pod;
  }
}

}  // namespace
}  // namespace jobglot::kubernetes
