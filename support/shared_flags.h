// The flags that the daemon and the command line share: the engine's Limits, and the config::Policy
// for teams' sources.
#ifndef JOBGLOT_SUPPORT_SHARED_FLAGS_H_
#define JOBGLOT_SUPPORT_SHARED_FLAGS_H_

#include <vector>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "translators/config/source.h"
#include "translators/core/limits.h"

namespace jobglot::support {

inline constexpr const char* kLimitsGroup = "Limits";

template <typename Number>
CLI::Option* AddLimitFlag(CLI::App& app, const char* name, Number& limit, const char* help,
                          int highest = 1 << 30) {
  return app.add_option(name, limit, help)
      ->type_name("N")
      ->check(CLI::Range(1, highest).description(""))
      ->capture_default_str();
}

// The limits on one job. AddBatchLimitFlags adds those on a call with many.
std::vector<CLI::Option*> AddLimitFlags(CLI::App& app, Limits& limits);

void AddBatchLimitFlags(CLI::App& app, Limits& limits);

void AddPolicyFlags(CLI::App& app, config::Policy& policy);

}  // namespace jobglot::support

#endif  // JOBGLOT_SUPPORT_SHARED_FLAGS_H_
