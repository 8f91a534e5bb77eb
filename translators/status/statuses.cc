#include "translators/status/statuses.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "translators/core/array.h"

namespace jobglot::status {
namespace {

// An element that others wait for, or that failed, says most about its array.
constexpr auto kPhasesByWeight = std::to_array<v1::Phase>(
    {v1::PHASE_RUNNING, v1::PHASE_PENDING, v1::PHASE_SUSPENDED, v1::PHASE_UNSPECIFIED,
     v1::PHASE_FAILED, v1::PHASE_CANCELLED, v1::PHASE_SUCCEEDED});

}  // namespace

const State* FindState(absl::Span<const State> states, absl::string_view name) {
  const State* found =
      absl::c_find_if(states, [&](const State& each) { return each.name == name; });
  return found == states.end() ? nullptr : found;
}

std::optional<int64_t> NumberAt(const document::Node& map, absl::string_view key) {
  int64_t number = 0;
  return absl::SimpleAtoi(map.TextAt(key), &number) ? std::optional(number) : std::nullopt;
}

void SetTimes(const Times& times, v1::JobStatus& status) {
  // A Timestamp ends with the year 9999.
  constexpr int64_t kLatest = 253'402'300'799;
  const auto is_time = [](int64_t seconds) { return seconds > 0 && seconds <= kLatest; };
  status.clear_start_time();
  status.clear_end_time();
  if (is_time(times.submit)) status.mutable_submit_time()->set_seconds(times.submit);
  if (is_time(times.start) && status.phase() != v1::PHASE_PENDING)
    status.mutable_start_time()->set_seconds(times.start);
  if (is_time(times.end) && IsFinal(status.phase()))
    status.mutable_end_time()->set_seconds(times.end);
}

v1::ElementStatus AsElement(int32_t index, const v1::JobStatus& status) {
  v1::ElementStatus element;
  element.set_index(index);
  element.set_phase(status.phase());
  element.set_reason(status.reason());
  element.set_state(status.state());
  if (status.has_exit_code()) element.set_exit_code(status.exit_code());
  if (status.has_start_time()) *element.mutable_start_time() = status.start_time();
  if (status.has_end_time()) *element.mutable_end_time() = status.end_time();
  return element;
}

void SumUpElements(v1::JobStatus& job) {
  const auto weight = [](const v1::ElementStatus& each) {
    return absl::c_find(kPhasesByWeight, each.phase());
  };
  const v1::ElementStatus& decisive = *absl::c_min_element(
      job.elements(), [&](const auto& a, const auto& b) { return weight(a) < weight(b); });
  Times times = {.submit = job.submit_time().seconds()};
  bool has_begun = false;
  for (const v1::ElementStatus& each : job.elements()) {
    const int64_t start = each.start_time().seconds();
    if (start > 0 && (times.start == 0 || start < times.start)) times.start = start;
    times.end = std::max(times.end, each.end_time().seconds());
    has_begun |=
        start > 0 || each.phase() == v1::PHASE_SUCCEEDED || each.phase() == v1::PHASE_FAILED;
  }
  const bool goes_on = has_begun && decisive.phase() == v1::PHASE_PENDING;
  job.set_phase(goes_on ? v1::PHASE_RUNNING : decisive.phase());
  job.set_reason(goes_on ? v1::REASON_UNSPECIFIED : decisive.reason());
  job.set_state(decisive.state());
  job.clear_exit_code();
  if (decisive.has_exit_code() && IsFinal(job.phase())) job.set_exit_code(decisive.exit_code());
  job.clear_message();
  SetTimes(times, job);
}

void ForgetOutcome(std::optional<int64_t> size, v1::JobStatus& job, Report& report) {
  job.clear_phase();
  job.clear_reason();
  job.clear_exit_code();
  job.clear_end_time();
  if (!size) {
    return report.AddAt(Code::kStateUnknown, {},
                        absl::StrCat("the listed elements of the job ", Quoted(job.id()),
                                     " have succeeded, but nothing says that it has no more"),
                        "add the details that the manager gave while the job was in its queue, or "
                        "count the elements yourself");
  }
  report.AddAt(Code::kStateUnknown, {},
               absl::StrCat("only ", job.elements_size(), " of the ", *size,
                            " elements of the job ", Quoted(job.id()), " are listed"),
               "give what the queue says of the job, and then what the history says");
}

void Collector::SetState(absl::Span<const State> states, absl::string_view state, int line,
                         v1::JobStatus& status) const {
  status.set_state(std::string(state));
  if (const State* known = FindState(states, state)) {
    status.set_phase(known->phase);
    return status.set_reason(known->reason);
  }
  report_.AddAt(Code::kStateUnknown, {"", line},
                state.empty() ? absl::StrCat("there is no state for the job ", Quoted(status.id()))
                              : absl::StrCat("the state ", Quoted(state), " of the job ",
                                             Quoted(status.id()), " is not known"),
                "ask the manager again later");
}

int64_t Collector::ParseTime(absl::string_view format, absl::string_view text) {
  absl::Time time;
  if (!absl::ParseTime(format, text, &time, nullptr) || time == absl::InfiniteFuture()) return 0;
  if (!absl::EndsWith(format, "z") && !std::exchange(assumed_zone_, true)) {
    report_.AddAt(Code::kAssumed, {}, "the times have no zone, and are taken for UTC",
                  "run the manager's command with TZ=UTC");
  }
  return absl::ToUnixSeconds(time);
}

void Collector::Add(v1::JobStatus record, const std::optional<v1::Array>& elements) {
  const int64_t count = elements ? SizeOf(*elements) : 0;
  if (!report_.Spend(count * (kElementBytes + std::ssize(record.state())) + record.ByteSizeLong()))
    return;
  const auto [place, is_new] = places_.emplace(record.id(), entries_.size());
  Entry& entry = is_new ? entries_.emplace_back() : entries_[place->second];
  if (elements) {
    for (const int32_t index : IndicesOf(*elements))
      entry.elements[index] = AsElement(index, record);
  }
  // The logs of earlier elements and attempts stay.
  entry.status.mutable_logs()->MergeFrom(record.logs());
  record.mutable_logs()->Swap(entry.status.mutable_logs());
  entry.status = std::move(record);
}

void Collector::AddUnnamedElements(v1::JobStatus record) {
  const std::string id = record.id();
  v1::ElementStatus unnamed = AsElement(0, record);
  Add(std::move(record));
  if (const auto place = places_.find(id); place != places_.end())
    entries_[place->second].unnamed = std::move(unnamed);
}

v1::JobStatus* Collector::Find(const std::string& id) {
  const auto found = places_.find(id);
  return found == places_.end() ? nullptr : &entries_[found->second].status;
}

std::vector<v1::JobStatus> Collector::Finish() && {
  std::vector<v1::JobStatus> all;
  for (Entry& entry : entries_) {
    v1::JobStatus& job = all.emplace_back(std::move(entry.status));
    std::set<std::string> logs(job.logs().begin(), job.logs().end());
    std::erase_if(logs, [](const std::string& log) { return log.empty() || log == "/dev/null"; });
    job.mutable_logs()->Assign(logs.begin(), logs.end());
    for (auto& [index, element] : entry.elements) *job.add_elements() = std::move(element);
    if (entry.unnamed) *job.add_elements() = *entry.unnamed;
    if (!job.elements().empty()) SumUpElements(job);
    if (entry.unnamed) job.mutable_elements()->RemoveLast();
  }
  return all;
}

}  // namespace jobglot::status
