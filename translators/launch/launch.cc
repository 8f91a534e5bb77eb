#include "translators/launch/launch.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/job_fields.h"
#include "translators/core/shape.h"
#include "translators/launch/container_runtime.h"
#include "translators/launch/differences.h"
#include "translators/launch/embedded.h"
#include "translators/launch/pod_needs.h"
#include "translators/launch/pod_setup.h"
#include "translators/launch/volumes.h"

namespace jobglot::launch {
namespace {

// ShellCheck takes some correctly quoted text for a mistake: a final backslash (SC1003), curly
// quotes (SC1111, SC1112), "$" (SC2016) and "~" (SC2088). Nor does it see the variables that
// helpers set (SC2154), or that the status of an exported command substitution does not matter
// (SC2155).
constexpr absl::string_view kShellCheckLine =
    "# shellcheck disable=SC1003,SC1111,SC1112,SC2016,SC2088,SC2154,SC2155\n";

absl::string_view RoleOf(const ContainerContext& context) {
  if (!context.id.init) return "container";
  return context.container.sidecar() ? "sidecar" : "init";
}

Annotation ContainerAnnotationOf(const ContainerContext& context) {
  return Annotation(RoleOf(context), context.container.name())
      .AddIf(context.container.expand_references(), "expand_references");
}

// The line that states the retry settings which the script's code does not show, or nothing.
std::string RetryAnnotationOf(const v1::Job& job) {
  const bool for_job = RetryScopeOf(job) == v1::RETRY_SCOPE_JOB;
  const bool usual_scope = for_job != job.has_array();
  if (usual_scope && !job.retries().in_place()) return "";
  Annotation annotation("retries");
  if (!usual_scope) annotation.Add("scope", for_job ? "job" : "element");
  return annotation.AddIf(job.retries().in_place(), "in_place").ToShell() + "\n";
}

bool IsSharedMemory(const BindMount& bind) {
  return absl::StripSuffix(bind.target, "/") == "/dev/shm";
}

}  // namespace

class ScriptWriter::ReplicaWriter {
 public:
  ReplicaWriter(ScriptWriter& writer, int group, const Manager& manager)
      : writer_(writer), index_(group), manager_(manager) {
    const ContainerRuntime runtime = builder_.site().runtime;
    const bool has_gpus = AmountsOf(group_).milligpus.value_or(0) > 0;
    const bool has_host_name = SetsHostNames(job_, group) && runtime != ContainerRuntime::kPyxis;
    const bool has_several = group_.init_containers_size() + group_.containers_size() > 1;
    for (const bool init : {true, false}) {
      const auto& containers = init ? group_.init_containers() : group_.containers();
      for (int i = 0; i < containers.size(); ++i) {
        const bool on_node =
            containers[i].image().empty() || (manager.enters_image && !init && i == 0);
        containers_.push_back({builder_, manager, containers[i], ContainerId{group, i, init},
                               on_node ? ContainerRuntime::kNone : runtime, has_gpus,
                               has_host_name});
        ContainerContext& context = containers_.back();
        context.binds = volumes_.BindsOf(context);
        context.shares_memory = has_several && context.runtime != ContainerRuntime::kNone &&
                                absl::c_none_of(context.binds, IsSharedMemory);
      }
    }
  }

  Replica Write() && {
    const bool supervised = containers_.size() > 1 || HasProbes(group_) ||
                            volumes_.needs_cleanup() || manager_.always_supervise ||
                            GraceOf(group_) < kUsualGraceSeconds || UsesPodman();
    if (!builder_.site().manager_supervises) {
      ReportGrace(group_, index_, manager_, supervised, builder_.report());
      ReportSidecarsStopEarly(group_, index_, builder_.report());
    }
    if (job_.groups_size() > 1 || group_.auxiliary()) {
      replica_.definitions =
          Annotation("group", group_.name()).AddIf(group_.auxiliary(), "auxiliary").ToShell() +
          "\n";
    }
    if (supervised) {
      WriteSupervised();
    } else if (manager_.remote) {
      RunWithRestarts(WriteFunction(containers_[0], /*is_whole_pod=*/true));
    } else {
      WriteInline(containers_[0]);
    }
    return std::move(replica_);
  }

 private:
  bool IsService() const { return job_.kind() == v1::JOB_KIND_SERVICE; }
  bool UsesPodman() const { return AnyUses(containers_, ContainerRuntime::kPodman); }

  // Makes `command` the replica's, in the loop that restarts a service or retries a batch job.
  void RunWithRestarts(const std::string& command) {
    if (IsService()) {
      builder_.AddHelper<embedded::kForeverSh>("forever");
      replica_.command = absl::StrCat("forever ", command);
    } else {
      replica_.command = manager_.retries_whole_job ? command : writer_.WithRetries(command);
    }
    replica_.loops = replica_.command != command;
  }

  // Tells the exit rules the name under which the script records this container's failures.
  void AddFailureName(const ContainerContext& context, absl::string_view name) {
    std::string& names = writer_.failure_names_[context.container.name()];
    absl::StrAppend(&names, names.empty() ? "" : ",", name);
  }

  // Writes what must exist before the containers start: images, the pod's setup and volumes.
  void Prepare(bool supervised, Lines& out) {
    WritePulls(out);
    Lines setup(out.indent());
    WritePodSetup(containers_, supervised, setup);
    volumes_.WriteHostPaths(setup);
    out.AddBlock("pod", setup);
    volumes_.Write(out);
  }

