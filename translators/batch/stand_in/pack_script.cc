#include "translators/batch/stand_in/pack_script.h"

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "runtime/contract.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_options.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/spellings.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/batch/stand_in/log_files.h"
#include "translators/batch/stand_in/script_notes.h"
#include "translators/batch/stand_in/slots.h"
#include "translators/batch/stand_in/under_runtime.h"
#include "translators/batch/stand_in/wrapper_lines.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"
#include "translators/emulation/pod_setup.h"
#include "translators/emulation/runtime_call.h"
#include "translators/emulation/settings.h"
#include "translators/emulation/survey/site_software.h"
#include "translators/emulation/survey/source_manager.h"
#include "translators/emulation/survey/survey.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"
#include "translators/shell/words.h"

namespace jobglot::batch {
namespace {

using emulation::Words;

constexpr auto kIdLetters = std::to_array<PatternLetter>({{'j', "${_id}"},
                                                          {'A', "${_id}"},
                                                          {'a', "${_index:-0}"},
                                                          {'u', "$(id -un)", false},
                                                          {'N', "$(uname -n)", false},
                                                          {'%', "%", false}});

// The lines that put a script on PATH.
std::string CommandLines(absl::string_view name, absl::string_view script) {
  return absl::StrCat("cat >\"$_bin/", name, "\" <<'END'\n", script, "END\n");
}

class ScriptPacker {
 public:
  ScriptPacker(absl::string_view manager, const Environment& environment, v1::Job& job,
               const BackendTraits& target, const Context& context, Report& report)
      : manager_(manager),
        environment_(environment),
        job_(job),
        target_(target),
        context_(context),
        report_(report) {}

  void Pack() {
    const Directives natives = NativeOptionsOf(*environment_.options, manager_, job_);
    notes_ = NotesOf(manager_, environment_, job_, natives, target_);
    run_time_ = environment_.prepare(job_, natives, report_);
    EraseCarriedOptions(natives);
    Survey();
    slots_ = SlotsOf(job_);
    ChooseShell();
    if (target_.node_shell != nullptr && !in_image_) {
      PackForNodes(*target_.node_shell);
    } else if (CheckNodes(job_, target_, report_)) {
      PackForReplicas();
    }
  }

 private:
  v1::Container& container() { return *job_.mutable_groups(0)->mutable_containers(0); }

  void EraseCarriedOptions(const Directives& natives) {
    for (const Directive& native : natives.all()) {
      const bool passes_variable =
          OptionOf(native.name) == environment_.variables_option && target_.allocates_nodes();
      if (passes_variable) AddSpelling(job_, kExportsEnvironment);
      if (passes_variable || shell::IsAmong(native.name, environment_.carried_options))
        EraseNativeOption(*environment_.options, manager_, native.name, job_);
    }
  }

  void Survey() {
    std::vector<absl::string_view> launchers;
    for (const StandInCommand& command : environment_.launchers) launchers.push_back(command.name);
    emulation::SourceManager manager = environment_.survey;
    manager.launchers = launchers;
    manager.input_file = run_time_.input;
    manager.starts_at_home = run_time_.starts_at_home;
    manager.sets_variable = [&](absl::string_view name) {
      return absl::StrContains(run_time_.lines, absl::StrCat(" ", name, "=")) ||
             absl::c_any_of(run_time_.variables,
                            [&](const auto& each) { return each.first == name; });
    };
    if (context_.profile != nullptr &&
        (!target_.allocates_nodes() || RunsInImage(job_, target_, context_)))
      emulation::MapSiteSoftware(job_, manager, {}, *context_.profile, report_);
    in_image_ = RunsInImage(job_, target_, context_);
    uses_ = emulation::SurveyScript(
        job_, manager, {in_image_, context_.section, target_.allocates_nodes() && !in_image_},
        report_);
  }

  // The script's own first line becomes a comment.
  void ChooseShell() {
    const std::string line = absl::StrCat("#!", run_time_.shell, "\n");
    if (run_time_.shell.empty() || container().script().empty() ||
        absl::StartsWith(container().script(), line))
      return;
    container().mutable_script()->insert(0, line);
    notes_.emplace_back(kShellNote);
  }

