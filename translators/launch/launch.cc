#include "translators/launch/launch.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "translators/core/job_fields.h"
#include "translators/core/shape.h"
#include "translators/launch/differences.h"
#include "translators/launch/embedded.h"
#include "translators/launch/linter.h"
#include "translators/launch/notes_mark.h"
#include "translators/launch/pod_needs.h"
#include "translators/launch/pod_setup.h"
#include "translators/launch/runtime.h"
#include "translators/launch/shell_text.h"
#include "translators/launch/volumes.h"
#include "translators/shell/blocks.h"

namespace jobglot::launch {
namespace {

bool IsService(const v1::Job& job) { return job.kind() == v1::JOB_KIND_SERVICE; }

absl::string_view RoleOf(const Subject& subject) {
  if (!subject.id.init) return "container";
  return subject.container.sidecar() ? "sidecar" : "init";
}

Note HeadingOf(const Subject& subject) {
  return Note(RoleOf(subject), subject.container.name())
      .AddIf(subject.container.expand_references(), "expand_references");
}

bool MountsOwnMemory(const std::vector<Bind>& binds) {
  return std::any_of(binds.begin(), binds.end(), [](const Bind& bind) {
    return absl::StripSuffix(bind.target, "/") == "/dev/shm";
  });
}

class ReplicaWriter {
 public:
  ReplicaWriter(Launcher& launcher, Draft& draft, int group, const Manager& manager)
      : launcher_(launcher),
        draft_(draft),
        job_(draft.job()),
        index_(group),
        group_(job_.groups(group)),
        manager_(manager),
        volumes_(draft, group) {
    const bool has_gpus = AmountsOf(group_).milligpus.value_or(0) > 0;
    const bool is_named = NamesPods(job_, group) && draft.site().runtime != Runtime::kPyxis;
    const bool has_several = group_.init_containers_size() + group_.containers_size() > 1;
    for (const bool init : {true, false}) {
      const auto& containers = init ? group_.init_containers() : group_.containers();
      for (int i = 0; i < containers.size(); ++i) {
        const bool on_node =
            containers[i].image().empty() || (manager.enters_image && !init && i == 0);
        Subject subject = {draft,
                           manager,
                           containers[i],
                           {group, i, init},
                           on_node ? Runtime::kNone : draft.site().runtime,
                           has_gpus,
                           is_named};
        std::vector<Bind> binds = volumes_.BindsOf(subject);
        subject.shares_memory =
            has_several && subject.runtime != Runtime::kNone && !MountsOwnMemory(binds);
        subjects_.push_back(subject);
        members_.push_back({subject, std::move(binds)});
      }
    }
  }

  Replica Write() && {
    const bool supervised = NeedsSupervisor();
    if (!draft_.site().manager_supervises) {
      ReportGrace(group_, index_, manager_, supervised, draft_.report());
    }
    if (job_.groups_size() > 1 || group_.auxiliary()) {
      replica_.definitions =
          Note("group", group_.name()).AddIf(group_.auxiliary(), "auxiliary").Spelled() + "\n";
    }
    if (supervised) {
      WriteSupervised();
    } else if (manager_.remote) {
      replica_.command = Repeated(WriteFunction(members_[0], /*is_whole_pod=*/true));
    } else {
      WriteInline();
    }
    return std::move(replica_);
  }

 private:
  struct Member {
    Subject subject;
    std::vector<Bind> binds;
  };

  bool UsesRuntime(Runtime runtime) const {
    return std::any_of(members_.begin(), members_.end(),
                       [&](const Member& member) { return member.subject.runtime == runtime; });
  }

  bool NeedsSupervisor() const {
    return members_.size() > 1 || HasProbes(group_) || volumes_.needs_cleanup() ||
           manager_.always_supervise || GraceOf(group_) < kUsualGraceSeconds ||
           UsesRuntime(Runtime::kPodman);
  }

  std::string Repeated(absl::string_view command) {
    if (!IsService(job_)) {
      return manager_.retries_whole_job ? std::string(command) : launcher_.WithRetries(command);
    }
    draft_.Use(shell::MarkedOnce<embedded::kForeverSh>("forever"));
    return absl::StrCat("forever ", command);
  }

  // The pod's setup and its volumes.
  void Prepare(bool supervised, Lines& out) {
    WriteFetches(out);
    Lines setup(out.indent());
    WritePodSetup(subjects_, supervised, setup);
    volumes_.WriteHostPaths(setup);
    out.AddBlock("pod", setup);
    volumes_.Write(out);
  }

  // A container that starts only once, and alone, can fetch its image then.
  void WriteFetches(Lines& out) {
    if (members_.size() == 1 && !manager_.remote && !IsService(job_) &&
        job_.retries().limit() == 0 && job_.retries().exit_rules().empty()) {
      return;
    }
    for (const Subject& subject : subjects_) {
      const std::string fetch = FetchOf(subject);
      if (fetch.empty()) continue;
      // Such a manager runs the whole script on each replica, which needs only its own images.
      draft_.site().manager_supervises ? out.Add(fetch) : draft_.Prefetch(fetch);
    }
  }

  void WriteInline() {
    const Member& member = members_[0];
    launcher_.NameFailure(member.subject.container.name(), "replica");
    Lines lines;
    lines.Add("", HeadingOf(member.subject));
    Prepare(/*supervised=*/false, lines);
    const std::string command = WriteContainer(member.subject, member.binds, lines);
    replica_.definitions += lines.text();
    replica_.command = Repeated(command);
  }

