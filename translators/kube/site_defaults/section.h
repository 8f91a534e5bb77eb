// The `kubernetes` section of a profile, which is Flyte's plugins.k8s block.
#ifndef JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_SECTION_H_
#define JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_SECTION_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/core/profile.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::site_defaults {

using TextMap = std::map<std::string, std::string>;
using Nodes = std::vector<document::Node>;

struct CoPilot {
  std::string name = "flyte-copilot-";
  std::string image = "cr.flyte.org/flyteorg/flytecopilot:v0.0.15";
  std::string input_path = "/var/flyte/inputs";
  std::string output_path = "/var/flyte/outputs";
  std::string input_volume = "flyte-inputs";
  std::string output_volume = "flyte-outputs";
  std::string cpu = "500m";
  std::string memory = "128Mi";
  std::string storage;
  // Zero: no limit.
  int64_t download_seconds = 0;
  int64_t upload_seconds = 3600;
  // With {uri} and {path} in their words. Empty: Flyte's own.
  std::vector<std::string> download_command;
  std::vector<std::string> upload_command;
  Nodes env_from;
};

// Nodes are as the API takes them, and null where the profile has none.
struct Section : Settings {
  bool SetsVariable(absl::string_view name) const override {
    return env.contains(std::string(name));
  }
  bool SetsUnknownVariables() const override { return !env_from.empty(); }

  // The N of the cluster's version 1.N. Zero: not stated.
  int minor_version = 0;
  // Whether Flyte's own annotation and amounts apply where the section states none.
  bool flyte_defaults = true;
  // One of pod::kKindChoices, for jobs of several replicas that have no kind yet. May be empty.
  std::string kind;

  // Empty: none is injected.
  std::string finalizer;
  TextMap annotations = {{"cluster-autoscaler.kubernetes.io/safe-to-evict", "false"}};
  TextMap labels;

  TextMap env;
  Nodes env_from;
  // Empty: no default.
  std::string cpu = "1000m";
  std::string memory = "1024Mi";
  document::Node security_context;

  Nodes tolerations;
  std::map<std::string, Nodes> resource_tolerations;
  std::vector<std::string> extended_resources;
  TextMap node_selector;
  document::Node affinity;
  document::Node scheduler_name;
  document::Node pod_security_context;
  document::Node dns_config;
  bool host_network = false;

  Nodes interruptible_tolerations;
  TextMap interruptible_selector;
  document::Node interruptible_requirement;
  document::Node non_interruptible_requirement;

  std::string gpu_resource = "nvidia.com/gpu";
  std::string gpu_label = "k8s.amazonaws.com/accelerator";
  bool gpu_label_is_stated = false;

  CoPilot co_pilot;
};

std::shared_ptr<const Section> LoadSection(const document::Cursor& block,
                                           const LoadOptions& options);

}  // namespace jobglot::site_defaults

#endif  // JOBGLOT_TRANSLATORS_KUBE_SITE_DEFAULTS_SECTION_H_
