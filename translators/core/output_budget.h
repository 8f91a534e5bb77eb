// The one bound on how much a call may build, however small its request is.
#ifndef JOBGLOT_TRANSLATORS_CORE_OUTPUT_BUDGET_H_
#define JOBGLOT_TRANSLATORS_CORE_OUTPUT_BUDGET_H_

#include <atomic>
#include <cstdint>

namespace jobglot {

// All jobs, targets and batch items of a call share one, from any thread. Readers and writers spend
// it through their Report.
class OutputBudget {
 public:
  explicit OutputBudget(int64_t limit) : limit_(limit) {}

  // Negative `bytes` give back part of an estimate. Once this has returned false, it always does.
  bool Spend(int64_t bytes) {
    const int64_t spent = spent_ += bytes;
    if (spent > limit_) exhausted_ = true;
    return !exhausted_;
  }

  bool exhausted() const { return exhausted_; }
  int64_t limit() const { return limit_; }
  int64_t room() const { return exhausted_ ? 0 : limit_ - spent_; }

 private:
  const int64_t limit_;
  std::atomic<int64_t> spent_ = 0;
  std::atomic<bool> exhausted_ = false;
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_OUTPUT_BUDGET_H_
