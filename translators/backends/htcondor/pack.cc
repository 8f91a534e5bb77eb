#include "translators/backends/htcondor/pack.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/htcondor/commands.h"
#include "translators/backends/htcondor/description.h"
#include "translators/backends/htcondor/embedded.h"
#include "translators/backends/htcondor/job_lines.h"
#include "translators/backends/htcondor/job_values.h"
#include "translators/backends/htcondor/queue.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_options.h"
#include "translators/batch/header/native_values.h"
#include "translators/batch/header/spellings.h"
#include "translators/batch/header/values.h"
#include "translators/batch/stand_in/log_files.h"
#include "translators/batch/stand_in/pack_script.h"
#include "translators/batch/stand_in/under_runtime.h"
#include "translators/batch/stand_in/wrapper_lines.h"
#include "translators/core/array.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/profile.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/emulation/pod_setup.h"
#include "translators/emulation/runtime_call.h"
#include "translators/emulation/settings.h"
#include "translators/emulation/survey/sightings.h"
#include "translators/emulation/survey/storage.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"
#include "translators/shell/words.h"

namespace jobglot::batch::htcondor {
namespace {

namespace helpers = jobglot::htcondor::embedded;

// The commands that the wrapper carries out, for each job by itself.
constexpr absl::string_view kCarriedForEach =
    "executable arguments env environment initialdir input output error transfer_input_files "
    "transfer_output_files transfer_output_remaps preserve_relative_paths";
// And those that it takes from the first job.
constexpr absl::string_view kCarriedForAll =
    "queue universe should_transfer_files transfer_executable checkpoint_exit_code "
    "when_to_transfer_output transfer_checkpoint_files";

std::string NativeField(absl::string_view command) {
  return absl::StrCat("native_configs.htcondor.", command);
}

// The jobs from `first` on, up to those of the next row.
struct Row {
  int64_t first;
  int64_t count;
  std::vector<std::string> lines;
};

class JobsPacker {
 public:
  JobsPacker(v1::Job& job, const BackendTraits& target, const Context& context, Report& report)
      : job_(job),
        container_(*job.mutable_groups(0)->mutable_containers(0)),
        target_(target),
        context_(context),
        report_(report),
        natives_(NativeOptionsOf(Commands(), kManager, job)),
        in_image_(RunsInImage(job, target, context)) {}

  void Pack() {
    CheckUniverse();
    if (!ReadStatements()) return;
    if (container_.command().empty() && container_.script().empty() &&
        !statements_.front().commands.contains("executable")) {
      // Nothing can run before an image's own entrypoint.
      for (const std::string& name : ThreadVariables())
        AppendVariable(container_, name).set_value(Cpus());
      return;
    }
    ReachSubmitFolder();
    Plan();
    if (!AddRows()) return;
    ReportFiles();
    ReportDifferingCommands();
    SetWrapper();
    for (const Directive& native : natives_.all()) {
      if (shell::IsAmong(native.name, kCarriedForEach) ||
          shell::IsAmong(native.name, kCarriedForAll) || !IsCommand(native.name))
        EraseNative(job_, kManager, native.name);
    }
  }

 private:
  void CheckUniverse() {
    const std::string universe = absl::AsciiStrToLower(natives_.ValueOf("universe"));
    if (universe.empty() ||
        shell::IsAmong(universe, "vanilla container docker parallel local scheduler standard"))
      return;
    report_.Add({Code::kNativeNotApplied, v1::IMPACT_RESULT}, NativeField("universe"),
                absl::StrCat("the universe ", Quoted(universe),
                             " does not travel, so the executable would run as it is"),
                "start it from a script in the vanilla universe");
  }

  bool ReadStatements() {
    std::string text;
    for (const Directive& native : natives_.all()) {
      if (native.name != kQueueEntry) text += FormatCommand(native.name, *native.value);
    }
    const Directive* queue = natives_.Find(kQueueEntry);
    absl::StrAppend(&text,
                    queue != nullptr
                        ? *queue->value
                        : absl::StrCat("queue ", job_.has_array() ? SizeOf(job_.array()) : 1),
                    "\n");
    Report found(/*capacity=*/0);
    statements_ = ParseDescription(text, {}, context_.limits, found);
    if (found.has_errors())
      report_.Add(Code::kInvalidValue, "native_configs.htcondor",
                  "these commands are no valid submit description",
                  "check their macros and the queue statement");
    return !found.has_errors();
  }

