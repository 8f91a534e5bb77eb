#include <limits>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/core/job_fields.h"
#include "translators/core/source_map.h"
#include "translators/emulation/delivery.h"
#include "translators/emulation/runtime_call.h"
#include "translators/launch/differences.h"
#include "translators/launch/launch.h"
#include "translators/launch/pod_needs.h"
#include "translators/ray_job/env_vars.h"
#include "translators/ray_job/plan.h"

namespace jobglot::ray_job {
namespace {

constexpr absl::string_view kUseRuntime =
    "set the profile's ray.container_runtime to podman or apptainer";
constexpr absl::string_view kSamePathHint =
    ", or keep the data at this path on the nodes, as a host path or one of the profile's claims";

// Ray starts an image with the node's /dev/shm, and the image has a /tmp of its own.
bool ImageHasFolderFor(const v1::TaskGroup& group, const v1::Mount& mount) {
  const absl::string_view path = absl::StripSuffix(mount.path(), "/");
  return (path == "/dev/shm" || path == "/tmp") && !mount.read_only() &&
         absl::c_any_of(group.volumes(), [&](const v1::Volume& volume) {
           return volume.name() == mount.volume() &&
                  (volume.has_scratch() || volume.source_case() == v1::Volume::SOURCE_NOT_SET);
         });
}

// For a container whose image Ray enters itself, mounting nothing.
void ReportUnmounted(const v1::TaskGroup& group, const v1::Container& container,
                     absl::string_view field, Report& report) {
  for (int i = 0; i < container.mounts_size(); ++i) {
    const v1::Mount& mount = container.mounts(i);
    if (ImageHasFolderFor(group, mount)) {
      report.Add(Code::kConverted, JoinPath(field, "mounts", i),
                 absl::StrCat("the program can write to ", Quoted(mount.path()), " as it is"));
    } else {
      report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, JoinPath(field, "mounts", i),
                 absl::StrCat("nothing is mounted at ", Quoted(mount.path()),
                              ": Ray gives an image no volumes"),
                 std::string(kUseRuntime));
    }
  }
}

// Copies the launch layer's findings to `report`, with a secret as a refusal. `in_image` says
// whether Ray enters an image, which the nodes' variables do not reach.
void AdoptLaunchFindings(const Report& findings, bool in_image, Report& report) {
  for (const v1::Requirement& each : findings.Requirements())
    report.Require(each.kind(), each.name());
  for (const v1::Diagnostic& each : findings.diagnostics()) {
    const Code code = FindCode(each.code())->code;
    if (code != Code::kSecretFromEnvironment) {
      // A Ray program runs on the node whatever the profile says.
      const bool is_mount =
          code == Code::kFieldDropped && absl::StrContains(each.field(), ".mounts[");
      report.Add({code, each.impact()}, each.field(), each.message(),
                 absl::StrCat(each.hint(), is_mount ? kSamePathHint : ""));
      continue;
    }
    report.Add({code, v1::IMPACT_RESULT}, each.field(),
               "Ray has no store for secrets: the job can take this one only from its node, "
               "where every other job can read it too",
               absl::StrCat(in_image ? absl::StrCat(kUseRuntime, ", and ") : "", each.hint(),
                            ", if the cluster's users may see it"));
  }
}

bool HasSimpleVariables(const v1::Container& container, bool driver, bool in_image) {
  absl::flat_hash_set<absl::string_view> names;
  return absl::c_all_of(container.env(), [&](const v1::EnvVar& variable) {
    if (!names.insert(variable.name()).second) return false;
    if (variable.has_native()) return true;
    if (variable.has_fact()) return variable.fact() != v1::FACT_NAMESPACE;
    return variable.has_value() &&
           (driver || ArrivesUnchanged(variable.name(), variable.value(), in_image));
  });
}

// A request that was written for this site, and read without its profile, has those lines already.
bool NeedsSetup(const v1::Job& job, const Site& site) {
  const v1::TaskGroup& group = job.groups(0);
  const auto has = [&](absl::string_view line) { return Mentions(group.containers(0), line); };
  if (site.launch.setup.empty()) return false;
  return !IsReadFrom(job, kRay) || !group.has_termination_grace() || !has("#!/bin/bash") ||
         !absl::c_all_of(site.launch.setup, has);
}

// Whether a pod that runs on the node needs its localhost to itself, or a host path made.
bool NeedsSetupOnNode(const v1::Job& job, const Site& site) {
  const auto is_made = [](const v1::Volume& volume) { return volume.host().create(); };
  for (int i = 0; i < job.groups_size(); ++i) {
    if (site.image_uri && !job.groups(i).containers(0).image().empty()) continue;
    if (launch::LocalhostUseOf(job, i) != launch::LocalhostUse::kNone ||
        absl::c_any_of(job.groups(i).volumes(), is_made)) {
      return true;
    }
  }
  return false;
}

bool NeedsScript(const v1::Job& job, const Site& site) {
  if (NeedsSetup(job, site) || site.sets_up_pods.value_or(NeedsSetupOnNode(job, site))) return true;
  const bool driver = NeedsDriver(job);
  return !absl::c_all_of(job.groups(), [&](const v1::TaskGroup& group) {
    const v1::Container& container = group.containers(0);
    const bool has_image = !container.image().empty();
    return group.containers_size() == 1 && group.init_containers().empty() &&
           container.env_from().empty() && !container.expand_references() &&
           !launch::HasProbes(group) && container.working_directory().empty() &&
           HasProgram(container) &&
           (!has_image || site.launch.runtime == launch::ContainerRuntime::kNone) &&
           HasSimpleVariables(container, driver, has_image && site.image_uri);
  });
}

// Ray enters one image for a whole replica.
void ReportImageUri(const v1::Job& job, Report& report) {
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    const std::string& image = job.groups(id.group).containers(0).image();
    if (container.image() != image) {
      report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, id.Field("image"),
                 "Ray has one image for a replica, so this runs where the first container does",
                 std::string(kUseRuntime));
    } else if (!image.empty() && id.index == 0 && !id.init && !IsReadFrom(job, kRay)) {
      report.Add(Code::kAssumed, id.Field("image"),
                 "Ray runs its worker in the image, which must hold the cluster's versions of Ray "
                 "and Python",
                 absl::StrCat("if it does not, ", kUseRuntime));
    }
    if (!image.empty()) ReportUnmounted(job.groups(id.group), container, id.Field(), report);
    if (!container.image().empty() && !HasProgram(container)) {
      report.Add(Code::kUnsupported, id.Field("command"), "Ray never runs an image's entrypoint",
                 absl::StrCat("give the container a command, or ", kUseRuntime));
    }
  });
}

