#include "translators/batch/stand_in/log_files.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "runtime/contract.h"
#include "translators/batch/stand_in/embedded.h"
#include "translators/core/codes.h"
#include "translators/core/report.h"
#include "translators/emulation/settings.h"
#include "translators/emulation/survey/storage.h"
#include "translators/shell/quoting.h"

namespace jobglot::batch {
namespace {

using emulation::FindSetting;
using emulation::Words;

constexpr absl::string_view kIgnoredOutput = "--ignored=--output=";
constexpr absl::string_view kIgnoredError = "--ignored=--error=";
constexpr absl::string_view kIgnoredTruncate = "--ignored=--open-mode=truncate";

// Consumes a sign of a file name's pattern, such as "%3a", and gives its value as shell.
std::optional<std::string> ConsumePatternSign(absl::string_view& pattern,
                                              absl::Span<const PatternLetter> letters) {
  constexpr int kWidest = 10;
  const size_t end = pattern.find_first_not_of("0123456789", 1);
  if (pattern.front() != '%' || end == absl::string_view::npos) return std::nullopt;
  const auto* known = absl::c_find_if(
      letters, [&](const PatternLetter& each) { return each.letter == pattern[end]; });
  if (known == letters.end()) return std::nullopt;
  int width = 0;
  const bool padded = known->is_number && absl::SimpleAtoi(pattern.substr(1, end - 1), &width);
  pattern.remove_prefix(end + 1);
  if (!padded) return std::string(known->value);
  return absl::StrCat("$(printf %0", std::min(width, kWidest), "d \"", known->value, "\")");
}

// A shell word for the file that the pattern names. A backslash anywhere turns all signs off.
std::string FileWordOf(absl::string_view pattern, absl::Span<const PatternLetter> letters) {
  const bool literal = absl::StrContains(pattern, '\\');
  std::string word = "\"";
  while (!pattern.empty()) {
    if (const auto value = literal ? std::nullopt : ConsumePatternSign(pattern, letters)) {
      word += *value;
      continue;
    }
    if (pattern.front() != '\\') word += shell::EscapeInDoubleQuotes(pattern.substr(0, 1));
    pattern.remove_prefix(1);
  }
  return word + '"';
}

}  // namespace

void TakeLogs(v1::Job& job, absl::string_view usual_output, bool in_image, Words& options,
              Report& report) {
  const v1::Logs logs = job.logs();
  job.clear_logs();
  const std::string output = logs.output().empty() ? std::string(usual_output) : logs.output();
  const bool output_lasts = !output.empty() && emulation::OutlivesJob(job, in_image, output);
  const bool error_lasts =
      !logs.error().empty() && emulation::OutlivesJob(job, in_image, logs.error());
  const bool output_ignored = !output_lasts && !logs.output().empty();
  const bool error_ignored = !error_lasts && !logs.error().empty();
  if (output_lasts) options.push_back(contract::kOutputOption + output);
  if (error_lasts) options.push_back(contract::kErrorOption + logs.error());
  if (output_lasts && error_ignored) {
    options.push_back(absl::StrCat(contract::kErrorOption, "/dev/null"));
  }
  if (output_ignored) options.push_back(absl::StrCat(kIgnoredOutput, output));
  if (error_ignored) options.push_back(absl::StrCat(kIgnoredError, logs.error()));
  if (logs.has_append()) {
    options.emplace_back(logs.append() ? contract::kAppendOption : kIgnoredTruncate);
  }
  const bool output_is_missed = output_ignored && output != "/dev/null";
  if (!output_is_missed && (!error_ignored || logs.error() == "/dev/null")) return;
  report.Add(Code::kConverted, output_is_missed ? "logs.output" : "logs.error",
             "this file would not outlive the job, so the output goes only to the job's own log",
             "to get the file too, put its folder on a claim with --submit-dir and --volume");
}

void RestoreLogs(const Words& options, absl::string_view usual_output, v1::Job& job) {
  auto output = FindSetting(options, kIgnoredOutput);
  if (!output) output = FindSetting(options, contract::kOutputOption);
  auto error = FindSetting(options, kIgnoredError);
  if (!error) error = FindSetting(options, contract::kErrorOption);
  if (output && output != usual_output) job.mutable_logs()->set_output(std::string(*output));
  if (error) job.mutable_logs()->set_error(std::string(*error));
  if (FindSetting(options, contract::kAppendOption)) job.mutable_logs()->set_append(true);
  if (FindSetting(options, kIgnoredTruncate)) job.mutable_logs()->set_append(false);
}

std::string LogLines(const Words& settings, absl::Span<const PatternLetter> letters,
                     absl::string_view clean_up) {
  const auto output = FindSetting(settings, contract::kOutputOption);
  const auto error = FindSetting(settings, contract::kErrorOption);
  if (!output && !error) return "";
  const bool appends = FindSetting(settings, contract::kAppendOption).has_value();
  bool is_any_shared = false;
  const auto copy_to = [&](absl::string_view pattern) {
    const bool is_shared =
        appends && !absl::StrContains(pattern, "%j") && !absl::StrContains(pattern, "%a");
    is_any_shared |= is_shared;
    // Of tee's options, -i leaves it to empty the file, as it does by default.
    return absl::StrCat("copy_to ", FileWordOf(pattern, letters), appends ? " -a" : " -i",
                        is_shared ? " tee_whole" : "");
  };
  const bool apart = error && error != output;
  std::string calls;
  if (apart) absl::StrAppend(&calls, copy_to(*error), " >&2 && exec 2>\"$_pipe\"\n");
  if (output)
    absl::StrAppend(&calls, copy_to(*output), " && exec >\"$_pipe\"", apart ? "\n" : " 2>&1\n");
  std::string lines = absl::StrCat(stand_in::embedded::kCopyToSh,
                                   is_any_shared ? stand_in::embedded::kTeeWholeSh : "", calls);
  absl::StrAppend(&lines, "trap 'await_copies", clean_up.empty() ? "" : "; ", clean_up, "' EXIT\n");
  return lines;
}

}  // namespace jobglot::batch