  // A container sees the submit folder only if it is mounted.
  void ReachSubmitFolder() {
    const std::string& folder = job_.submit_directory();
    v1::TaskGroup& group = *job_.mutable_groups(0);
    start_ = container_.working_directory() == folder ? "" : container_.working_directory();
    container_.set_working_directory(folder);
    const auto* claim = folder.empty() ? nullptr : FindPathClaim(context_.profile, folder);
    if (claim != nullptr && target_.has_pods())
      MountClaim(claim->second, claim->first, group, container_);
    if (in_image_ && target_.runs_on_nodes() && !folder.empty() &&
        !emulation::OutlivesJob(job_, in_image_, ".") &&
        !HasNamed(group.volumes(), "submit-folder")) {
      v1::Volume& volume = *group.add_volumes();
      volume.set_name("submit-folder");
      volume.mutable_host()->set_path(folder);
      v1::Mount& mount = *container_.add_mounts();
      mount.set_volume(volume.name());
      mount.set_path(folder);
    }
    folder_lasts_ =
        (target_.allocates_nodes() && !in_image_) || emulation::OutlivesJob(job_, in_image_, ".");
  }

  // IF_NEEDED, the default, works in place only where the pool shares the submit folder.
  void Plan() {
    const std::string mode = absl::AsciiStrToLower(natives_.ValueOf("should_transfer_files"));
    const auto lists_files = [](const Statement& each) {
      return each.commands.contains("transfer_input_files") ||
             each.commands.contains("transfer_output_files") ||
             each.commands.contains("transfer_output_remaps");
    };
    plan_ = {
        .transfers = mode == "yes" || (mode != "no" && absl::c_any_of(statements_, lists_files)),
        .may_run_in_place = mode != "yes",
        .program_travels = container_.image().empty() ||
                           ParseBoolean(natives_.ValueOf("transfer_executable")) != false,
        .writes_logs = folder_lasts_};
    if (plan_.transfers && plan_.may_run_in_place) {
      report_.Add(Code::kAssumed, NativeField("should_transfer_files"),
                  "the job runs in a scratch folder, as in a pool that shares no files, and sees "
                  "only the inputs that it lists",
                  "state should_transfer_files = YES, or NO to run it in the submit folder");
    }
    if (container_.command().empty()) return;
    if (plan_.program_travels && !absl::StartsWith(container_.command(0), "/"))
      inputs_.insert(container_.command(0));
  }

  // Returns false if the budget is spent.
  bool AddItem(const Statement& statement, int64_t row, const std::string& item) {
    for (int64_t step = 0; step < statement.queue.count;) {
      JobValues values(statement, row, item, jobs_,
                       step > 0 || one_by_one_ ? std::optional(jobs_ + step) : std::nullopt);
      JobLines job = LinesFor(values, plan_);
      if (values.needs_process() && !std::exchange(one_by_one_, true)) continue;
      if (!problem_ && values.failure())
        problem_.emplace(values.failure()->second, absl::StrCat(Quoted(values.failure()->first),
                                                                " cannot be worked out here"));
      if (!problem_) problem_ = job.problem;
      has_outputs_ |= job.has_outputs;
      has_standard_input_ |= job.has_standard_input;
      constexpr size_t kMostInputsJudged = 1000;
      if (inputs_.size() < kMostInputsJudged) inputs_.insert(job.inputs.begin(), job.inputs.end());
      const int64_t count = one_by_one_ ? 1 : statement.queue.count;
      constexpr size_t kBytesForNumber = 8;
      if (!report_.SpendOnCopy(absl::StrJoin(job.lines, " ").size() +
                                   (rows_.empty() ? 0 : kBytesForNumber * rows_.back().count),
                               NativeField(kQueueEntry)))
        return false;
      rows_.push_back({jobs_ + step, count, std::move(job.lines)});
      step += count;
    }
    jobs_ += statement.queue.count;
    return true;
  }