// Whether the job has volumes, config maps or variables that only a pod could give it.
bool NeedsPodFeatures(const v1::Job& job) {
  return !job.config_maps().empty() || absl::c_any_of(job.groups(), [](const v1::TaskGroup& group) {
    return !group.volumes().empty() ||
           absl::c_any_of(group.containers(0).env(),
                          [](const v1::EnvVar& variable) { return variable.has_native(); });
  });
}

// Reports, for a job that needs no launch script, what that script's writer would have reported.
void ReportWithoutScript(const v1::Job& job, const Site& site, Report& report) {
  launch::ReportLayout(job, report);
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    if (!container.image().empty() && !site.image_uri) {
      report.Add(Code::kHostDependency, id.Field("image"),
                 "the profile has no container runtime, so the program runs on the node itself",
                 "install the program there, or set container_runtime in the profile");
    }
    if (container.pull_policy() != v1::PULL_POLICY_UNSPECIFIED) {
      report.Add(Code::kConverted, id.Field("pull_policy"),
                 "Ray fetches an image only if it uses it and the node lacks it");
    }
    const std::string& script = container.script();
    if (!script.empty() && !absl::StartsWith(script, "#!") && !IsReadFrom(job, kRay)) {
      report.Add(Code::kConverted, id.Field("script"), "the script is given to /bin/sh");
    }
  });
}

