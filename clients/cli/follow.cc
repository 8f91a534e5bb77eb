#include "clients/cli/follow.h"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "translators/core/codes.h"
#include "translators/core/report.h"
#include "translators/core/status_macros.h"
#include "translators/status/statuses.h"

namespace jobglot::cli {
namespace {

constexpr auto kInterruptedCode = static_cast<ExitCode>(130);
// How long a manager may have nothing to say of the job, and how long logs may lag behind its end.
constexpr absl::Duration kPatience = absl::Seconds(60);
constexpr absl::Duration kLastWords = absl::Seconds(20);
constexpr absl::Duration kTick = absl::Milliseconds(100);
// The logs that are followed at once.
constexpr int kMostFollowers = 32;
constexpr absl::string_view kStillThereHint =
    "ask the manager about it; Jobglot has not cancelled it";

// Zero until there is one.
std::atomic<std::time_t>& TimeOfInterrupt() {
  static constinit std::atomic<std::time_t> seconds = 0;
  return seconds;
}

// A later one ends Jobglot, in case the manager does not answer. Two at once count as one, since
// `timeout` sends its signal to the process and to its group.
void OnInterrupt(int /*number*/) {
  const std::time_t now = std::time(nullptr);
  std::time_t first = 0;
  if (!TimeOfInterrupt().compare_exchange_strong(first, now) && now - first > 1)
    std::_Exit(static_cast<int>(kInterruptedCode));
}

// "time limit" for REASON_TIME_LIMIT.
std::string InWords(absl::string_view name) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(name.substr(name.find('_') + 1)), {{"_", " "}});
}

std::string WhyUnknown(const std::string& id, const v1::TranslateStatusResponse& response) {
  for (const v1::Diagnostic& each : response.diagnostics()) {
    if (each.code() == InfoOf(Code::kStateUnknown).name &&
        absl::StrContains(each.message(), Quoted(id)))
      return each.message();
  }
  return absl::StrCat("the manager gives no known state for ", id);
}

// The manager may not know how.
bool HasEnded(const v1::JobStatus& job) {
  return status::IsFinal(job.phase()) || job.has_end_time();
}

class Logs {
 public:
  explicit Logs(FileTime submitted) : submitted_(submitted) {}

  void Add(const Manager& manager, const v1::JobStatus& status) {
    const std::map<std::string, Words> commands = manager.LogCommands(status);
    for (const auto& [name, command] : commands) {
      if (!followers_.contains(name)) followers_[name].command = command;
    }
    for (int i = 0; commands.empty() && i < status.logs_size(); ++i)
      AddFile(status.logs(i), status.id());
  }

  // Prints what is new. Returns whether there may be more before the job's logs are whole.
  bool Show() {
    for (auto& [path, shown] : shown_bytes_) {
      std::ifstream file(path, std::ios::binary | std::ios::ate);
      if (!file || file.tellg() == shown || !IsOfThisJob(path)) continue;
      // A job that starts again may empty its log.
      file.seekg(file.tellg() < shown ? 0 : shown);
      if (file.peek() != EOF) std::cout << file.rdbuf() << std::flush;
      file.clear();
      shown = file.tellg();
    }
    int active = 0;
    for (auto& [name, log] : followers_)
      active += static_cast<int>(log.follower && !log.follower->HasEnded());
    for (auto& [name, log] : followers_) {
      if (!log.follower && ++active <= kMostFollowers) log.follower.emplace(log.command);
    }
    return active > 0;
  }

  bool FoundAny() const {
    return !followers_.empty() ||
           absl::c_any_of(shown_bytes_, [&](const auto& each) { return IsOfThisJob(each.first); });
  }

 private:
  struct Printed {
    Words command;
    std::optional<Follower> follower;
  };

