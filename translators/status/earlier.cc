#include "translators/status/earlier.h"

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/core/source_map.h"
#include "translators/status/statuses.h"

namespace jobglot::status {
namespace {

// `Status` is a job's or an element's.
template <typename Status>
void ForgetUnlessEnded(Status& status) {
  if (IsFinal(status.phase())) return;
  status.clear_phase();
  status.clear_reason();
  status.clear_state();
  status.clear_exit_code();
}

// A failure's exit code goes with its pod, and a history may take 128 off it.
template <typename Status>
void KeepFailure(const Status& earlier, Status& status) {
  if (earlier.phase() != v1::PHASE_FAILED || status.phase() != v1::PHASE_FAILED ||
      !earlier.has_exit_code() ||
      (status.has_exit_code() && int64_t{status.exit_code()} + 128 != earlier.exit_code()))
    return;
  status.set_exit_code(earlier.exit_code());
  if (status.reason() == v1::REASON_UNSPECIFIED) status.set_reason(earlier.reason());
}

// The last failure that was retried is all that is left of a job that has run out of restarts.
void KeepRetriedFailure(const v1::JobStatus* earlier, v1::JobStatus& job) {
  if (earlier != nullptr && earlier->has_retried_exit_code() && !job.has_retried_exit_code())
    job.set_retried_exit_code(earlier->retried_exit_code());
  if (job.phase() == v1::PHASE_FAILED && job.reason() == v1::REASON_UNSPECIFIED &&
      !job.has_exit_code() && job.has_retried_exit_code())
    job.set_exit_code(job.retried_exit_code());
}

// A history has neither.
void KeepLabelsAndLogs(const v1::JobStatus& earlier, v1::JobStatus& job) {
  if (job.labels().empty()) *job.mutable_labels() = earlier.labels();
  std::set<std::string> logs(job.logs().begin(), job.logs().end());
  logs.insert(earlier.logs().begin(), earlier.logs().end());
  job.mutable_logs()->Assign(logs.begin(), logs.end());
}

// Returns the index of the first element that is gone and was not seen to end.
std::optional<int32_t> KeepElements(const v1::JobStatus& earlier, v1::JobStatus& job) {
  std::map<int32_t, v1::ElementStatus> elements;
  for (const v1::ElementStatus& each : job.elements()) elements[each.index()] = each;
  std::map<int32_t, v1::ElementStatus> unseen;
  for (v1::ElementStatus each : earlier.elements()) {
    const auto listed = elements.find(each.index());
    if (listed == elements.end()) {
      ForgetUnlessEnded(each);
      (IsFinal(each.phase()) ? elements : unseen)[each.index()] = each;
    } else {
      KeepFailure(each, listed->second);
    }
  }
  // The array's own status stands for the elements that the manager does not name.
  job.clear_elements();
  for (const auto& [index, element] : elements) *job.add_elements() = element;
  *job.add_elements() = AsElement(0, job);
  SumUpElements(job);
  elements.insert(unseen.begin(), unseen.end());
  job.clear_elements();
  for (auto& [index, element] : elements) *job.add_elements() = std::move(element);
  return unseen.empty() ? std::nullopt : std::optional(unseen.begin()->first);
}

void CompleteArray(const v1::JobStatus* earlier, absl::string_view hint, v1::JobStatus& job,
                   Report& report) {
  if (earlier == nullptr || earlier->elements().empty()) {
    if (job.phase() != v1::PHASE_SUCCEEDED) return;
    return report.AddAt(Code::kAssumed, {},
                        absl::StrCat("the array ", Quoted(job.id()), " is taken to have only the ",
                                     job.elements_size(), " elements that are listed"),
                        absl::StrCat("send its last status as `earlier`: ", hint));
  }
  const std::optional<int32_t> unseen = KeepElements(*earlier, job);
  if (!unseen || job.phase() != v1::PHASE_SUCCEEDED) return;
  job.clear_phase();
  job.clear_exit_code();
  job.set_message(absl::StrCat("the element ", *unseen,
                               " has left the queue unseen, and may have been cancelled"));
  report.AddAt(Code::kStateUnknown, {},
               absl::StrCat("of the array ", Quoted(job.id()), ", ", job.message()),
               std::string(hint));
}

v1::JobStatus NoLongerListed(v1::JobStatus job, Report& report) {
  if (IsFinal(job.phase())) return job;
  ForgetUnlessEnded(job);
  job.clear_message();
  for (v1::ElementStatus& element : *job.mutable_elements()) ForgetUnlessEnded(element);
  report.AddAt(Code::kStateUnknown, {},
               absl::StrCat("the manager no longer lists the job ", Quoted(job.id())),
               "give what its history says of the job, if it keeps one");
  return job;
}

}  // namespace

void AddEarlier(const google::protobuf::RepeatedPtrField<v1::JobStatus>& earlier,
                absl::string_view forgotten_elements, std::vector<v1::JobStatus>& jobs,
                Report& report) {
  using Key = std::pair<std::string, std::string>;
  const auto key_of = [](const v1::JobStatus& job) { return Key(job.namespace_(), job.id()); };
  // Each job's place in the answer. The earlier ones have the first places.
  absl::flat_hash_map<Key, size_t> places;
  std::vector<const v1::JobStatus*> before;
  for (const v1::JobStatus& each : earlier) {
    if (!report.Spend(each.elements_size() * kElementBytes + each.ByteSizeLong())) return;
    if (each.id().empty() || !places.emplace(key_of(each), before.size()).second) {
      return report.AddAt(Code::kInvalidValue,
                          {JoinPath("", "earlier", static_cast<int>(before.size()))},
                          "this status has no ID, or that of another one",
                          "send the last status of each job, as it came");
    }
    before.push_back(&each);
  }
  std::vector<std::optional<v1::JobStatus>> listed(before.size());
  for (v1::JobStatus& job : jobs) {
    const auto place = places.find(key_of(job));
    const v1::JobStatus* last = place == places.end() ? nullptr : before[place->second];
    if (last != nullptr) KeepFailure(*last, job);
    KeepRetriedFailure(last, job);
    if (last != nullptr && job.pod_selector().empty()) KeepLabelsAndLogs(*last, job);
    if (!forgotten_elements.empty() && !job.elements().empty())
      CompleteArray(last, forgotten_elements, job, report);
    (last == nullptr ? listed.emplace_back() : listed[place->second]) = std::move(job);
  }
  jobs.clear();
  for (size_t i = 0; i < listed.size(); ++i)
    jobs.push_back(listed[i] ? *std::move(listed[i]) : NoLongerListed(*before[i], report));
}

}  // namespace jobglot::status
