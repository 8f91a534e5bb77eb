// The state that all parts of one launch script share while it is written: its helpers, its names,
// and the inputs that the submitter must supply.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_SCRIPT_BUILDER_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_SCRIPT_BUILDER_H_

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/launch/container_settings.h"
#include "translators/launch/shell_text.h"
#include "translators/shell/blocks.h"

namespace jobglot::launch {

// The start of the message with which a script stops if the submitter has not set a variable.
inline constexpr absl::string_view kExportAdvice = "export it before you submit, with ";

// What the names of the functions that pull images start with.
inline constexpr absl::string_view kPullFunction = "pull_image";

// Hands out shell names that differ from each other.
class NamePool {
 public:
  // `wanted` with "_" for each character that a shell name cannot hold, and a number if it is
  // taken.
  std::string Take(absl::string_view wanted);
  bool IsTaken(absl::string_view name) const { return uses_.contains(name); }

 private:
  absl::flat_hash_map<std::string, int> uses_;
};

// Data that the job needs and does not carry. The submitter supplies it through a variable.
struct ExternalInput {
  // "secret", "config map" or "claim".
  absl::string_view kind;
  absl::string_view name;
  // The variable holds this key's value. Without a key, it holds the path of a folder.
  absl::string_view key;
  bool optional = false;
};

class ScriptBuilder {
 public:
  ScriptBuilder(const v1::Job& job, const ContainerSettings& site, Report& report);

  const v1::Job& job() const { return job_; }
  const ContainerSettings& site() const { return site_; }
  Report& report() const { return report_; }

  // Adds a marked block of shell functions, once. The text must outlive the builder.
  void AddHelper(absl::string_view block);
  template <const absl::string_view& kText>
  void AddHelper(absl::string_view name) {
    AddHelper(shell::MarkedOnce<kText>(name));
  }

  // Defines a function that runs `command`, which pulls the image in "$1", and returns its name.
  const std::string& PullFunctionFor(const std::string& command);
  // Adds a call of such a function, once, to be made before any replica starts.
  void AddEarlyPull(const std::string& call);

  // Returns the submitter's variable that supplies `input`: `preferred` if that is given and free.
  // Reports the need on `field`, and makes the script check for the variable when it starts.
  std::string RequireInput(const ExternalInput& input, absl::string_view preferred,
                           absl::string_view field);

  std::vector<std::string> InputVariables() const;

  // Marks the config map as used, and returns it. Null if it does not travel with the job.
  const v1::ConfigMap* UseConfigMap(absl::string_view config_map);
  // Counts a value that is copied into the script. False, with an error, if that grows too large.
  bool CountCopy(const v1::ConfigMap& config_map, absl::string_view key, size_t bytes);
  void ReportUnusedConfigMaps() const;

  // What precedes the job's own statements: the site's setup, the checks, the helpers and the
  // pulls.
  void AppendPreamble(std::string& text) const;

 private:
  struct Usage {
    int index = 0;
    bool used = false;
    absl::flat_hash_set<std::string> keys;
  };

  const v1::Job& job_;
  const ContainerSettings& site_;
  Report& report_;
  std::vector<absl::string_view> helpers_;
  NamePool variables_;
  absl::flat_hash_map<std::string, std::string> input_variables_;
  absl::flat_hash_set<std::string> checked_;
  std::string checks_;
  NamePool pull_function_names_;
  absl::flat_hash_map<std::string, std::string> pull_function_by_command_;
  std::string pull_functions_;
  absl::flat_hash_set<std::string> seen_pulls_;
  std::string early_pulls_;
  absl::flat_hash_map<absl::string_view, Usage> config_maps_;
};

// A path of the node that is mounted in a container.
struct BindMount {
  Word source;
  // The source is a path inside its volume, and may not exist yet.
  bool is_sub_path = false;
  std::string target;
  // The mount asks to be read-only, or its volume is read-only whatever the mount asks.
  bool read_only = false;
  bool volume_read_only = false;
  bool has_comma = false;
};

// One container that is being written, with all that its statements depend on.
struct ContainerContext {
  ScriptBuilder& builder;
  const Manager& manager;
  const v1::Container& container;
  ContainerId id;
  // kNone for a container without an image, whatever the site has.
  ContainerRuntime runtime;
  bool has_gpus = false;
  // Whether the container gets the host name and the /dev/shm that WritePodSetup makes.
  bool has_pod_host_name = false;
  bool shares_memory = false;
  std::vector<BindMount> binds;

  bool in_apptainer() const {
    return runtime == ContainerRuntime::kApptainer || runtime == ContainerRuntime::kSingularity;
  }
  void AddFinding(Finding finding, absl::string_view field, std::string message,
                  std::string hint = "") const {
    builder.report().Add(finding, id.Field(field), std::move(message), std::move(hint));
  }
};

inline bool AnyUses(absl::Span<const ContainerContext> containers, ContainerRuntime runtime) {
  return absl::c_any_of(containers, [&](const auto& each) { return each.runtime == runtime; });
}

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_SCRIPT_BUILDER_H_