  // Grid Engine takes a folder for a log too, and calls the files in it NAME.oID or NAME.eID.TASK.
  void AddFile(const std::string& path, const std::string& id) {
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(path, no_folder)) {
      const std::string name = entry.path().filename().string() + ".";
      if (absl::StrContains(name, ".o" + id + ".") || absl::StrContains(name, ".e" + id + "."))
        shown_bytes_.try_emplace(entry.path());
    }
    // A log that is also this program's output shows itself.
    if (std::error_code missing;
        no_folder && !std::filesystem::equivalent(path, "/dev/stdout", missing))
      shown_bytes_.try_emplace(path);
  }

  // An earlier job's log may stay where it is until this one has ended.
  bool IsOfThisJob(const std::string& path) const {
    std::error_code missing;
    return std::filesystem::last_write_time(path, missing) >= submitted_;
  }

  FileTime submitted_;
  std::map<std::string, std::streamoff> shown_bytes_;
  std::map<std::string, Printed> followers_;
};

class Watch {
 public:
  Watch(Manager& manager, absl::string_view format, const Words& ids, FileTime submitted,
        const Translator& translator, const Reporter& reporter)
      : manager_(manager),
        format_(format),
        ids_(ids),
        translator_(translator),
        reporter_(reporter),
        logs_(submitted) {}

  absl::StatusOr<ExitCode> UntilEnd() {
    const absl::Time start = absl::Now();
    absl::Time next_look = start;
    absl::Time last_answer = start;
    for (; !WasInterrupted(); absl::SleepFor(kTick)) {
      logs_.Show();
      if (!std::cout) {
        return Refusal(absl::StrCat("standard output is closed, so ", absl::StrJoin(ids_, " "),
                                    " is no longer followed"),
                       kStillThereHint);
      }
      if (absl::Now() < next_look) continue;
      const bool is_first = known_.empty();
      absl::Status looked = Look(/*in_full=*/false);
      // The first answer says how to find the pods, so a second one follows at once.
      if (!looked.ok() || is_first) looked = Look(/*in_full=*/!looked.ok());
      if (looked.ok() && ShowProgress()) return Conclude();
      if (absl::IsCancelled(looked)) {
        reporter_.Say(v1::SEVERITY_ERROR,
                      absl::StrCat(absl::StrJoin(ids_, " "), ": cancelled: ", looked.message()));
        return ExitCode::kRefused;
      }
      if (looked.ok()) last_answer = absl::Now();
      if (absl::Now() - last_answer > kPatience)
        return Refusal(absl::StrCat("the job's outcome is not known: ", looked.message()),
                       kStillThereHint);
      // A long job is asked about less often, to spare the manager.
      next_look = absl::Now() + std::clamp((absl::Now() - start) / 10, absl::Milliseconds(500),
                                           absl::Seconds(10));
    }
    JOBGLOT_RETURN_IF_ERROR(manager_.Cancel());
    reporter_.Say(v1::SEVERITY_INFO, absl::StrCat(absl::StrJoin(ids_, " "), ": cancelled"));
    return kInterruptedCode;
  }

 private:
  // Fails unless the manager gives a phase for each of the jobs or, asked in full, its end.
  absl::Status Look(bool in_full) {
    v1::TranslateStatusRequest request;
    request.mutable_source()->set_format(format_);
    JOBGLOT_ASSIGN_OR_RETURN(*request.mutable_source()->mutable_raw_content(),
                             manager_.Describe(known_, in_full));
    request.mutable_earlier()->Assign(known_.begin(), known_.end());
    v1::TranslateStatusResponse response;
    JOBGLOT_RETURN_IF_ERROR(translator_.translate_status(request, response));
    std::vector<v1::JobStatus> own;
    for (v1::JobStatus& status : *response.mutable_statuses()) {
      if (absl::c_linear_search(ids_, status.id())) own.push_back(std::move(status));
    }
    if (own.size() < ids_.size()) return absl::NotFoundError("the manager does not list it");
    known_ = std::move(own);
    for (const v1::JobStatus& status : known_) {
      if (status.phase() == v1::PHASE_UNSPECIFIED && !(in_full && HasEnded(status)))
        return absl::UnknownError(WhyUnknown(status.id(), response));
    }
    return absl::OkStatus();
  }

