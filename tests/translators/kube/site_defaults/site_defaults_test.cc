#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "gmock/gmock.h"
#include "tests/conformance/features.h"
#include "tests/support/testing.h"
#include "translators/config/load.h"
#include "translators/document/emit.h"
#include "translators/engine/engine.h"

namespace jobglot {
namespace {

using document::Node;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Pairs = std::vector<std::pair<absl::string_view, absl::string_view>>;

std::string ProfileWith(absl::string_view section) {
  return absl::StrCat("profiles:\n- name: full\n  kubernetes:\n    ", section, "\n");
}

std::string FullProfile() {
  return testing::ReadFile("tests/translators/kube/site_defaults/full.yaml");
}

Engine EngineOf(const std::string& profiles, const config::Policy& options = {}) {
  const auto catalog = config::LoadCatalog({{"a.yaml", profiles}}, options);
  EXPECT_TRUE(catalog.ok()) << catalog.status();
  return Engine(catalog.value_or(BuiltinCatalog()));
}

v1::Job JobWith(absl::string_view job, absl::string_view group = "",
                absl::string_view container = "") {
  return testing::JobOf(absl::StrCat("{name: j, ", job, "groups: [{", group, "containers: [{",
                                     container, "image: i, command: [c]}]}]}"));
}

v1::TranslateResponse Written(const Engine& engine, const v1::Job& job,
                              const std::string& target = "kubernetes",
                              const std::string& allow = "") {
  v1::TranslateRequest request;
  if (!allow.empty()) request.add_allow(allow);
  *request.mutable_job() = job;
  request.set_target(target);
  request.set_profile("full");
  v1::TranslateResponse response;
  engine.Translate(request, response).IgnoreError();
  return response;
}

// Paths have spaces between their steps. POD, MAIN and TERMS are short for the usual ones.
Node ValueAt(const Node& root, absl::string_view path) {
  Node node = root;
  for (const absl::string_view step : absl::StrSplit(path, ' ')) {
    if (step == "POD") {
      node = ValueAt(node, "spec template spec");
    } else if (step == "MAIN") {
      node = ValueAt(node, "POD containers 0");
    } else if (step == "TERMS") {
      node = ValueAt(node,
                     "POD affinity nodeAffinity requiredDuringSchedulingIgnoredDuringExecution "
                     "nodeSelectorTerms");
    } else if (node.is_list()) {
      const size_t index = step[0] - '0';
      node = index < node.children().size() ? Node(node.children()[index]) : Node();
    } else {
      node = Node(node.At(step));
    }
  }
  return node;
}

void ExpectValues(const v1::TranslateResponse& response, const Pairs& values) {
  ASSERT_FALSE(response.documents().empty()) << response.DebugString();
  const Node workload = testing::ParseOne(response.documents().rbegin()->content());
  for (const auto& [path, value] : values) {
    const Node found = ValueAt(workload, path);
    EXPECT_TRUE(found == testing::ParseOne(absl::StrCat("v: ", value)).At("v"))
        << path << " is " << document::ToCompactJson(found);
  }
}

TEST(SiteDefaults, EachKeyGivesItsValue) {
  const auto response =
      Written(EngineOf(FullProfile()),
              JobWith("", "", "resources: {gpus: 2, other: {example.com/fpga: 1}}, "));
  ExpectValues(
      response,
      {{"metadata finalizers", "[example.com/audit]"},
       {"metadata labels", "{site: east}"},
       {"spec template metadata", "{labels: {site: east}, annotations: {note: one, other: two}}"},
       {"MAIN env",
        "[{name: ATTEMPTS, value: '20'}, {name: ENDPOINT, value: 'http://store:9000'}]"},
       {"MAIN envFrom 0", "{secretRef: {name: shared, optional: true}}"},
       {"MAIN envFrom 1", "{configMapRef: {name: proxy, optional: true}}"},
       {"MAIN resources limits",
        "{cpu: '0.5', memory: 200Mi, amd.com/gpu: '2', example.com/fpga: '1'}"},
       {"MAIN resources requests", "{cpu: '0.5', memory: 200Mi, example.com/fpga: '1'}"},
       {"MAIN securityContext", "{allowPrivilegeEscalation: false}"},
       {"POD tolerations 0", "{key: gpu, value: dedicated, effect: NoSchedule}"},
       {"POD tolerations 1", "{key: example.com/fpga, operator: Exists, effect: NoSchedule}"},
       {"POD tolerations 2", "{key: batch, value: 'true', effect: NoSchedule}"},
       {"POD nodeSelector", "{pool: steady}"},
       {"TERMS 0 matchExpressions",
        "[{key: life, operator: DoesNotExist}, {key: zone, operator: In, values: [a]}]"},
       {"POD schedulerName", "packer"},
       {"POD securityContext", "{runAsUser: 1000}"},
       {"POD dnsConfig", "{options: [{name: ndots, value: '1'}]}"},
       {"POD hostNetwork", "true"}});
  for (const v1::Diagnostic& each : response.diagnostics()) {
    EXPECT_EQ(each.code(), "DEFAULT_APPLIED");
    EXPECT_THAT(each.message(), HasSubstr(R"("full")"));
  }
}

TEST(SiteDefaults, FlytesDefaultsNeedASection) {
  const v1::Job job = JobWith("data: {inputs: [{uri: u}], outputs: [{uri: v}]}, ");
  const auto response =
      Written(EngineOf(ProfileWith("{}")), job, "kubernetes", "BEHAVIOR_DIFFERS:data");
  ExpectValues(
      response,
      {{"metadata annotations", "{cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'}"},
       {"MAIN resources requests", "{cpu: 1000m, memory: 1024Mi}"},
       {"MAIN volumeMounts 0", "{name: flyte-inputs, mountPath: /var/flyte/inputs}"},
       {"MAIN volumeMounts 1", "{name: flyte-outputs, mountPath: /var/flyte/outputs}"},
       {"POD initContainers 0 name", "flyte-copilot-downloader"},
       {"POD initContainers 1 resources limits", "{cpu: 500m, memory: 128Mi}"},
       {"POD terminationGracePeriodSeconds", "3600"}});
  EXPECT_THAT(testing::Briefs(response.diagnostics()), Contains("BEHAVIOR_DIFFERS data.inputs"));
  const auto bare =
      Written(EngineOf("profiles: [{name: full}]"), job, "kubernetes", "FIELD_DROPPED:data");
  ExpectValues(bare, {{"metadata annotations", "null"}, {"MAIN resources", "null"}});
  EXPECT_THAT(testing::Briefs(bare.diagnostics()), ElementsAre("FIELD_DROPPED data"));
  ExpectValues(Written(EngineOf(ProfileWith("inject-finalizer: true")), JobWith("")),
               {{"metadata finalizers", "[flyte.org/finalizer-k8s]"}});
}

TEST(SiteDefaults, TheJobsOwnValuesWin) {
  const v1::Job job = JobWith(
      "labels: {site: west}, ",
      "placement: {node_selector: {pool: mine, life: long}}, native_configs: {kubernetes: {spec: "
      "{schedulerName: own, hostNetwork: false, affinity: {podAffinity: {}}}}}, ",
      "env: [{name: ATTEMPTS, value: '1'}], limits: {cpu: 100m}, resources: {memory: 8Gi}, ");
  ExpectValues(Written(EngineOf(FullProfile()), job),
               {{"spec template metadata labels", "{site: west}"},
                {"POD nodeSelector", "{pool: mine, life: long}"},
                {"POD schedulerName", "own"},
                {"POD hostNetwork", "false"},
                {"POD affinity", "{podAffinity: {}}"},
                {"MAIN env 1", "{name: ATTEMPTS, value: '1'}"},
                {"MAIN env 2", "null"},
                {"MAIN resources",
                 "{requests: {cpu: 100m, memory: 8Gi}, limits: {cpu: 100m, memory: 8Gi}}"}});
}

TEST(SiteDefaults, NoDefaultOverridesWhatTheJobSaysElsewhere) {
  ExpectValues(
      Written(EngineOf(FullProfile()), JobWith("", "", "resources: {whole_node_memory: true}, ")),
      {{"MAIN resources limits memory", "'0'"}});
  const Engine secure = EngineOf(ProfileWith(
      "default-security-context: {runAsUser: 7, runAsNonRoot: true, privileged: false}"));
  const v1::Job as_root =
      JobWith("", "native_configs: {kubernetes: {spec: {securityContext: {runAsUser: 0}}}}, ");
  ExpectValues(Written(secure, as_root), {{"MAIN securityContext", "{privileged: false}"}});
  const v1::Job selective = JobWith(
      "kind: service, native_configs: {kubernetes: {spec: {selector: {matchExpressions: "
      "[{key: site, operator: DoesNotExist}]}}}}, ");
  ExpectValues(Written(EngineOf(FullProfile()), selective),
               {{"spec template metadata labels site", "null"}});
}

TEST(SiteDefaults, InterruptibleTakesThePlaceOfTheDefaultSelector) {
  ExpectValues(Written(EngineOf(FullProfile()), JobWith("interruptible: true, ")),
               {{"POD nodeSelector", "{cheap: 'true'}"},
                {"POD tolerations 0", "{key: spot, operator: Exists}"},
                {"TERMS 0 matchExpressions 0", "{key: life, operator: In, values: [short]}"}});
}

v1::Job JobOnModels(absl::string_view models, absl::string_view job = "") {
  return JobWith(job, "", absl::StrCat("resources: {gpus: 1, gpu_models: [", models, "]}, "));
}

TEST(SiteDefaults, GpuModelsSelectNodes) {
  const Engine engine = EngineOf(FullProfile());
  ExpectValues(Written(engine, JobOnModels("A100")),
               {{"POD nodeSelector example.com/gpu", "A100"}});
  ExpectValues(
      Written(engine, JobOnModels("a100, h100")),
      {{"POD nodeSelector", "{pool: steady}"},
       {"TERMS 0 matchExpressions 1", "{key: example.com/link, operator: In, values: [fast]}"},
       {"TERMS 1 matchExpressions 0", "{key: example.com/gpu, operator: In, values: [A100]}"}});
  ExpectValues(
      Written(engine, JobOnModels("t4, l4")),
      {{"TERMS 0 matchExpressions 0 values", "[l4, tesla-t4]"},
       {"POD tolerations 1", "{key: example.com/device, value: tesla-t4, effect: NoSchedule}"}});
  const auto unlisted = Written(EngineOf(ProfileWith("{}")), JobOnModels("l4"));
  ExpectValues(unlisted, {{"POD affinity", "null"}});
  EXPECT_THAT(testing::Briefs(unlisted.diagnostics()),
              Contains("NAME_UNMAPPED groups[0].containers[0].resources.gpu_models"));
}

TEST(SiteDefaults, TheSourceProfileGivesNeutralNamesBack) {
  const Engine engine = EngineOf(FullProfile());
  for (const char* target : {"kubernetes", "kuberay"}) {
    for (const char* models : {"a100", "h100", "t4", "l4", "a100, h100"}) {
      const v1::Job job = JobOnModels(models, "interruptible: true, ");
      v1::DetranslateRequest request;
      request.set_source_profile("full");
      request.mutable_source()->set_content(testing::Joined(Written(engine, job, target), "---\n"));
      v1::DetranslateResponse read;
      ASSERT_EQ(engine.Detranslate(request, read), absl::OkStatus());
      const v1::TaskGroup& group = read.jobs(0).groups(0);
      const v1::Resources& resources = group.containers(0).resources();
      EXPECT_TRUE(read.jobs(0).interruptible());
      EXPECT_TRUE(group.placement().node_selector().empty());
      EXPECT_EQ(resources.gpus(), "1");
      EXPECT_THAT(resources.gpu_models(),
                  ::testing::UnorderedElementsAreArray(
                      job.groups(0).containers(0).resources().gpu_models()));
    }
  }
}

TEST(SiteDefaults, CoPilotHonoursEachKey) {
  const Engine engine = EngineOf(FullProfile());
  const auto response =
      Written(engine, JobWith("data: {inputs: [{uri: 'a b', path: x}], outputs: [{uri: v}]}, "));
  ExpectValues(response,
               {{"POD volumes",
                 "[{name: in, emptyDir: {sizeLimit: 1Gi}}, "
                 "{name: out, emptyDir: {sizeLimit: 1Gi}}, "
                 "{name: mover-signals, emptyDir: {sizeLimit: 1Gi}}]"},
                {"MAIN volumeMounts 1", "{name: out, mountPath: /data/out}"},
                {"POD initContainers 0 name", "mover-downloader"},
                {"POD initContainers 0 image", "example.com/mover:1"},
                {"POD initContainers 0 command 4", "'100'"},
                {"POD initContainers 0 env", "null"},
                {"POD initContainers 0 envFrom", "[{secretRef: {name: mover, optional: true}}]"},
                {"POD initContainers 1 restartPolicy", "Always"},
                {"POD initContainers 1 resources requests",
                 "{cpu: 100m, memory: 64Mi, ephemeral-storage: 1Gi}"},
                {"POD terminationGracePeriodSeconds", "600"}});
  EXPECT_THAT(response.documents(0).content(), HasSubstr("get '--from=a b' /data/in/x\n"));
  EXPECT_THAT(response.documents(0).content(), HasSubstr("put /data/out v\n"));
  EXPECT_THAT(
      testing::Briefs(
          Written(engine, JobWith("data: {inputs: [{uri: -x, path: ../y}]}, ")).diagnostics()),
      ::testing::IsSupersetOf(
          {"INVALID_VALUE data.inputs[0].uri", "INVALID_VALUE data.inputs[0].path"}));
}

TEST(SiteDefaults, RefusesAnUploadThatNothingCanWaitFor) {
  const Engine engine = EngineOf(FullProfile());
  v1::Job job = JobWith("data: {outputs: [{uri: v}]}, ");
  EXPECT_THAT(Written(engine, job).documents(0).content(),
              HasSubstr("await_upload /.jobglot-upload 0 1 600"));
  constexpr absl::string_view kRefusal = "BEHAVIOR_DIFFERS data.outputs";
  EXPECT_THAT(testing::Briefs(Written(engine, job, "kuberay").diagnostics()), Contains(kRefusal));
  job.mutable_groups(0)->mutable_containers(0)->clear_command();
  EXPECT_THAT(testing::Briefs(Written(engine, job).diagnostics()), Contains(kRefusal));
  EXPECT_EQ(Written(engine, job).documents_size(), 0);
}

TEST(SiteDefaults, ReachThePodsOfAnUnknownKind) {
  const Engine engine = EngineOf(ProfileWith("{default-labels: {site: east}, scheduler-name: s}"));
  const auto with_pods = [](absl::string_view spec) {
    return JobWith(absl::StrCat(
        "companions: [{manager: kubernetes, object: {apiVersion: example.com/v1, kind: Trainer, "
        "spec: {template: {spec: {containers: [{name: c, image: i}], ",
        spec, "}}}}}], "));
  };
  const Node object = testing::ParseOne(Written(engine, with_pods("")).documents(0).content());
  EXPECT_EQ(ValueAt(object, "POD schedulerName").text(), "s");
  EXPECT_EQ(ValueAt(object, "MAIN resources limits memory").text(), "1024Mi");
  EXPECT_EQ(ValueAt(object, "spec template metadata labels site").text(), "east");
  const auto refused = Written(engine, with_pods("containerConcurrency: 1"));
  EXPECT_THAT(testing::Briefs(refused.diagnostics()), Contains("BEHAVIOR_DIFFERS companions[0]"));
  EXPECT_EQ(refused.documents_size(), 0);
}

TEST(SiteDefaults, RefusesWhatTheClustersVersionLacks) {
  struct Need {
    v1::Job job;
    int minor;
  };
  for (const Need& each : std::vector<Need>{
           {JobWith("schedule: {cron: '@daily', time_zone: UTC}, "), 25},
           {JobWith("retries: {count_lost_nodes: false}, "), 26},
           {JobWith("", "replicas: 2, "), 27},
           {JobWith("", "", "env: [{name: A, fact: job_id}], "), 27},
           {JobWith("array: {indices: [{last: 1}]}, "), 29},
           {JobWith("", "init_containers: [{image: i, sidecar: true}], "), 29},
           {JobWith("",
                    "native_configs: {kubernetes: {spec: {securityContext: {appArmorProfile: "
                    "{type: Unconfined}}}}}, "),
            30},
           {JobWith("", "", "env: [{name: 1A, value: b}], "), 32}}) {
    const auto on = [&](int minor) {
      return Written(EngineOf(ProfileWith(absl::StrCat("version: 1.", minor))), each.job);
    };
    EXPECT_GT(on(each.minor).documents_size(), 0) << each.minor;
    EXPECT_EQ(on(each.minor - 1).documents_size(), 0) << each.minor;
    EXPECT_THAT(Written(EngineOf(ProfileWith("{}")), each.job).DebugString(),
                HasSubstr(absl::StrCat("needs Kubernetes 1.", each.minor, " or later")));
  }
  EXPECT_GT(Written(EngineOf(ProfileWith("version: v1.22.3-gke.1")), JobWith("")).documents_size(),
            0);
}

TEST(SiteDefaults, TakesVariablesFromTheLoadersEnvironment) {
  const config::Policy options{
      .environment = [](const std::string& name) { return name == "OWN" ? "hush$$" : ""; }};
  const auto response = Written(
      EngineOf(ProfileWith("default-env-vars-from-env: {A: OWN, B: UNSET}"), options), JobWith(""));
  ExpectValues(response, {{"MAIN env", "[{name: A, value: hush$$$$}, {name: B, value: ''}]"}});
  for (const auto& each : response.diagnostics()) {
    EXPECT_THAT(each.DebugString(), Not(HasSubstr("hush")));
  }
}

TEST(SiteDefaults, ReportsABadSettingAtItsLine) {
  for (const auto& [line, finding] : Pairs{
           {"default-cpu: 1", "SETTING_IGNORED default-cpu"},
           {"pod-pending-timeout: 0s", "SETTING_IGNORED pod-pending-timeout"},
           {"default-cpus: lots", "INVALID_VALUE default-cpus"},
           {"inject-finalizer: maybe", "WRONG_TYPE inject-finalizer"},
           {"default-labels: {a: b c}", "INVALID_VALUE default-labels.a"},
           {"default-env-vars-from-env: {A: B}", "NOT_ALLOWED default-env-vars-from-env.A"},
           {"default-tolerations: [{key: a, effect: No}]", "INVALID_VALUE default-tolerations[0]"},
           {"default-affinity: {nodeAfinity: {}}", "UNKNOWN_FIELD default-affinity.nodeAfinity"},
           {"default-security-context: {runAsUser: me}",
            "WRONG_TYPE default-security-context.runAsUser"},
           {"version: latest", "INVALID_VALUE version"},
           {"co-pilot: {timeout: 60}", "INVALID_VALUE co-pilot.timeout"},
           {"co-pilot: {upload-command: [cp]}", "INVALID_VALUE co-pilot.upload-command"}}) {
    config::Findings findings;
    config::LoadCatalog({{"a.yaml", ProfileWith(line)}}, {}, &findings).IgnoreError();
    const std::pair<std::string, std::string> parts = absl::StrSplit(finding, ' ');
    ASSERT_EQ(findings.size(), 1) << line;
    EXPECT_EQ(testing::Brief(findings[0]),
              absl::StrCat(parts.first, " profiles[0].kubernetes.", parts.second, ":4"));
  }
}

// Returns whether the job could be written at all.
bool ExpectSettled(const Engine& engine, const v1::Job& job, const std::string& target) {
  const std::string first = testing::Joined(Written(engine, job, target), "---\n");
  if (first.empty()) return false;
  for (const char* source_profile : {"", "full"}) {
    v1::TranslateRequest request;
    request.mutable_source()->set_content(first);
    request.set_target(target);
    request.set_profile("full");
    request.set_source_profile(source_profile);
    v1::TranslateResponse again;
    EXPECT_EQ(engine.Translate(request, again), absl::OkStatus());
    EXPECT_EQ(testing::Joined(again, "---\n"), first) << "source_profile: " << source_profile;
  }
  return true;
}

TEST(SiteDefaults, AProfileChangesNothingInItsOwnOutput) {
  const Engine engine = EngineOf(FullProfile());
  const testing::FeatureSet features;
  const std::vector<testing::Feature>& all = features.all();
  size_t written = 0;
  for (size_t i = 0; i < all.size(); ++i) {
    SCOPED_TRACE(all[i].title);
    v1::Job job = features.JobWith({&all[i]});
    if (i % 2 == 0) job.set_interruptible(true);
    std::vector<v1::Job> kinds(5, job);
    kinds[1].mutable_schedule()->set_cron("@daily");
    kinds[2].set_kind(v1::JOB_KIND_SERVICE);
    kinds[3].add_spellings("kubernetes:pod");
    kinds[4].add_spellings("kubernetes:jobset");
    for (const v1::Job& each : kinds) written += ExpectSettled(engine, each, "kubernetes") ? 1 : 0;
    written += ExpectSettled(engine, job, "kuberay") ? 1 : 0;
  }
  EXPECT_GT(written, all.size() * 5);
  for (const char* models : {"h100", "t4", "a100, h100", "a100, t4, l4"}) {
    for (const char* job :
         {"", "interruptible: true, ", "array: {indices: [{last: 2}]}, ", "written_for: slurm, "}) {
      EXPECT_TRUE(ExpectSettled(engine, JobOnModels(models, job), "kubernetes"));
      EXPECT_TRUE(ExpectSettled(engine, JobOnModels(models, job), "kuberay"));
    }
  }
}

}  // namespace
}  // namespace jobglot
