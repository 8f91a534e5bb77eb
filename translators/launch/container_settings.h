// How a site runs containers, and how its manager starts the replicas of a group.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_CONTAINER_SETTINGS_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_CONTAINER_SETTINGS_H_

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/document/cursor.h"

namespace jobglot::launch {

enum class ContainerRuntime : uint8_t { kApptainer, kSingularity, kPyxis, kPodman, kNone };

// The runtime's name in a profile.
absl::string_view NameOf(ContainerRuntime runtime);

// The part of a profile that says how containers run.
struct ContainerSettings {
  ContainerRuntime runtime = ContainerRuntime::kApptainer;
  // Further arguments for the container runtime. Each is one literal word.
  std::vector<std::string> flags;
  // Shell lines that run before anything else, such as "module load apptainer".
  std::vector<std::string> setup;
  // The absolute path on the nodes of each volume claim, by its name.
  std::map<std::string, std::string> claims;

  // The backend sets these three, and a profile cannot.
  // The manager itself keeps services running, counts failures and honours the grace period.
  bool manager_supervises = false;
  // Where a submitter sets the job's variables, for messages. Empty: in the submitter's shell.
  std::string variables_go_in;
  // A claim whose path the manager puts in a variable, so that the submitter need not.
  absl::string_view managers_claim;
};

inline constexpr auto kContainerKeys =
    std::to_array<absl::string_view>({"container_runtime", "container_flags", "setup", "claims"});

// Takes kContainerKeys from a backend's section of a profile, and reports every problem through the
// cursor. On entry `site` holds the defaults.
void LoadContainerSettings(const document::Cursor& section, ContainerSettings& site);

// How the manager starts the replicas of one group. Strings that hold shell are copied as they are.
struct Manager {
  // For each Fact but the namespace: shell that gives its value between double quotes.
  std::array<std::string, v1::Fact_ARRAYSIZE> facts;
  // Variables with one of these prefixes steer the manager, so the script must not export them.
  std::vector<std::string> reserved_prefixes;
  // The manager's variables with this prefix are passed into the containers. Empty: none are.
  std::string inherited_prefix;
  // Shell words that start one task on the replica's own node, for pyxis to add its options to.
  std::string pyxis_step;
  // Shell words that start one task on each of the group's nodes. Empty: the script runs on each.
  std::string on_each_node;
  // How long containers may take to stop after the manager has sent the script SIGTERM.
  int64_t notice_seconds = 25;

  // The replica's command runs in another shell, which gets the script's functions and no more.
  bool remote = false;
  // The manager signals only the shell, so even a single container needs a supervisor.
  bool always_supervise = false;
  // The backend retries the job as a whole, so a replica does not retry by itself.
  bool retries_whole_job = false;
  // The script starts inside the first container's image.
  bool enters_image = false;
  // The script starts in the first container's working directory.
  bool enters_directory = false;
};

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_CONTAINER_SETTINGS_H_