  bool Names(absl::string_view command) {
    return Mentions(container(), command) ||
           absl::c_any_of(job_.files(), [&](const v1::File& file) {
             return absl::StrContains(file.content(), command);
           });
  }

  // Only a script that names one of the manager's launchers gets it.
  std::string LauncherLines(absl::string_view remote_shell) {
    std::string lines;
    for (const StandInCommand& command : environment_.launchers) {
      if (Names(command.name))
        lines += CommandLines(command.name, absl::StrCat("#!/bin/sh\n", command.script));
    }
    if (lines.empty()) return "";
    if (!remote_shell.empty())
      lines += CommandLines(contract::kRemoteCommand, absl::StrCat("#!/bin/bash\n", remote_shell));
    return absl::StrCat("_bin=$jobglot_tmp/.bin && mkdir \"$_bin\" || exit\n", lines,
                        "chmod +x \"$_bin\"/* && PATH=$_bin:$PATH\n");
  }

  // What all targets share. `print_slots` is a command.
  std::string CommonLines(absl::string_view print_slots, absl::string_view remote_shell) {
    Words variables;
    for (const auto& [name, value] : run_time_.variables) {
      if (!HasNamed(container().env(), name)) variables.push_back(absl::StrCat(name, "=", value));
    }
    return absl::StrCat("jobglot_tmp=$(mktemp -d",
                        in_image_ ? " 2>/dev/null || mktemp -d -p /dev/shm" : "",
                        ") && readonly jobglot_tmp || exit\n",
                        in_image_ ? "" : absl::StrCat("trap '", kCleanUp, "' EXIT\n"),
                        "_slots=$jobglot_tmp/.slots\n", print_slots, " >\"$_slots\"\n",
                        emulation::FormatSettings(variables, "export "), run_time_.lines,
                        LauncherLines(remote_shell));
  }

  std::string StartLines() const {
    return absl::StrCat(
        run_time_.starts_at_home ? "cd \"${HOME:-/}\" 2>/dev/null || cd / || exit\n" : "",
        run_time_.input.empty() ? "" : absl::StrCat("exec <", shell::Quote(run_time_.input), "\n"));
  }

  std::string SubmitFolder(absl::string_view otherwise) const {
    return job_.submit_directory().empty() ? absl::StrCat("\"", otherwise, "\"")
                                           : shell::Quote(job_.submit_directory());
  }

  std::string Block(absl::string_view lines) const {
    return shell::MarkBlock(
        manager_,
        absl::StrCat("# What ", environment_.survey.title, " gives a job.",
                     notes_.empty() ? "\n" : " The line \":\" only serves to translate it back.\n",
                     emulation::FormatSettings(notes_, ": "), lines));
  }

  void SetWrapper(absl::string_view lines) {
    emulation::ReportVariablesThatShellDrops(container(), report_);
    if (!container().wrapper().empty()) emulation::FoldIntoCommand(container());
    container().set_wrapper(Block(lines));
  }

  // Whether the block can stand in the script itself, with the job's variables before it.
  bool FitsInScript() {
    const v1::Container& own = container();
    return IsShellScript(own.script()) && absl::StartsWith(own.script(), "#!") &&
           absl::StrContains(own.script(), '\n') && own.args().empty() && own.wrapper().empty() &&
           run_time_.restart_on.empty() && !own.expand_references() &&
           absl::c_all_of(own.env(), [](const v1::EnvVar& each) {
             return each.has_value() && IsShellName(each.name());
           });
  }

  // The command that prints the slots of a job on a batch manager, whose size it may change.
  std::string ShapeForNodes(const NodeShell& nodes) {
    const bool has_groups = job_.groups_size() > 1;
    if (has_groups) MergeGroups(job_, report_);
    v1::TaskGroup& group = *job_.mutable_groups(0);
    const Shape shape = ShapeOf(group);
    const bool has_one_node =
        shape.replicas <= 1 &&
        (group.has_replicas() || group.has_tasks_per_replica() || shape.tasks == 1);
    if (has_one_node && shape.tasks > 1 && !uses_.launcher) CountSlotsAsCpus(group);
    if (has_one_node) return PrintSlots(slots_, "uname -n");
    const bool has_cpu_each =
        AmountsOf(group).millicores.value_or(0) <= shape.tasks_per_replica * kMilli;
    if (!has_groups && (nodes.counts_tasks || has_cpu_each)) return std::string(nodes.task_hosts);
    return PrintSlots(slots_, nodes.hosts);
  }

