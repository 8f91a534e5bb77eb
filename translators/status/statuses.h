// Gathers a manager's records into one status for each job.
#ifndef JOBGLOT_TRANSLATORS_STATUS_STATUSES_H_
#define JOBGLOT_TRANSLATORS_STATUS_STATUSES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "jobglot/v1/status.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::status {

// What an element's status takes in memory, besides its state.
inline constexpr int64_t kElementBytes = 200;

// What one of a manager's states means.
struct State {
  absl::string_view name;
  v1::Phase phase;
  v1::Reason reason = v1::REASON_UNSPECIFIED;
};

// Null if the table lacks it.
const State* FindState(absl::Span<const State> states, absl::string_view name);

inline bool IsFinal(v1::Phase phase) {
  return phase >= v1::PHASE_SUCCEEDED && phase <= v1::PHASE_CANCELLED;
}

// The exit code that a shell would give.
inline int32_t ExitCodeOf(int32_t code, int32_t signal) {
  return signal > 0 ? 128 + signal % 128 : code;
}

// The number at `key`, also if it is written as text.
std::optional<int64_t> NumberAt(const document::Node& map, absl::string_view key);

// A job's own times, in seconds since 1970. Zero or less: the manager gives none.
struct Times {
  int64_t submit = 0;
  int64_t start = 0;
  int64_t end = 0;
};

// Sets the times that have come, going by the phase. Managers also print those that they only
// expect.
void SetTimes(const Times& times, v1::JobStatus& status);

// The element's share of a status.
v1::ElementStatus AsElement(int32_t index, const v1::JobStatus& status);

// Gives an array the phase, the outcome and the times of its elements. It must have one.
void SumUpElements(v1::JobStatus& job);

// For an array of `size` elements, of which the source lists only some that have ended. Without a
// size, it may have more than are listed.
void ForgetOutcome(std::optional<int64_t> size, v1::JobStatus& job, Report& report);

class Collector {
 public:
  explicit Collector(Report& report) : report_(report) {}

  Report& report() const { return report_; }

  // Sets the state, and its phase and reason. One that the table lacks is reported for this line.
  void SetState(absl::Span<const State> states, absl::string_view state, int line,
                v1::JobStatus& status) const;

  // Zero if the text is no time in this format of absl::ParseTime. One without a zone is UTC.
  int64_t ParseTime(absl::string_view format, absl::string_view text);

  // Adds what a record says of the job with its ID, or of those elements of it. It replaces what an
  // earlier record said of them.
  void Add(v1::JobStatus record, const std::optional<v1::Array>& elements = std::nullopt);

  // The same for elements whose indices the manager no longer says. They count for their array.
  void AddUnnamedElements(v1::JobStatus record);

  // Null if no record has had that ID. It is valid until the next record is added.
  v1::JobStatus* Find(const std::string& id);

  // The jobs, in the order of their first records. Each array gets its phase from its elements.
  std::vector<v1::JobStatus> Finish() &&;

 private:
  struct Entry {
    v1::JobStatus status;
    std::map<int32_t, v1::ElementStatus> elements;
    std::optional<v1::ElementStatus> unnamed;
  };

  Report& report_;
  bool assumed_zone_ = false;
  std::vector<Entry> entries_;
  absl::flat_hash_map<std::string, size_t> places_;
};

}  // namespace jobglot::status

#endif  // JOBGLOT_TRANSLATORS_STATUS_STATUSES_H_
