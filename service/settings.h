// Lets each flag also come from a JOBGLOTD_ variable, or from one YAML file.
#ifndef JOBGLOT_SERVICE_SETTINGS_H_
#define JOBGLOT_SERVICE_SETTINGS_H_

#include <optional>

#include "CLI/App.hpp"

namespace jobglot::service {

// Adds --settings to `app` and parses. A flag beats a variable, which beats the file; lists are
// replaced, not joined. An unknown key or variable is refused, so that a misspelling cannot turn
// TLS off unnoticed. Returns the exit status, unless the daemon is to start.
std::optional<int> ParseWithSettings(CLI::App& app, int argc, const char* const* argv);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_SETTINGS_H_