  // Returns the function's name.
  std::string WriteFunction(const Member& member, bool is_whole_pod) {
    const Subject& subject = member.subject;
    std::string name = launcher_.NameFunction(RoleOf(subject), subject.container.name());
    Lines lines("  ");
    launcher_.NameFailure(subject.container.name(), is_whole_pod ? "replica" : name);
    if (is_whole_pod) Prepare(/*supervised=*/false, lines);
    lines.Add(WriteContainer(subject, member.binds, lines));
    absl::StrAppend(&replica_.definitions, HeadingOf(subject).Spelled(), "\n", name, "() {\n",
                    lines.text(), "}\n\n");
    return name;
  }

  void WriteSupervised() {
    draft_.Use(shell::MarkedOnce<embedded::kSuperviseSh>("supervise"));
    if (volumes_.needs_cleanup() || SetupMakesFolders(subjects_, /*supervised=*/true)) {
      draft_.Use(shell::MarkedOnce<embedded::kFoldersSh>("folders"));
    }
    if (UsesRuntime(Runtime::kPodman)) draft_.Use(shell::MarkedOnce<embedded::kPodmanSh>("podman"));

    const bool in_place = IsService(job_) || job_.retries().in_place();
    const std::string restarts =
        IsService(job_) ? "always" : absl::StrCat(in_place ? job_.retries().limit() : 0);
    Lines lines("  ");
    lines.Add(
        absl::StrCat("supervise ", GraceOf(group_), " ", manager_.notice_seconds, " ", restarts));
    Prepare(/*supervised=*/true, lines);
    std::string run = "run";
    for (const Member& member : members_) {
      const std::string name = WriteFunction(member, /*is_whole_pod=*/false);
      if (!member.subject.id.init) {
        absl::StrAppend(&run, " ", name);
      } else if (member.subject.container.sidecar()) {
        draft_.Use(shell::MarkedOnce<embedded::kSidecarSh>("sidecar"));
        lines.Add("sidecar " + name);
        if (member.subject.container.has_startup_probe()) lines.Add("await_start " + name);
      } else {
        lines.Add("run " + name);
      }
    }
    lines.Add(run);
    const std::string name =
        launcher_.NameFunction("replica", job_.groups_size() > 1 ? group_.name() : "");
    absl::StrAppend(&replica_.definitions, name, "() {\n", lines.text(), "}\n\n");
    replica_.command = in_place ? name : Repeated(name);
  }

  Launcher& launcher_;
  Draft& draft_;
  const v1::Job& job_;
  int index_;
  const v1::TaskGroup& group_;
  const Manager& manager_;
  Volumes volumes_;
  std::vector<Member> members_;
  // Those of the members.
  std::vector<Subject> subjects_;
  Replica replica_;
};

// What the statements do not show of the job's way with failures.
Note RetryNoteOf(const v1::Job& job) {
  const bool for_job = RetryScopeOf(job) == v1::RETRY_SCOPE_JOB;
  const bool usual_scope = for_job != job.has_array();
  if (usual_scope && !job.retries().in_place()) return {};
  Note note("retries");
  if (!usual_scope) note.Add("scope", for_job ? "job" : "element");
  return note.AddIf(job.retries().in_place(), "in_place");
}

}  // namespace

Replica Launcher::Write(int group, const Manager& manager) {
  return ReplicaWriter(*this, draft_, group, manager).Write();
}

std::string Launcher::WithRetries(absl::string_view command) {
  const int limit = draft_.job().retries().limit();
  if (AppliesExitRules(draft_.job())) {
    draft_.Use(shell::MarkedOnce<embedded::kExitRulesSh>("retry_by_rules"));
    return absl::StrCat("retry_by_rules ", limit, " ", command);
  }
  if (limit == 0) return std::string(command);
  draft_.Use(shell::MarkedOnce<embedded::kRetrySh>("retry"));
  return absl::StrCat("retry ", limit, " ", command);
}

std::string Launcher::NameFunction(absl::string_view kind, absl::string_view name) {
  return functions_.Take(absl::StrCat(kind, "_", name.empty() ? "main" : name));
}

void Launcher::NameFailure(const std::string& container, absl::string_view name) {
  std::string& names = failure_names_[container];
  absl::StrAppend(&names, names.empty() ? "" : ",", name);
}

std::string Launcher::Finish(absl::string_view main) {
  draft_.ReportUnusedConfigMaps();
  (draft_.site().manager_supervises ? ReportLayout : ReportDifferences)(draft_.job(),
                                                                        draft_.report());

  std::string script =
      absl::StrCat("\n", LinterLineFor(absl::StrCat(draft_.pullers(), draft_.prefetches(), main)));
  const std::vector<std::string>& setup = draft_.site().setup;
  if (!setup.empty()) absl::StrAppend(&script, absl::StrJoin(setup, "\n"), "\n\n");
  if (!draft_.checks().empty()) {
    absl::StrAppend(&script, shell::MarkBlock("checks", draft_.checks()), "\n");
  }
  for (const absl::string_view functions : draft_.functions()) {
    absl::StrAppend(&script, functions, "\n");
  }
  if (!draft_.pullers().empty()) {
    absl::StrAppend(&script, shell::MarkBlock("images", draft_.pullers()), draft_.prefetches(),
                    "\n");
  }
  const std::string note = RetryNoteOf(draft_.job()).Spelled();
  const std::string statements =
      absl::StrCat(note, note.empty() ? "" : "\n",
                   WriteExitRules(draft_.job(), failure_names_, draft_.report()), main);
  absl::StrAppend(&script, NotesMarkFor(statements), statements);
  return script;
}

}  // namespace jobglot::launch