launch::Manager ManagerFor(const v1::Job& job, int group) {
  launch::Manager manager;
  for (int fact = 1; fact < v1::Fact_ARRAYSIZE; ++fact) {
    manager.facts[fact] = absl::StrCat("${JOBGLOT_", v1::Fact_Name(fact), "}");
  }
  manager.reserved_prefixes = {"JOBGLOT_FACT_"};
  manager.notice_seconds = launch::GraceOf(job.groups(group));
  manager.remote = job.groups_size() > 1;
  // The driver gives the runtime its key and its count of restarts.
  if (emulation::RunsUnderRuntime(job)) manager.inherited_prefix = "JOBGLOT_";
  return manager;
}

// The job without the retries and images that Ray or the driver sees to, for the launch script.
v1::Job JobForLaunchScript(v1::Job job, const Site& site) {
  const v1::Retries& retries = job.retries();
  const int in_place = retries.in_place() && retries.exit_rules().empty() ? retries.limit() : 0;
  job.clear_retries();
  if (in_place > 0 && job.kind() != v1::JOB_KIND_SERVICE) {
    job.mutable_retries()->set_limit(in_place);
    job.mutable_retries()->set_in_place(true);
  }
  if (!site.image_uri) return job;
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    if (!job.groups(id.group).containers(0).image().empty()) container.clear_mounts();
  });
  ForEachMutableContainer(job, [](v1::Container& each, ContainerId) { each.clear_image(); });
  return job;
}

void WriteScript(const v1::Job& whole, const Site& ray_site, Program& program, Report& report) {
  const v1::Job job = JobForLaunchScript(whole, ray_site);
  launch::ContainerSettings site = ray_site.launch;
  site.manager_supervises = true;
  site.managers_claim = emulation::kRuntimeVolume;
  // Never env_vars: Ray shows those to every caller of its API.
  site.variables_go_in = "the environment of the Ray nodes";
  Report findings(/*capacity=*/std::numeric_limits<int>::max(), &report);
  launch::ScriptWriter writer(job, site, findings);
  std::string main;
  for (int i = 0; i < job.groups_size(); ++i) {
    const launch::Replica replica = writer.WriteReplica(i, ManagerFor(job, i));
    main += replica.definitions;
    if (job.groups_size() == 1) {
      main += replica.command;
    } else {
      program.calls.push_back(absl::StrSplit(replica.command, ' '));
    }
  }
  absl::StrAppend(&main, program.calls.empty() ? "" : "\"$@\"", "\n");
  program.script = writer.Finish(main);
  AdoptLaunchFindings(findings, ray_site.EntersImageOf(whole), report);
}

}  // namespace

Program WriteProgram(const v1::Job& job, const Site& site, Report& report) {
  Program program;
  for (const v1::TaskGroup& group : job.groups()) {
    program.images.push_back(site.image_uri ? group.containers(0).image() : "");
  }
  const int errors_before = report.error_count();
  if (site.image_uri) ReportImageUri(job, report);
  if (report.error_count() > errors_before) return program;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    if (!container.wrapper().empty() && container.command().empty() && container.script().empty()) {
      report.Add(Code::kConverted, id.Field("args"), "the wrapper runs these as its command");
    }
  });
  if (NeedsScript(job, site)) {
    WriteScript(job, site, program, report);
  } else if (NeedsPodFeatures(job)) {
    // A script could not provide them either, and its writer says what becomes of each.
    Program unused;
    WriteScript(job, site, unused, report);
  } else {
    ReportWithoutScript(job, site, report);
  }
  return program;
}

}  // namespace jobglot::ray_job
