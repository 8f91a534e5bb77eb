// The spellings that more than one batch manager sets or heeds.
#ifndef JOBGLOT_TRANSLATORS_BATCH_HEADER_SPELLINGS_H_
#define JOBGLOT_TRANSLATORS_BATCH_HEADER_SPELLINGS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"

namespace jobglot::batch {

// On a job: its script gets the whole environment of whoever submits it.
inline constexpr absl::string_view kExportsEnvironment = "batch:exports-environment";

// On a container: the manager itself starts the script inside the image, as Slurm's Pyxis does.
inline constexpr absl::string_view kImageOfManager = "slurm:container-image";

inline bool IsEnteredByManager(const v1::Container& container) {
  return HasSpelling(container, kImageOfManager);
}

template <typename Message>
void AddSpelling(Message& message, absl::string_view spelling) {
  if (!HasSpelling(message, spelling)) message.add_spellings(std::string(spelling));
}

// The rest of the first spelling that starts with `start`, or empty.
template <typename Message>
absl::string_view SpellingAfter(const Message& message, absl::string_view start) {
  for (absl::string_view spelling : message.spellings()) {
    if (absl::ConsumePrefix(&spelling, start)) return spelling;
  }
  return "";
}

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_HEADER_SPELLINGS_H_
