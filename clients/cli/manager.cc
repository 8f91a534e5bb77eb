#include "clients/cli/manager.h"

#include <array>
#include <cstdlib>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/chars.h"
#include "translators/core/status_macros.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"

namespace jobglot::cli {
namespace {

// Each is a command line, to which the job's ID is added where it has "ID".
struct BatchCommands {
  absl::string_view format;
  // It prints the ID first.
  absl::string_view submit;
  absl::string_view cancel;
  absl::string_view status;
  // For a job that the status does not show, or not whole.
  absl::string_view history;
  // What it has last printed still counts once it knows the job no more.
  absl::string_view details;
  // The history holds all that the status does, and the two cannot be joined.
  bool history_is_whole = false;
};

constexpr auto kBatchCommands = std::to_array<BatchCommands>({
    {"slurm", "sbatch --parsable", "scancel ID", "scontrol --details show job ID",
     "sacct --parsable2 --allocations --format=JobID,State,ExitCode,DerivedExitCode,Start,End "
     "--jobs ID",
     "",
     /*history_is_whole=*/true},
    {"gridengine", "qsub -terse", "qdel ID", "qstat -xml", "qacct -j ID", "qstat -j ID"},
    {"htcondor", "condor_submit -terse -", "condor_rm ID", "condor_q -json ID",
     "condor_history -json ID"},
});

// The starts of directives, as Jobglot writes them, with which the submit command would not print
// the ID at once, and of those with which it would submit nothing. No option can undo them.
constexpr auto kDelayingDirectives =
    std::to_array<absl::string_view>({"#SBATCH --wait\n", "#SBATCH --quiet\n", "#$ -sync "});
constexpr auto kTestingDirectives =
    std::to_array<absl::string_view>({"#SBATCH --test-only\n", "#$ -verify", "#$ -w v", "#$ -w p"});

absl::StatusOr<std::string> ReadyToSubmit(absl::string_view script) {
  std::string header;
  while (absl::StartsWith(script, "#") && absl::StrContains(script, '\n')) {
    const absl::string_view line = script.substr(0, script.find('\n') + 1);
    script.remove_prefix(line.size());
    const auto starts_line = [&](absl::string_view start) { return absl::StartsWith(line, start); };
    if (absl::c_any_of(kTestingDirectives, starts_line)) {
      return Refusal(absl::StrCat("with `", absl::StripAsciiWhitespace(line),
                                  "`, the manager submits no job to run"),
                     "remove the option");
    }
    if (absl::c_none_of(kDelayingDirectives, starts_line)) absl::StrAppend(&header, line);
  }
  return absl::StrCat(header, script);
}

class BatchManager final : public Manager {
 public:
  explicit BatchManager(const BatchCommands& commands) : commands_(commands) {}

  absl::StatusOr<Words> Submit(const Documents& documents) override {
    JOBGLOT_ASSIGN_OR_RETURN(const std::string script, ReadyToSubmit(documents[0].content()));
    unsetenv("SBATCH_WAIT");  // NOLINT(concurrency-mt-unsafe): no other thread reads it by now.
    JOBGLOT_ASSIGN_OR_RETURN(const std::string said, Run(commands_.submit, script));
    // A site's filter may print lines of its own first.
    absl::string_view last = absl::StripAsciiWhitespace(said);
    last.remove_prefix(last.rfind('\n') + 1);
    id_ = std::string(last.substr(0, last.find_first_not_of("0123456789")));
    // What it has printed instead may hold the job's variables.
    if (id_.empty()) {
      return Refusal(
          absl::StrCat("the job may be submitted, but `", commands_.submit, "` has printed no ID"),
          "look for the job in the queue, and try that command on the output of `jobglot convert`");
    }
    // These steer only the commands that follow, and so do not reach the job.
    // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment by now.
    setenv("SLURM_BITSTR_LEN", "0", 1);
    unsetenv("SLURM_TIME_FORMAT");
    if (absl::StrContains(last, ';'))
      setenv("SLURM_CLUSTERS", std::string(last.substr(last.find(';') + 1)).c_str(), 1);
    // NOLINTEND(concurrency-mt-unsafe)
    return Words{id_};
  }

  absl::StatusOr<std::string> Describe(absl::Span<const v1::JobStatus> /*known*/,
                                       bool in_full) override {
    if (!commands_.details.empty()) details_ = Run(commands_.details).value_or(details_);
    const absl::StatusOr<std::string> current = Run(commands_.status);
    absl::StatusOr<std::string> past =
        in_full ? Run(commands_.history) : absl::NotFoundError("not asked");
    if (!current.ok() && !past.ok()) return current.status();
    if (commands_.history_is_whole && past.ok()) return past;
    return absl::StrCat(current.value_or(""), past.value_or(""), details_);
  }

  absl::Status Cancel() override { return Run(commands_.cancel).status(); }

