// How a batch manager starts a job's containers, as far as the body of its script must know.
#ifndef JOBGLOT_TRANSLATORS_BATCH_BODY_LAUNCHER_H_
#define JOBGLOT_TRANSLATORS_BATCH_BODY_LAUNCHER_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/spellings.h"
#include "translators/core/job_fields.h"
#include "translators/core/shape.h"
#include "translators/launch/container_settings.h"
#include "translators/launch/exit_rules.h"

namespace jobglot::batch {

struct Launcher {
  // "slurm" and "Slurm".
  absl::string_view manager;
  absl::string_view title;
  // The command with which a script starts tasks on a later group's nodes.
  absl::string_view group_command;
  // Fills in the facts, the reserved prefixes and the step for pyxis.
  std::function<void(const v1::Job&, int group, launch::Manager&)> describe;
  // Shell words that start a command once on each of the group's nodes.
  std::function<std::string(const v1::Job&, int group)> on_each_node;
  // The same for the replica's own shell, which gets the job's resources and standard input. They
  // end the calling shell's work.
  std::function<std::string(const v1::Job&, int group)> start_replicas;
  // A command that stops the group whose function has the process ID "$pid".
  absl::string_view stop_group;
  // Marked blocks with the functions that those words need.
  std::function<std::vector<std::string>(const v1::Job&)> helpers;
  // Removes from a body what says nothing about the job and may be missing. May be null.
  std::function<std::string(absl::string_view body, const v1::Job&)> without_options;
  // Whether the manager can run this script as it is, with the directives put in. Null: always.
  std::function<bool(const v1::Job&, const std::string& script)> takes_script;
  // A request to stop reaches only the script's own process.
  bool stops_only_script = false;
};

// Whether the job's script is for this manager: it runs once, and starts its own tasks.
inline bool StartsOwnTasks(const v1::Job& job, const Launcher& launcher) {
  return job.written_for() == launcher.manager;
}

inline bool HasSeveralNodes(const v1::TaskGroup& group) {
  return ShapeOf(group).replicas > 1 || group.max_replicas() > 1;
}

inline bool HasSeveralNodes(const v1::Job& job) {
  return job.groups_size() > 1 || HasSeveralNodes(job.groups(0));
}

// Whether the failure of one replica leaves the others running.
inline bool HasIndependentReplicas(const v1::Job& job) {
  return job.kind() == v1::JOB_KIND_SERVICE || (job.groups_size() == 1 && !job.has_array() &&
                                                RetryScopeOf(job) == v1::RETRY_SCOPE_ELEMENT);
}

// Whether an exit rule may have to stop array elements or replicas that would otherwise go on.
inline bool NeedsStopJob(const v1::Job& job) {
  const bool has_others =
      job.has_array() || (HasIndependentReplicas(job) && HasSeveralNodes(job.groups(0)));
  return has_others && launch::AppliesExitRules(job) &&
         absl::c_any_of(job.retries().exit_rules(), [](const v1::ExitRule& rule) {
           return rule.action() == v1::EXIT_ACTION_FAIL_JOB;
         });
}

// Whether the manager, rather than the body, enters the first container's working directory.
inline bool StartsInDirectory(const v1::Job& job) {
  const v1::TaskGroup& group = job.groups(0);
  return group.containers_size() == 1 && group.init_containers().empty() &&
         (group.containers(0).image().empty() || IsEnteredByManager(group.containers(0)));
}

// The body of a job would grow with the square of its groups. Slurm has the same bound.
inline constexpr int kMostGroups = 128;

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_BODY_LAUNCHER_H_