  // Returns whether all jobs have ended.
  bool ShowProgress() {
    for (const v1::JobStatus& status : known_) {
      logs_.Add(manager_, status);
      if (!HasEnded(status)) Tell(status);
    }
    return absl::c_all_of(known_, HasEnded);
  }

  void Tell(const v1::JobStatus& status) {
    const std::string text = ProgressText(status);
    const bool went_wrong = HasEnded(status) && status.phase() != v1::PHASE_SUCCEEDED;
    if (std::exchange(told_[status.id()], text) != text)
      reporter_.Say(went_wrong ? v1::SEVERITY_ERROR : v1::SEVERITY_INFO,
                    absl::StrCat(status.id(), ": ", text));
  }

  ExitCode Conclude() {
    for (const absl::Time end = absl::Now() + kLastWords;
         logs_.Show() && absl::Now() < end && !WasInterrupted();)
      absl::SleepFor(kTick);
    if (!logs_.FoundAny() && known_.front().has_exit_code())
      reporter_.Say(v1::SEVERITY_INFO, "no log of the job can be read here");
    std::optional<int32_t> failure;
    for (const v1::JobStatus& status : known_) {
      Tell(status);
      if (status.phase() != v1::PHASE_SUCCEEDED && !failure) failure = status.exit_code();
    }
    return failure ? static_cast<ExitCode>(std::clamp(*failure, 1, 255)) : ExitCode::kSuccess;
  }

  Manager& manager_;
  const std::string format_;
  const Words& ids_;
  const Translator& translator_;
  const Reporter& reporter_;
  std::vector<v1::JobStatus> known_;
  std::map<std::string, std::string> told_;
  Logs logs_;
};

}  // namespace

void CatchInterrupts() {
  // A closed output must not end Jobglot without a word. Children do not inherit a handler.
  struct sigaction nothing = {};
  nothing.sa_handler = [](int /*number*/) {};
  sigaction(SIGPIPE, &nothing, nullptr);
  for (const int number : {SIGINT, SIGTERM}) {
    struct sigaction action = {};
    action.sa_handler = OnInterrupt;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

bool WasInterrupted() { return TimeOfInterrupt() != 0; }

std::string ProgressText(const v1::JobStatus& status) {
  std::string text =
      status.phase() == v1::PHASE_UNSPECIFIED ? "unknown" : InWords(v1::Phase_Name(status.phase()));
  if (status.reason() != v1::REASON_UNSPECIFIED)
    absl::StrAppend(&text, " (", InWords(v1::Reason_Name(status.reason())), ")");
  if (status.exit_code() != 0) absl::StrAppend(&text, ", exit code ", status.exit_code());
  if (!status.elements().empty()) {
    const auto has_ended = [](const v1::ElementStatus& each) {
      return status::IsFinal(each.phase());
    };
    absl::StrAppend(&text, ", elements ended: ", absl::c_count_if(status.elements(), has_ended));
  }
  const bool is_amiss =
      status.reason() > v1::REASON_PROGRAM_FAILED || status.phase() == v1::PHASE_SUSPENDED ||
      status.phase() == v1::PHASE_UNSPECIFIED ||
      (status.phase() == v1::PHASE_FAILED && status.reason() == v1::REASON_UNSPECIFIED);
  if (is_amiss && !status.message().empty()) absl::StrAppend(&text, ": ", status.message());
  return text;
}

absl::StatusOr<ExitCode> Follow(Manager& manager, absl::string_view format, const Words& ids,
                                FileTime submitted, const Translator& translator,
                                const Reporter& reporter) {
  return Watch(manager, format, ids, submitted, translator, reporter).UntilEnd();
}

}  // namespace jobglot::cli