  bool AddRows() {
    for (const Statement& statement : statements_) {
      std::optional<std::vector<Item>> items = ItemsOf(statement.queue, job_.files());
      if (!items) {
        report_.Add(
            {Code::kNativeNotApplied, v1::IMPACT_RESULT}, NativeField(kQueueEntry),
            absl::StrCat(
                "the items come from ", Quoted(statement.queue.elsewhere),
                ", which is not at hand and is never run, so one job would run with empty values"),
            statement.queue.source == Queue::Source::kMatching
                ? "give each file with --include, or list them: queue NAME in (...)"
                : "give the file with --include, or list the items: queue NAME from (...)");
        items.emplace(1);
      }
      for (const Item& item : *items) {
        if (!AddItem(statement, item.row, item.text)) return false;
      }
    }
    if (jobs_ == 0 || jobs_ > context_.limits.array_size) {
      report_.Add(jobs_ == 0 ? Code::kNoJob : Code::kLimitExceeded, NativeField(kQueueEntry),
                  absl::StrCat("the description queues ", jobs_, " jobs"),
                  absl::StrCat("queue from 1 to ", context_.limits.array_size));
      return false;
    }
    if (natives_.Find(kQueueEntry) != nullptr && jobs_ > 1) {
      job_.mutable_array()->clear_indices();
      job_.mutable_array()->add_indices()->set_last(static_cast<int32_t>(jobs_ - 1));
    }
    if (problem_)
      report_.Add({Code::kNativeNotApplied, v1::IMPACT_RESULT}, NativeField(problem_->first),
                  problem_->second, "write the value out, or do this in the job's own program");
    return true;
  }

  void ReportFiles() {
    if (folder_lasts_) return;
    const std::string flags =
        target_.has_pods() ? "--submit-dir DIR --volume CLAIM:PATH" : "--submit-dir DIR";
    const std::string field = ContainerId().Field("command");
    emulation::Sightings missing;
    for (const std::string& input : inputs_) {
      const auto holds_it = [&](const v1::File& file) {
        return shell::IsWithin(file.path(), PlainPath(absl::StripPrefix(input, "./")));
      };
      if (!HasMarks(input) && absl::c_none_of(job_.files(), holds_it)) missing.Add(input, 0);
    }
    missing.Tell(
        Code::kHostDependency, field,
        "the job runs or reads files of the submit folder, which do not travel",
        absl::StrCat("send small files with --include FILE, or let the job reach the folder with ",
                     flags),
        report_);
    if (has_outputs_) {
      report_.Add(Code::kResultsLost, NativeField("transfer_output_files"),
                  "the job's outputs would go back to a folder that is lost when the job ends",
                  absl::StrCat("give it one that lasts, with ", flags));
    } else {
      report_.Add(
          Code::kNotScanned, field,
          "any file that the program leaves in its folder is lost when the job ends",
          absl::StrCat("if it writes results there, give it a folder that lasts, with ", flags));
    }
  }

  // With several queue statements, only what the wrapper carries out can differ between them.
  void ReportDifferingCommands() {
    std::set<std::string> names;
    for (const Statement& statement : statements_) {
      for (const auto& [key, command] : statement.commands) {
        const Directive* shared = natives_.Find(command.name);
        if (shared == nullptr && IsCommand(key) && !shell::IsAmong(key, kCarriedForEach) &&
            key != "log")
          names.insert(command.name);
      }
    }
    for (const std::string& name : names) {
      const v1::Impact impact =
          shell::IsAmong(name, kCarriedForAll) || shell::IsAmong(name, "hold getenv")
              ? v1::IMPACT_RESULT
              : Commands().Find(name)->impact;
      report_.Add(
          {Code::kNativeNotApplied, impact}, NativeField(kQueueEntry),
          absl::StrCat(Quoted(name), " differs between the queue statements, and is not applied"),
          "put each statement in a description of its own");
    }
  }

  std::string Cpus() const {
    return absl::StrCat(
        std::max<int64_t>(DivideUp(AmountsOf(job_.groups(0)).millicores.value_or(0), kMilli), 1));
  }

  std::vector<std::string> ThreadVariables() const {
    std::vector<std::string> names = absl::StrSplit(kThreadVariables, ' ');
    std::erase_if(names, [&](const std::string& name) { return HasNamed(container_.env(), name); });
    return names;
  }

