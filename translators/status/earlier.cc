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

void KeepLogs(const v1::JobStatus& earlier, v1::JobStatus& job) {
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
    } else if (each.phase() == v1::PHASE_FAILED && listed->second.phase() == v1::PHASE_FAILED &&
               each.exit_code() - 128 == listed->second.exit_code()) {
      listed->second = each;  // A history may take 128 off an exit code.
    }
  }
  // The array's own status stands for the elements that the manager does not name.
  std::vector<v1::ElementStatus> known;
  for (const auto& [index, element] : elements) known.push_back(element);
  known.push_back(AsElement(0, job));
  SumUpElements(known, job);
  elements.insert(unseen.begin(), unseen.end());
  job.clear_elements();
  for (auto& [index, element] : elements) *job.add_elements() = std::move(element);
  return unseen.empty() ? std::nullopt : std::optional(unseen.begin()->first);
}

void CompleteArray(const v1::JobStatus* earlier, absl::string_view hint, v1::JobStatus& job,
                   Report& report) {
  if (earlier == nullptr || earlier->elements().empty()) {
    if (job.phase() != v1::PHASE_SUCCEEDED || job.elements().empty()) return;
    return report.AddAt(Code::kAssumed, {},
                        absl::StrCat("the array ", Quoted(job.id()), " is taken to have only the ",
                                     job.elements_size(), " elements that are listed"),
                        absl::StrCat("send its last status as `earlier`: ", hint));
  }
  KeepLogs(*earlier, job);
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
  absl::flat_hash_map<Key, const v1::JobStatus*> unlisted;
  for (const v1::JobStatus& each : earlier) {
    if (!report.Spend(each.elements_size() * kElementBytes + each.ByteSizeLong())) return;
    unlisted[key_of(each)] = &each;
  }
  for (v1::JobStatus& job : jobs) {
    const auto found = unlisted.extract(key_of(job));
    if (!forgotten_elements.empty())
      CompleteArray(found ? found.mapped() : nullptr, forgotten_elements, job, report);
  }
  for (const v1::JobStatus& each : earlier) {
    if (const auto found = unlisted.extract(key_of(each)))
      jobs.push_back(NoLongerListed(*found.mapped(), report));
  }
}

}  // namespace jobglot::status
