// Runs a batch script once, under the runtime, on a manager that would start it on every replica.
#ifndef JOBGLOT_TRANSLATORS_BATCH_STAND_IN_UNDER_RUNTIME_H_
#define JOBGLOT_TRANSLATORS_BATCH_STAND_IN_UNDER_RUNTIME_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/emulation/settings.h"

namespace jobglot::batch {

bool SpansNodes(const v1::Job& job);

// Whether the job's first container runs in an image on the target, rather than on the node.
bool RunsInImage(const v1::Job& job, const BackendTraits& target, const Context& context);

// Whether the target can run the job's replicas as the nodes of one batch job.
bool CheckNodes(const v1::Job& job, const BackendTraits& target, Report& report);

// Adds settings against the variables that the target sets and a batch manager does not. Programs
// take them for a sign of where they run, or of how many threads to start.
void UnsetTargetsVariables(const v1::Container& container, const BackendTraits& target,
                           const Settings* site, emulation::Words& options);

// A batch script's later groups only lend their nodes, where tasks see what the script sees.
void LendNodes(v1::Job& job, Report& report);

// Puts every group under the runtime's `command`, and has the runtime reach them. The settings get
// the job's limits and its array.
void RunUnderRuntime(absl::string_view command, emulation::Words settings,
                     const BackendTraits& target, const Context& context, v1::Job& job,
                     Report& report);

// The inverse, but for the way in which the runtime travels: see emulation::RemoveRuntime. False if
// a group runs something else, or the Job's own rules for the runtime were edited.
bool TakeAllFromRuntime(absl::string_view command, v1::Job& job);

// Removes from the later groups what they got from the first one, if they have nothing of their
// own.
void RemoveLentSettings(v1::Job& job);

// Gives the job the time limit in these settings, if the target had no place for it.
void RestoreLimits(const emulation::Words& options, v1::Job& job);

// Says so if tasks that their manager, `title`, may put anywhere get a single replica.
void ReportFreeTasks(const v1::Job& job, absl::string_view title, Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_STAND_IN_UNDER_RUNTIME_H_
