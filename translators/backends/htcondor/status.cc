#include "translators/backends/htcondor/status.h"

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/document/parse.h"
#include "translators/status/statuses.h"

namespace jobglot::batch::htcondor {
namespace {

using document::Node;
using status::NumberAt;

// In the order of JobStatus, from 1.
constexpr auto kAdStates = std::to_array<status::State>({
    {"Idle", v1::PHASE_PENDING},
    {"Running", v1::PHASE_RUNNING},
    {"Removed", v1::PHASE_CANCELLED},
    {"Completed", v1::PHASE_SUCCEEDED},
    {"Held", v1::PHASE_SUSPENDED},
    {"Transferring Output", v1::PHASE_RUNNING},
    {"Suspended", v1::PHASE_SUSPENDED},
});

struct Hold {
  int code = 0;
  v1::Reason reason = v1::REASON_UNSPECIFIED;
  std::optional<int> subcode;
};

// By HoldReasonCode. With 21, a node's policy has held the job, and the subcodes are those of the
// stock policies Hold_If_Memory_Exceeded and Hold_If_Runtime_Exceeds.
constexpr auto kHolds = std::to_array<Hold>({
    {6, v1::REASON_CANNOT_START},
    {7, v1::REASON_CANNOT_START},
    {8, v1::REASON_CANNOT_START},
    {13, v1::REASON_CANNOT_START},
    {14, v1::REASON_CANNOT_START},
    {21, v1::REASON_OUT_OF_MEMORY, 102},
    {21, v1::REASON_TIME_LIMIT, 103},
    {34, v1::REASON_OUT_OF_MEMORY},
    {35, v1::REASON_CANNOT_START},
    {46, v1::REASON_TIME_LIMIT},
    {47, v1::REASON_TIME_LIMIT},
});

v1::Reason HoldReasonOf(const Node& ad) {
  const std::string key = ad.Find("HoldReasonCode") != nullptr ? "HoldReason" : "LastHoldReason";
  const std::optional<int64_t> code = NumberAt(ad, key + "Code");
  const std::optional<int64_t> subcode = NumberAt(ad, key + "SubCode");
  const auto* known = absl::c_find_if(kHolds, [&](const Hold& each) {
    return each.code == code && (!each.subcode || each.subcode == subcode);
  });
  return known == kHolds.end() ? v1::REASON_UNSPECIFIED : known->reason;
}

void ReadOutcome(const Node& ad, v1::JobStatus& job) {
  if (job.state() == "Completed") {
    const bool by_signal = ad.TextAt("ExitBySignal") == "true";
    const std::optional<int64_t> number = NumberAt(ad, by_signal ? "ExitSignal" : "ExitCode");
    const auto byte = static_cast<int32_t>(number.value_or(0) & 0xff);
    if (number) job.set_exit_code(by_signal ? status::ExitCodeOf(0, byte) : byte);
    if (!by_signal && number == NumberAt(ad, "JobSuccessExitCode").value_or(0)) return;
    job.set_phase(number ? v1::PHASE_FAILED : v1::PHASE_UNSPECIFIED);
    if (number) job.set_reason(v1::REASON_PROGRAM_FAILED);
  } else if (job.state() == "Held") {
    job.set_reason(HoldReasonOf(ad));
    job.set_message(std::string(ad.TextAt("HoldReason")));
  } else if (job.state() == "Removed") {
    job.set_message(std::string(ad.TextAt("RemoveReason")));
    // An expression of the job or of the pool has removed it, and no person.
    if (!absl::StrContains(job.message(), " evaluated to TRUE")) return;
    job.set_phase(v1::PHASE_FAILED);
    job.set_reason(absl::StrContains(job.message(), "AllowedExecuteDuration")
                       ? v1::REASON_TIME_LIMIT
                       : HoldReasonOf(ad));
  }
}

void AddAd(const Node& ad, status::Collector& out) {
  v1::JobStatus job;
  job.set_id(std::string(ad.TextAt("ClusterId")));
  job.set_name(std::string(ad.TextAt("JobBatchName")));
  const int64_t process = NumberAt(ad, "ProcId").value_or(-1);
  if (job.id().empty() || process > std::numeric_limits<int32_t>::max()) {
    return out.report().AddAt(Code::kMissingField, {"ClusterId", ad.line()},
                              "this is not the ad of a job",
                              "give all attributes, with -json or -long");
  }
  const int64_t number = NumberAt(ad, "JobStatus").value_or(0);
  out.SetState(kAdStates,
               number >= 1 && number <= std::ssize(kAdStates) ? kAdStates.at(number - 1).name
                                                              : ad.TextAt("JobStatus"),
               ad.line(), job);
  ReadOutcome(ad, job);
  if (job.state() == "Completed" && job.phase() == v1::PHASE_UNSPECIFIED) {
    out.report().AddAt(Code::kStateUnknown, {"ExitCode", ad.line()},
                       "the ad does not say how the job has ended", "give all attributes");
  }
  const int64_t end = NumberAt(ad, "CompletionDate").value_or(0);
  status::SetTimes(
      {NumberAt(ad, "QDate").value_or(0), NumberAt(ad, "JobCurrentStartDate").value_or(0),
       end > 0 ? end : NumberAt(ad, "EnteredCurrentStatus").value_or(0)},
      job);
  for (const absl::string_view log : {ad.TextAt("Out"), ad.TextAt("Err")}) {
    if (job.has_start_time() && !log.empty())
      job.add_logs(log.front() == '/' ? std::string(log)
                                      : absl::StrCat(ad.TextAt("Iwd"), "/", log));
  }
  std::optional<v1::Array> element;
  if (process >= 0 && NumberAt(ad, "TotalSubmitProcs") != 1)
    element.emplace().add_indices()->set_first(static_cast<int32_t>(process));
  out.Add(std::move(job), element);
}

// The lines "Name = value" of -long, with a blank line after each ad.
std::vector<Node> AdsInLines(absl::string_view text, Report& report) {
  std::vector<Node> ads;
  bool is_open = false;
  int number = 0;
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(line, absl::MaxSplits(" = ", 1));
    if (parts.second.empty()) is_open = false;
    if (parts.second.empty() || !report.Spend(sizeof(Node))) continue;
    if (!std::exchange(is_open, true)) ads.emplace_back().set_line(number);
    ads.back().Add(parts.first, absl::StrReplaceAll(
                                    absl::StripSuffix(absl::StripPrefix(parts.second, "\""), "\""),
                                    {{"\\\"", "\""}}));
  }
  return ads;
}

bool RecognizeJobStatuses(const Sample& sample) {
  const auto is_ad = [](const Sample::Object& each) {
    return absl::c_linear_search(each.keys, "ClusterId");
  };
  return absl::c_any_of(sample.objects, is_ad) ||
         (sample.objects.empty() &&
          absl::StrContains(absl::StrCat("\n", sample.text), "\nClusterId = "));
}

std::vector<v1::JobStatus> ReadJobStatuses(absl::string_view text, const Context& context,
                                           Report& report) {
  std::vector<Node> ads;
  if (absl::StrContains("[{", absl::StripLeadingAsciiWhitespace(text).front())) {
    for (Node& each : document::ParseOnce(text, context, report, document::Dialect::kPlain)
                          .value_or(std::vector<Node>())) {
      if (each.is_list()) absl::c_move(each.children(), std::back_inserter(ads));
      if (each.is_map()) ads.push_back(std::move(each));
    }
  } else if (ads = AdsInLines(text, report); ads.empty()) {
    report.AddAt(Code::kSyntaxError, {"", 1}, "this is not a list of job ads",
                 "give condor_q and condor_history the option -json");
  }
  status::Collector out(report);
  absl::flat_hash_map<std::string, int64_t> sizes;
  // These get their elements a few at a time, so more may follow those that were removed.
  absl::flat_hash_set<std::string> throttled;
  for (const Node& ad : ads) {
    AddAd(ad, out);
    if (ad.Find("JobMaterializeDigestFile") != nullptr) throttled.emplace(ad.TextAt("ClusterId"));
    sizes[ad.TextAt("ClusterId")] = NumberAt(ad, "TotalSubmitProcs").value_or(0);
  }
  std::vector<v1::JobStatus> jobs = std::move(out).Finish();
  for (v1::JobStatus& job : jobs) {
    const bool is_gone = job.phase() == v1::PHASE_CANCELLED && !throttled.contains(job.id());
    if (!status::IsFinal(job.phase()) || is_gone || job.elements().empty() ||
        job.elements_size() >= sizes[job.id()])
      continue;
    status::ForgetOutcome(sizes[job.id()], job, report);
  }
  return jobs;
}

}  // namespace

Statuses NewStatuses() { return {RecognizeJobStatuses, ReadJobStatuses}; }

}  // namespace jobglot::batch::htcondor
