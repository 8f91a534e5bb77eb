// Passes failures up.
#ifndef JOBGLOT_TRANSLATORS_CORE_STATUS_MACROS_H_
#define JOBGLOT_TRANSLATORS_CORE_STATUS_MACROS_H_

#include <utility>

#include "absl/status/status.h"

#define JOBGLOT_RETURN_IF_ERROR(expression)                                                      \
  do {                                                                                           \
    if (absl::Status jobglot_status = (expression); !jobglot_status.ok()) return jobglot_status; \
  } while (false)

// JOBGLOT_ASSIGN_OR_RETURN(const int count, ParseCount(text));
#define JOBGLOT_ASSIGN_OR_RETURN(target, expression) \
  JOBGLOT_ASSIGN_THROUGH(JOBGLOT_PASTE(jobglot_result_, __LINE__), target, expression)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define JOBGLOT_ASSIGN_THROUGH(result, target, expression) \
  auto result = (expression);                              \
  if (!result.ok()) return result.status();                \
  target = *std::move(result)
// NOLINTEND(bugprone-macro-parentheses)

#define JOBGLOT_PASTE(a, b) JOBGLOT_PASTE_EXPANDED(a, b)
#define JOBGLOT_PASTE_EXPANDED(a, b) a##b

#endif  // JOBGLOT_TRANSLATORS_CORE_STATUS_MACROS_H_
