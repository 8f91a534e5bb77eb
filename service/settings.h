// Lets each flag also come from the environment, or from one YAML file.
#ifndef JOBGLOT_SERVICE_SETTINGS_H_
#define JOBGLOT_SERVICE_SETTINGS_H_

#include <string>
#include <vector>

#include "CLI/App.hpp"
#include "absl/status/statusor.h"

namespace jobglot::service {

inline constexpr const char* kSettingsFlag = "--settings";

// A flag that the command line leaves out, and that is set elsewhere.
struct Setting {
  std::string flag;
  std::vector<std::string> values;
  // "JOBGLOTD_LISTEN" or "settings.yaml:3".
  std::string origin;
};

// A flag beats a variable, which beats the file; lists are replaced, not joined. `environment` has
// entries "NAME=VALUE". A key or variable that is no flag's is refused, lest a misspelling turn off
// TLS in silence.
absl::StatusOr<std::vector<Setting>> FindSettings(const CLI::App& app,
                                                  const std::vector<std::string>& arguments,
                                                  const std::vector<std::string>& environment);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_SETTINGS_H_