  void WritePulls(Lines& out) {
    // A single container that starts only once pulls its image when it starts.
    if (containers_.size() == 1 && !manager_.remote && !IsService() &&
        job_.retries().limit() == 0 && job_.retries().exit_rules().empty()) {
      return;
    }
    for (const ContainerContext& context : containers_) {
      const std::string call = PullCallOf(context);
      if (call.empty()) continue;
      // A supervising manager runs the whole script on each replica, which needs only its own
      // images.
      builder_.site().manager_supervises ? out.Add(call) : builder_.AddEarlyPull(call);
    }
  }

  void WriteInline(const ContainerContext& context) {
    AddFailureName(context, "replica");
    Lines lines;
    lines.Add("", ContainerAnnotationOf(context));
    Prepare(/*supervised=*/false, lines);
    RunWithRestarts(WriteContainer(context, lines));
    replica_.definitions += lines.text();
  }

  // Defines a shell function that runs the container, and returns its name.
  std::string WriteFunction(const ContainerContext& context, bool is_whole_pod) {
    std::string name = writer_.NameFunction(RoleOf(context), context.container.name());
    Lines lines("  ");
    AddFailureName(context, is_whole_pod ? "replica" : name);
    if (is_whole_pod) Prepare(/*supervised=*/false, lines);
    lines.Add(WriteContainer(context, lines));
    absl::StrAppend(&replica_.definitions, ContainerAnnotationOf(context).ToShell(), "\n", name,
                    "() {\n", lines.text(), "}\n\n");
    return name;
  }

  // Defines a function for each container, and one that starts and watches them as a kubelet would.
  void WriteSupervised() {
    builder_.AddHelper<embedded::kSuperviseSh>("supervise");
    if (volumes_.needs_cleanup() || SetupMakesFolders(containers_)) {
      builder_.AddHelper<embedded::kFoldersSh>("folders");
    }
    if (UsesPodman()) builder_.AddHelper<embedded::kPodmanSh>("podman");

    const bool in_place = IsService() || job_.retries().in_place();
    const std::string restarts =
        IsService() ? "always" : absl::StrCat(in_place ? job_.retries().limit() : 0);
    Lines lines("  ");
    lines.Add(
        absl::StrCat("supervise ", GraceOf(group_), " ", manager_.notice_seconds, " ", restarts));
    Prepare(/*supervised=*/true, lines);
    std::string run = "run";
    for (const ContainerContext& context : containers_) {
      const std::string name = WriteFunction(context, /*is_whole_pod=*/false);
      if (!context.id.init) {
        absl::StrAppend(&run, " ", name);
      } else if (context.container.sidecar()) {
        builder_.AddHelper<embedded::kSidecarSh>("sidecar");
        lines.Add("sidecar " + name);
        if (context.container.has_startup_probe()) lines.Add("await_start " + name);
      } else {
        lines.Add("run " + name);
      }
    }
    lines.Add(run);
    const std::string name =
        writer_.NameFunction("replica", job_.groups_size() > 1 ? group_.name() : "");
    absl::StrAppend(&replica_.definitions, name, "() {\n", lines.text(), "}\n\n");
    replica_.command = name;
    if (!in_place) RunWithRestarts(name);
  }

  ScriptWriter& writer_;
  int index_;
  const Manager& manager_;
  ScriptBuilder& builder_ = writer_.builder_;
  const v1::Job& job_ = builder_.job();
  const v1::TaskGroup& group_ = job_.groups(index_);
  VolumeWriter volumes_{builder_, index_};
  // The init containers, then the main ones.
  std::vector<ContainerContext> containers_;
  Replica replica_;
};

Replica ScriptWriter::WriteReplica(int group, const Manager& manager) {
  return ReplicaWriter(*this, group, manager).Write();
}

std::string ScriptWriter::WithRetries(absl::string_view command) {
  const int limit = builder_.job().retries().limit();
  if (AppliesExitRules(builder_.job())) {
    builder_.AddHelper<embedded::kExitRulesSh>("retry_by_rules");
    return absl::StrCat("retry_by_rules ", limit, " ", command);
  }
  if (limit == 0) return std::string(command);
  builder_.AddHelper<embedded::kRetrySh>("retry");
  return absl::StrCat("retry ", limit, " ", command);
}

std::string ScriptWriter::NameFunction(absl::string_view kind, absl::string_view name) {
  return function_names_.Take(absl::StrCat(kind, "_", name.empty() ? "main" : name));
}

std::string ScriptWriter::Finish(absl::string_view main) {
  const v1::Job& job = builder_.job();
  Report& report = builder_.report();
  builder_.ReportUnusedConfigMaps();
  builder_.site().manager_supervises ? ReportLayout(job, report) : ReportDifferences(job, report);
  const std::string statements =
      absl::StrCat(RetryAnnotationOf(job), WriteExitRules(job, failure_names_, report), main);
  constexpr size_t kUsualPreamble = 6000;
  std::string script;
  script.reserve(kUsualPreamble + statements.size());
  absl::StrAppend(&script, "#!/bin/bash\n\n", kShellCheckLine);
  builder_.AppendPreamble(script);
  script.append(HashLineFor(statements)).append(statements);
  return script;
}

}  // namespace jobglot::launch