  // The lines that all rows share stand once, and the others under the numbers of their jobs.
  std::string RowLines() const {
    std::string shared;
    std::vector<std::string> own(rows_.size());
    for (size_t i = 0; i < rows_.front().lines.size(); ++i) {
      const std::string& first = rows_.front().lines[i];
      const bool is_shared =
          absl::c_all_of(rows_, [&](const Row& row) { return row.lines[i] == first; });
      if (is_shared && !first.empty()) absl::StrAppend(&shared, first, "\n");
      for (size_t row = 0; !is_shared && row < rows_.size(); ++row) {
        if (!rows_[row].lines[i].empty()) absl::StrAppend(&own[row], " ", rows_[row].lines[i], ";");
      }
    }
    if (absl::c_all_of(own, [](const std::string& lines) { return lines.empty(); })) return shared;
    absl::StrAppend(&shared, "case $_index in\n");
    for (size_t row = 0; row < rows_.size(); ++row) {
      std::string numbers = row + 1 == rows_.size() ? "*" : absl::StrCat(rows_[row].first);
      for (int64_t i = 1; numbers != "*" && i < rows_[row].count; ++i)
        absl::StrAppend(&numbers, "|", rows_[row].first + i);
      absl::StrAppend(&shared, "  ", numbers, ")", absl::StripSuffix(own[row], ";"), " ;;\n");
    }
    return shared + "esac\n";
  }

  std::string VariableLines() const {
    emulation::Words words = {"BATCH_SYSTEM=HTCondor"};
    for (const std::string& name : ThreadVariables())
      words.push_back(absl::StrCat(name, "=", Cpus()));
    const bool is_parallel = absl::EqualsIgnoreCase(natives_.ValueOf("universe"), "parallel") ||
                             job_.groups(0).replicas() > 1;
    return absl::StrCat(
        "jobglot_tmp=$(mktemp -d 2>/dev/null || mktemp -d -p /dev/shm) && mkdir "
        "\"$jobglot_tmp/scratch\" || exit\ntrap '",
        kCleanUp, "' EXIT\n",
        "export _CONDOR_SCRATCH_DIR=\"$jobglot_tmp/scratch\" TMPDIR=\"$jobglot_tmp/scratch\"\n",
        emulation::FormatSettings(words, "export "),
        is_parallel ? "export _CONDOR_PROCNO=\"$JOBGLOT_RANK\" _CONDOR_NPROCS=\"$JOBGLOT_SIZE\"\n"
                    : "");
  }

  // Logs start from the job's own folder, and standard error is not a part of the output.
  std::string LogLinesFor(emulation::Words& options) {
    if (job_.has_logs()) {
      v1::Logs& logs = *job_.mutable_logs();
      if (logs.error().empty() && natives_.Find("error") == nullptr && target_.allocates_nodes())
        logs.set_error("/dev/null");
      for (std::string* log : {logs.mutable_output(), logs.mutable_error()}) {
        if (!start_.empty() && !log->empty() && log->front() != '/')
          log->insert(0, absl::StrReplaceAll(start_, {{"%", "%%"}}) + "/");
      }
      if (logs.error() == logs.output()) logs.clear_error();
    }
    if (target_.allocates_nodes()) return "";
    SpellOutNameInLogs(job_);
    TakeLogs(job_, "", in_image_, options, report_);
    return LogLines(options, IdLetters(), kCleanUp);
  }

  // Puts the program's real path in its place.
  std::string FindProgramLines() const {
    if (!plan_.program_travels) return "";
    if (!plan_.transfers)
      return "case $1 in /*) ;; *) _program=$_submit/$1 && shift && set -- \"$_program\" \"$@\" ;; "
             "esac\n";
    // A script may look for its inputs beside itself. Other programs are better left where they
    // are.
    const bool copies_scripts =
        !plan_.may_run_in_place && ParseBoolean(natives_.ValueOf("transfer_executable")) != false;
    return absl::StrCat(
        "_program= && case $1 in /*) ",
        copies_scripts ? R"sh([ "$(head -c 2 "$1")" != '#!' ] || _program=$1 )sh" : "",
        ";; *) _program=$_submit/$1 ;; esac\n"
        "[ -z \"$_program\" ] || { jobglot_fetch \"$_program\" && "
        "_program=$_CONDOR_SCRATCH_DIR/${1##*/} && chmod +x \"$_program\" && "
        "shift && set -- \"$_program\" \"$@\"; }\n");
  }

