// Writes the launch script: bash that runs a job's containers as a pod would, for managers that
// have no pods.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_LAUNCH_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_LAUNCH_H_

#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/launch/container_settings.h"
#include "translators/launch/exit_rules.h"
#include "translators/launch/script_builder.h"

namespace jobglot::launch {

// The shell code that runs one replica of a group.
struct Replica {
  // Statements that go before the command. With Manager::remote they only define functions.
  std::string definitions;
  // One command, without a line end. With Manager::remote it needs no quoting.
  std::string command;
  // The command runs another again and again, and acts on a signal only when that one has ended.
  bool loops = false;
};

// A backend calls WriteReplica for each group, joins the results with its own way of starting
// tasks, and passes that to Finish. The script needs bash 4.2.
//
// Every field of a container that is not a resource, and the job's volumes, config maps, retries
// and kind, is either written so that ReadBack finds it again, or reported.
class ScriptWriter {
 public:
  // All three must outlive the writer.
  ScriptWriter(const v1::Job& job, const ContainerSettings& site, Report& report)
      : builder_(job, site, report) {}

  Replica WriteReplica(int group, const Manager& manager);

  // `command`, run again after a failure as often as the job allows.
  std::string WithRetries(absl::string_view command);

  // Adds a marked block with the backend's own shell functions. The text must outlive the writer.
  void AddHelper(absl::string_view block) { builder_.AddHelper(block); }
  // A name for a shell function, such as "group_workers", that no other function has.
  std::string NameFunction(absl::string_view kind, absl::string_view name);

  // The whole script: the site's setup, checks and helpers, then `main`.
  std::string Finish(absl::string_view main);
  // The variables that the submitter must or may supply, sorted.
  std::vector<std::string> InputVariables() const { return builder_.InputVariables(); }

 private:
  class ReplicaWriter;

  ScriptBuilder builder_;
  NamePool function_names_;
  FailureNames failure_names_;
};

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_LAUNCH_H_
