// Simple checks on the fields of one message, which build a path only when they fail.
#ifndef JOBGLOT_TRANSLATORS_CORE_CHECKER_H_
#define JOBGLOT_TRANSLATORS_CORE_CHECKER_H_

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/duration.pb.h"
#include "translators/core/report.h"

namespace jobglot {

// A checker refers to its parent, so it must not outlive it.
class Checker {
 public:
  explicit Checker(Report& report) : report_(report) {}

  Checker In(absl::string_view field, int index = -1) const { return {this, field, index}; }

  std::string Path(absl::string_view field = "") const;
  Report& report() const { return report_; }

  void Refuse(Code code, absl::string_view field, std::string message, std::string hint) const;

  void InRange(absl::string_view field, int64_t value, int64_t least,
               int64_t most = INT32_MAX) const;
  void Present(absl::string_view field, absl::string_view text) const;
  void NoNul(absl::string_view field, absl::string_view text) const;
  void KnownEnum(absl::string_view field, bool is_known) const;
  // The field "name", unless it is empty.
  void DistinctName(absl::string_view name, absl::flat_hash_set<absl::string_view>& seen) const;
  // Also rounds a fraction of a second up.
  void Seconds(absl::string_view field, google::protobuf::Duration& duration, int64_t least) const;

 private:
  Checker(const Checker* parent, absl::string_view field, int index)
      : report_(parent->report_), parent_(parent), field_(field), index_(index) {}

  Report& report_;
  const Checker* parent_ = nullptr;
  absl::string_view field_;
  int index_ = -1;
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_CHECKER_H_