 private:
  absl::StatusOr<std::string> Run(absl::string_view line, absl::string_view input = "") const {
    Words words = absl::StrSplit(line, ' ');
    absl::c_replace(words, std::string("ID"), id_);
    return OutputOf(words, input);
  }

  const BatchCommands& commands_;
  std::string id_;
  std::string details_;
};

// The options of `ray job submit`, by the keys of a request. The runtime's environment comes on
// standard input.
constexpr auto kRayOptions = std::to_array<std::pair<absl::string_view, absl::string_view>>({
    {"submission_id", "--submission-id="},
    {"job_id", "--submission-id="},
    {"metadata", "--metadata-json="},
    {"entrypoint_num_cpus", "--entrypoint-num-cpus="},
    {"entrypoint_num_gpus", "--entrypoint-num-gpus="},
    {"entrypoint_memory", "--entrypoint-memory="},
    {"entrypoint_resources", "--entrypoint-resources="},
    {"entrypoint_label_selector", "--entrypoint-label-selector="},
});

class RayManager final : public Manager {
 public:
  absl::StatusOr<Words> Submit(const Documents& documents) override {
    const document::Node request = document::ParseWritten(documents[0].content());
    Words command = {"ray", "job", "submit", "--no-wait"};
    std::string environment;
    for (const document::Node& entry : request.children()) {
      const auto* option =
          absl::c_find_if(kRayOptions, [&](const auto& each) { return each.first == entry.key(); });
      if (option != kRayOptions.end()) {
        command.push_back(absl::StrCat(
            option->second, entry.is_scalar() ? entry.text() : document::ToCompactJson(entry)));
        if (option->second == kRayOptions[0].second) id_ = entry.text();
      } else if (entry.key() == "runtime_env") {
        command.emplace_back("--runtime-env=/dev/stdin");
        environment = document::ToYaml(entry);
      } else if (entry.key() != "entrypoint") {
        return Refusal(absl::StrCat("`ray job submit` has no option for ", entry.key()),
                       "send the output of `jobglot convert` to Ray's Jobs API");
      }
    }
    command.emplace_back("--");
    AddEntrypoint(request.TextAt("entrypoint"), command);
    JOBGLOT_RETURN_IF_ERROR(OutputOf(command, environment).status());
    return Words{id_};
  }

  absl::StatusOr<std::string> Describe(absl::Span<const v1::JobStatus> /*known*/,
                                       bool /*in_full*/) override {
    return OutputOf(
        {"ray", "list", "jobs", "--detail", "--format=json", "--filter=submission_id=" + id_});
  }

  absl::Status Cancel() override {
    return OutputOf({"ray", "job", "stop", "--no-wait", id_}).status();
  }

  std::map<std::string, Words> LogCommands(const v1::JobStatus& /*status*/) const override {
    // Ray's client also prints the entrypoint and, after a failure, the whole log again. Its own
    // lines may follow the job's last one without a break.
    constexpr const char* kJobsOwnLines =
        R"sh(tab=$(printf '\t')
      ray job logs --follow "$0" | while IFS= read -r line || [ -n "$line" ]; do
        own=${line%%"Running entrypoint for job $0: "*}
        own=${own%????-??-?? ??:??:??,???"$tab"*" cli.py:"*}
        if [ -n "$own" ] || [ -z "$line" ]; then printf '%s\n' "$own"; fi
        case $line in *"$tab"*" cli.py:"*"Job '$0' "*) exit ;; esac
      done)sh";
    return {{id_, {"sh", "-c", kJobsOwnLines, id_}}};
  }

 private:
  // Ray's command line joins its words by the rules of Windows, which keep only plain words as they
  // are.
  static void AddEntrypoint(absl::string_view text, Words& command) {
    const Words words = absl::StrSplit(text, ' ');
    if (!absl::c_linear_search(words, "") &&
        text.find_first_of("\"\t\n") == absl::string_view::npos) {
      command.insert(command.end(), words.begin(), words.end());
    } else {
      command.insert(command.end(),
                     {"eval", absl::StrCat("$(echo ", absl::Base64Escape(text), " | base64 -d)")});
    }
  }

  std::string id_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Manager>> ManagerFor(absl::string_view format,
                                                    const Reporter& reporter) {
  if (format == "kubernetes" || format == "kuberay") return NewKubectl(reporter);
  if (format == "ray") return std::make_unique<RayManager>();
  for (const BatchCommands& commands : kBatchCommands) {
    if (commands.format == format) return std::make_unique<BatchManager>(commands);
  }
  return Refusal(
      absl::StrCat("jobs can be run on kubernetes, kuberay, ray, slurm, gridengine and "
                   "htcondor, and not on ",
                   format),
      "check the name; for another manager, use `jobglot convert` and submit the result yourself");
}

}  // namespace jobglot::cli
