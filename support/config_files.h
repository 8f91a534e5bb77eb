// Finds and reads files of configuration.
#ifndef JOBGLOT_SUPPORT_CONFIG_FILES_H_
#define JOBGLOT_SUPPORT_CONFIG_FILES_H_

#include <map>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "translators/config/source.h"

namespace jobglot::support {

// A file, or a folder that stands for the .yaml, .yml, .json and .txt files in it and below it.
// Hidden entries are passed over, which leaves out the second copy of a mounted ConfigMap's files.
struct ConfigPath {
  std::string path;
  bool from_team = false;
};

// The operator's, then the teams'.
std::vector<ConfigPath> ConfigPaths(absl::Span<const std::string> own,
                                    absl::Span<const std::string> teams = {});

// What can be told of a file without reading it.
struct ConfigEntry {
  bool from_team = false;
  // Changes when the file does, or when a link on the way to it leads elsewhere.
  std::string stamp;
  // Why it cannot be read. Such an entry may also be a folder that cannot be listed.
  std::string error;
  bool missing = false;

  bool operator==(const ConfigEntry&) const = default;
};

// By path. Of two ways to one file the first counts, except that a team's folder stays a team's
// also inside one of the operator's.
std::map<std::string, ConfigEntry> ListConfigFiles(absl::Span<const ConfigPath> paths);

// A file that cannot be read is a source too, which says why.
config::Source ReadConfigFile(const std::string& path, const ConfigEntry& entry);

config::Sources ReadConfigFiles(absl::Span<const ConfigPath> paths);

// For config::Policy: a variable of this process.
std::string OwnVariable(const std::string& name);

}  // namespace jobglot::support

#endif  // JOBGLOT_SUPPORT_CONFIG_FILES_H_
