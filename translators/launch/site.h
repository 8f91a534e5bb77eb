// What a site and its manager tell the launch layer.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_SITE_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_SITE_H_

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::launch {

enum class Runtime : uint8_t { kApptainer, kSingularity, kPyxis, kPodman, kNone };

// In the order of the enum.
inline constexpr auto kRuntimeNames =
    std::to_array<absl::string_view>({"apptainer", "singularity", "pyxis", "podman", "none"});

inline absl::string_view NameOf(Runtime runtime) {
  return kRuntimeNames[static_cast<size_t>(runtime)];
}

// The part of a profile that says how containers run.
struct Site {
  Runtime runtime = Runtime::kApptainer;
  // Further arguments for the runtime; each is one literal word.
  std::vector<std::string> flags;
  // Shell lines that run first.
  std::vector<std::string> setup;
  // Absolute paths by claim name.
  std::map<std::string, std::string> claims;

  // These three come from the manager, not from a profile.
  // It keeps services running, counts failures, and honours a group's time to stop in.
  bool manager_supervises = false;
  // Where a submitter sets the job's variables. Empty: they come from the submitter's shell.
  std::string variables_go_in;
  // A claim whose variable the manager sets, so that the submitter need not.
  absl::string_view managers_claim;
};

// How the manager starts the replicas of one group. Strings that hold shell are copied as they are.
struct Manager {
  // By Fact: shell that gives the value between double quotes. For the namespace, none is needed.
  std::array<std::string, v1::Fact_ARRAYSIZE> facts;
  // Variables that start with one of these steer the manager, so the shell must not set them.
  std::vector<std::string> reserved_prefixes;
  // The job's programs expect the manager's variables that start with this. Empty: none.
  std::string inherited_prefix;
  // Shell words that start one task on the replica's own node, for pyxis to add its options to.
  std::string pyxis_step;
  // Shell words that start one task on each of the group's nodes. Empty: the script runs on each.
  std::string on_each_node;
  // The longest wait for containers after the manager has asked the shell to end.
  int64_t notice_seconds = 25;

  // The command will run in another shell, which is given the functions and nothing else.
  bool remote = false;
  // A signal to the shell alone must stop the containers.
  bool always_supervise = false;
  // The manager retries the job as a whole, so a replica does not.
  bool retries_whole_job = false;
  // The manager has already entered the first container's image.
  bool enters_image = false;
  // The manager has already entered the first container's working directory.
  bool enters_directory = false;
};

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_SITE_H_
