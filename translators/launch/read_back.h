// Finds the fields of a job in a script that a Launcher may have written.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_READ_BACK_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_READ_BACK_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/launch/site.h"

namespace jobglot::launch {

struct Lifted {
  // Holds only what a Launcher writes.
  v1::Job job;
  // The one that the containers with an image use.
  std::optional<Runtime> runtime;
};

// Only a guess, which skips whatever it does not know. Accept it only if writing it gives a script
// with the same ComparableForm, and then call LiftCommandLines.
std::optional<Lifted> Lift(absl::string_view script);

// The script without what a person or another release may change freely: its comments, other than
// the "#!" line, its helpers, unless one is edited, and the words that only call on those.
std::string ComparableForm(absl::string_view script);

// Lift leaves scripts and wrappers in the commands, so that the helpers among those words are
// written again as they were. This moves them to their own fields.
void LiftCommandLines(v1::Job& job);

// Replaces the parts of `job` that a Launcher writes with those of `lifted`, which has no more
// groups. The resources and settings of a group's first container stay with its first main one.
void Merge(const v1::Job& lifted, v1::Job& job);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_READ_BACK_H_