  std::string RequeueLines(const NodeShell& nodes) {
    if (run_time_.restart_on.empty()) return "";
    const std::string statuses = absl::StrJoin(run_time_.restart_on, "|");
    if (nodes.requeue.empty()) {
      report_.Add(
          {Code::kBehaviorDiffers, v1::IMPACT_RESULT}, ContainerId().Field("script"),
          absl::StrCat("the exit status ", statuses, " would run the job again, which a job on ",
                       target_.name, " cannot ask for"),
          "have the script submit its successor");
      return "";
    }
    job_.mutable_retries()->set_count_lost_nodes(false);
    return absl::StrCat("_status=$?\ncase $_status in ", statuses, ") ", nodes.requeue,
                        " ;; esac\nexit \"$_status\"\n");
  }

  void PackForNodes(const NodeShell& nodes) {
    if (!run_time_.signal.empty()) {
      report_.Add({Code::kNativeNotApplied, v1::IMPACT_RESULT}, run_time_.signal_field,
                  "the script handles signals, and would get no warning of its time limit",
                  absl::StrCat("ask for the signal under native_configs.", target_.name));
    }
    const std::string print_slots = ShapeForNodes(nodes);
    const std::string lines = absl::StrCat(
        "_id=\"", nodes.job_id, "\" _index=\"", job_.has_array() ? nodes.array_index : "",
        "\" _restarts=\"", nodes.restart_count, "\" _submit=", SubmitFolder(nodes.submit_folder),
        "\n", CommonLines(print_slots, nodes.remote_shell), uses_.launcher ? MpiLine() : "",
        StartLines());
    if (FitsInScript()) {
      Words variables;
      for (const v1::EnvVar& each : container().env())
        variables.push_back(absl::StrCat(each.name(), "=", each.value()));
      std::string& script = *container().mutable_script();
      script.insert(script.find('\n') + 1, SettingsLines(variables) + Block(lines));
      container().clear_env();
    } else {
      SetWrapper(absl::StrCat(lines, kRunAndWait, RequeueLines(nodes)));
    }
    SetWrittenFor(target_.name, job_);
    ReportShellLines();
  }

  // Open MPI would take the variables of this manager for a sign that it runs there.
  std::string MpiLine() const {
    const absl::string_view own = environment_.mpi_components;
    return absl::StrCat("export OMPI_MCA_ras=^", own, " OMPI_MCA_plm=^", own, " PRTE_MCA_ras=^",
                        own, " PRTE_MCA_plm=^", own, "\n");
  }

  void ReportShellLines() {
    report_.Add(Code::kEnvironmentEmulated, ContainerId().Field("script"),
                absl::StrCat("a few lines of shell provide the variables and files of ",
                             environment_.survey.title));
  }

  void PackForReplicas() {
    ReportFreeTasks(job_, environment_.survey.title, report_);
    Words options;
    if (!target_.allocates_nodes()) {
      SpellOutNameInLogs(job_);
      TakeLogs(job_, "", in_image_, options, report_);
    }
    if (!HasNamed(container().env(), "OMP_NUM_THREADS"))
      UnsetTargetsVariables(container(), target_, context_.section, options);
    if (uses_.launcher || SpansNodes(job_) || !run_time_.restart_on.empty() ||
        !run_time_.signal.empty() || !run_time_.input.empty()) {
      PackUnderRuntime(std::move(options));
    } else {
      SetWrapper(absl::StrCat(
          UnsetLine(options), IdLinesFor(job_), "_restarts=0 _submit=", SubmitFolder("$PWD"), "\n",
          CommonLines(PrintSlots(slots_, "uname -n"), ""), uses_.modules ? ModuleLines() : "",
          LogLines(options, kIdLetters, kCleanUp), StartLines(),
          in_image_ ? FirstProcessLines() : kRunAndWait));
      ReportShellLines();
    }
    if (!target_.has_pods()) return;
    for (v1::TaskGroup& group : *job_.mutable_groups()) emulation::AddPodSetup(group);
  }

