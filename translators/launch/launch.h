// Bash that runs a job's containers as a pod would, for managers that have no pods.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_LAUNCH_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_LAUNCH_H_

#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/launch/exit_rules.h"
#include "translators/launch/script_builder.h"
#include "translators/launch/site.h"

namespace jobglot::launch {

// What runs one replica of a group.
struct Replica {
  // Statements, or for a remote group functions, which go before the command.
  std::string definitions;
  // One command, without a line end. For a remote group it needs no quoting.
  std::string command;
};

// A script is Finish() of the groups' definitions followed by their commands. It needs bash 4.2.
// Every field of a container that is not a resource, and the job's volumes, config maps, retries
// and kind, is either written so that Lift() finds it again, or reported.
class Launcher {
 public:
  // All three must outlive the launcher.
  Launcher(const v1::Job& job, const Site& site, Report& report) : draft_(job, site, report) {}

  Replica Write(int group, const Manager& manager);

  // `command`, run again after a failure as often as the job allows.
  std::string WithRetries(absl::string_view command);

  // Adds a marked block with shell functions of the manager's own, which must outlive the launcher.
  void Use(absl::string_view functions) { draft_.Use(functions); }
  // A function's name that no other has.
  std::string NameFunction(absl::string_view kind, absl::string_view name);
  // Notes the name under which failures of a container are recorded, for the exit rules.
  void NameFailure(const std::string& container, absl::string_view name);

  // The whole script but its "#!" line: the site's setup, checks and functions, then `main`.
  std::string Finish(absl::string_view main);

 private:
  Draft draft_;
  NamePool functions_;
  FailureNames failure_names_;
};

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_LAUNCH_H_