  // ON_SUCCESS counts only beside a success_exit_code.
  std::string UnlessSuccessLine() const {
    const std::optional<int32_t> success = ParseCount(natives_.ValueOf("success_exit_code"));
    if (!success ||
        !absl::EqualsIgnoreCase(natives_.ValueOf("when_to_transfer_output"), "on_success"))
      return "";
    return absl::StrCat("[ \"$_status\" = ", *success, " ] || exit \"$_status\"\n");
  }

  std::string RunLines() const {
    const std::optional<int32_t> restart = ParseCount(natives_.ValueOf("checkpoint_exit_code"));
    // Each start reads its input from the beginning.
    const char* again = has_standard_input_ ? "[ ! -f /dev/stdin ] || exec </dev/stdin" : ":";
    const std::string run = restart ? absl::StrCat(R"(while jobglot_run "$@"; [ "$_status" = )",
                                                   *restart, " ]; do ", again, "; done\n")
                                    : "jobglot_run \"$@\"\n";
    const std::string find_program = FindProgramLines();
    if (!plan_.transfers)
      return absl::StrCat(find_program, "export _CONDOR_JOB_IWD=\"$PWD\"\n", run,
                          "exit \"$_status\"\n");
    return absl::StrCat(find_program,
                        "jobglot_inputs && _start=$PWD && cd \"$_CONDOR_SCRATCH_DIR\" && export "
                        "_CONDOR_JOB_IWD=\"$PWD\" || exit\n",
                        "jobglot_note_inputs\n", run, UnlessSuccessLine(),
                        "cd \"$_start\" && jobglot_outputs\nexit \"$_status\"\n");
  }

  void SetWrapper() {
    emulation::ReportVariablesThatShellDrops(container_, report_);
    if (!container_.wrapper().empty() || !container_.script().empty())
      emulation::FoldIntoCommand(container_);
    // The wrapper puts each job's own executable in the place of this word.
    if (container_.command().empty()) container_.add_command("executable");
    emulation::Words options;
    const std::string logs = LogLinesFor(options);
    const std::string rows = RowLines();
    const bool has_streams = absl::StrContains(rows, "jobglot_streams()");
    container_.set_wrapper(shell::MarkBlock(
        kManager,
        absl::StrCat(
            "# What HTCondor does for a job.\n", IdLinesFor(job_),
            "_submit=$PWD _start=", shell::Quote(start_.empty() ? "." : start_), "\n",
            VariableLines(), logs, helpers::kRunSh, plan_.transfers ? helpers::kTransferSh : "",
            absl::StrContains(rows, " jobglot_return_folders;") ? helpers::kReturnFoldersSh : "",
            has_streams ? "jobglot_streams() { :; }\n" : "", rows, "cd -- \"$_start\" || exit\n",
            has_streams ? "jobglot_streams\n" : "", RunLines())));
    if (absl::StrContains(rows, "-}") || natives_.Find("getenv") != nullptr)
      AddSpelling(job_, kExportsEnvironment);
    if (HasSpelling(job_, kExportsEnvironment) && (in_image_ || !target_.allocates_nodes())) {
      report_.Add(Code::kHostDependency, ContainerId().Field("env"),
                  "the job uses variables of whoever submits it, which do not travel",
                  "state them in `environment`");
    }
    report_.Add(
        Code::kEnvironmentEmulated, ContainerId().Field("command"),
        "a wrapper gives each job its own arguments, scratch folder and files, as HTCondor would");
  }

  v1::Job& job_;
  v1::Container& container_;
  const BackendTraits& target_;
  const Context& context_;
  Report& report_;
  const Directives natives_;
  const bool in_image_;
  std::vector<Statement> statements_;
  JobPlan plan_;
  // The job's own folder, if it is not the submit folder.
  std::string start_;
  bool folder_lasts_ = false;
  std::vector<Row> rows_;
  int64_t jobs_ = 0;
  // A function needs each job's own number, so each job gets a row.
  bool one_by_one_ = false;
  std::set<std::string> inputs_;
  bool has_outputs_ = false;
  bool has_standard_input_ = false;
  std::optional<std::pair<std::string, std::string>> problem_;
};

}  // namespace

void PackJobs(v1::Job& job, const BackendTraits& target, const Context& context, Report& report) {
  JobsPacker(job, target, context, report).Pack();
}

}  // namespace jobglot::batch::htcondor
