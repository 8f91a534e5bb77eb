// The command line of a replica, as runtime/contract.h describes it.
#ifndef JOBGLOT_RUNTIME_JOB_SETTINGS_H_
#define JOBGLOT_RUNTIME_JOB_SETTINGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/text.h"

namespace jobglot::run {

struct Settings {
  int64_t time_limit = 0;  // Seconds, or 0 for none.
  int64_t grace = 30;
  int64_t group = 0;
  bool append = false;
  bool no_requeue = false;
  // In the manager's own syntax. Each may be empty.
  std::string nodes, slots, signal, input, output, error;
  std::vector<int> array;  // Every index, in the order given. Empty outside an array.
  std::vector<int> restart_statuses;
  Words unset;
  Environment variables;  // Only those among the settings.

  std::optional<std::string> script;
  Words arguments;  // The script's, or else the program and its own.
};

// `words` are SETTINGS and all that follows it.
bool ParseSettings(const Words& words, Settings& settings, std::string& error);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_JOB_SETTINGS_H_
