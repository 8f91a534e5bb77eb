// The sources that `config check` finds in its files, and the way back from a finding to its line.
#ifndef JOBGLOT_CLIENTS_CLI_CONFIG_INPUTS_H_
#define JOBGLOT_CLIENTS_CLI_CONFIG_INPUTS_H_

#include <map>
#include <string>
#include <vector>

#include "translators/config/findings.h"
#include "translators/config/source.h"
#include "translators/document/node.h"

namespace jobglot::cli {

class ConfigInputs {
 public:
  // Each of `files` is a source itself, unless it is a manifest of ConfigMaps. Those that name no
  // namespace are in `name_space`.
  ConfigInputs(const config::Sources& files, std::string name_space);

  config::Sources sources() const;

  // About the manifests, rather than the configuration in them.
  const config::Findings& findings() const { return findings_; }

  // Makes a ConfigMap's diagnostics point into its manifest.
  void Relocate(v1::ConfigSource& status) const;

 private:
  struct KeyPlace {
    int line = 0;
    // If the value is a `|` block, the line of that `|`. Otherwise zero.
    int block_line = 0;
  };

  struct Embedded {
    config::Source source;
    std::string file;
    int line = 0;
    std::map<std::string, KeyPlace> keys;
  };

  void AddManifest(const std::string& file, const std::string& text,
                   const std::vector<document::Node>& objects, Report& report);
  config::Source SourceOf(const document::Node& config_map) const;

  const std::string name_space_;
  config::Sources plain_;
  // By the source's name.
  std::map<std::string, Embedded> config_maps_;
  config::Findings findings_;
};

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_CONFIG_INPUTS_H_
