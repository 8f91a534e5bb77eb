// Whoever waits for a call's answer.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_CALLER_H_
#define JOBGLOT_TRANSLATORS_ENGINE_CALLER_H_

#include <functional>

#include "absl/status/status.h"
#include "absl/time/time.h"
#include "translators/core/output_budget.h"

namespace jobglot {

struct Caller {
  // Passed on to plugins.
  absl::Time deadline = absl::InfiniteFuture();
  // Gives DEADLINE_EXCEEDED or CANCELLED once nobody waits, and the work then stops at its next
  // step. It may be called from several threads, and may be null.
  std::function<absl::Status()> check;
  // If set, the call spends this rather than a budget of Limits::reply_bytes.
  OutputBudget* budget = nullptr;

  absl::Status Check() const { return check ? check() : absl::OkStatus(); }
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_CALLER_H_