  void PackUnderRuntime(Words options) {
    if (absl::c_any_of(slots_,
                       [](const SlotRun& run) { return run.slots > contract::kMostSlots; })) {
      return report_.Add(
          Code::kUnsupported, JoinPath(GroupField(0), "tasks"),
          absl::StrCat("one replica has room for at most ", contract::kMostSlots, " tasks"),
          "state the size of a node under `node` in a profile, so that they are spread");
    }
    const std::string hosts = absl::StrCat("echo \"$JOBGLOT_", job_.groups_size() > 1 ? "ALL_" : "",
                                           "HOSTS\" | tr , '\\n'");
    SetWrapper(absl::StrCat(
        "_id=$JOBGLOT_JOB_ID _index=", job_.has_array() ? "$JOBGLOT_ARRAY_INDEX" : "''",
        " _restarts=$JOBGLOT_RESTART_COUNT _submit=", SubmitFolder("$PWD"), "\n",
        CommonLines(PrintSlots(slots_, hosts), ""), StartLines(),
        in_image_ ? "exec \"$@\"\n" : kRunAndWait));
    options.push_back(
        contract::kNodesOption +
        absl::StrJoin(job_.groups(), ",", [](std::string* out, const v1::TaskGroup& group) {
          absl::StrAppend(out, ShapeOf(group).replicas);
        }));
    options.push_back(contract::kSlotsOption + FormatSlots(slots_));
    if (!run_time_.restart_on.empty())
      options.push_back(contract::kRestartOnOption + absl::StrJoin(run_time_.restart_on, ","));
    if (!run_time_.signal.empty()) options.push_back(contract::kSignalOption + run_time_.signal);
    LendNodes(job_, report_);
    RunUnderRuntime(contract::kBatchCommand, std::move(options), target_, context_, job_, report_);
    report_.Add(
        Code::kEnvironmentEmulated, ContainerId().Field("script"),
        absl::StrCat(
            "the script runs once under jobglot-run, with the variables, files and launchers of ",
            environment_.survey.title));
  }

  const absl::string_view manager_;
  const Environment& environment_;
  v1::Job& job_;
  const BackendTraits& target_;
  const Context& context_;
  Report& report_;
  Words notes_;
  RunTime run_time_;
  emulation::ScriptUses uses_;
  std::vector<SlotRun> slots_;
  bool in_image_ = false;
};

}  // namespace

void PackScript(absl::string_view manager, const Environment& environment, v1::Job& job,
                const BackendTraits& target, const Context& context, Report& report) {
  const v1::Container& first = job.groups(0).containers(0);
  if (first.script().empty() && first.command().empty()) return;
  ScriptPacker(manager, environment, job, target, context, report).Pack();
}

std::string IdLinesFor(const v1::Job& job) {
  // A batch manager's number serves as it is. Of other text, a number is made.
  return absl::StrCat(
      "_id=$JOBGLOT_JOB_ID _index=", job.has_array() ? "$JOBGLOT_ARRAY_INDEX" : "''",
      "\ncase $_id in *[!0-9]*) _id=1$(printf %s \"$_id\" | tr -cd 0-9 | cut -c1-6) ;; esac\n");
}

absl::Span<const PatternLetter> IdLetters() { return kIdLetters; }

void SpellOutNameInLogs(v1::Job& job) {
  if (!job.has_logs()) return;
  const std::string name =
      absl::StrReplaceAll(job.name().empty() ? "job" : job.name(), {{"%", "%%"}});
  for (std::string* log :
       {job.mutable_logs()->mutable_output(), job.mutable_logs()->mutable_error()})
    *log = absl::StrReplaceAll(*log, {{"%%", "%%"}, {"%x", name}});
}

}  // namespace jobglot::batch
