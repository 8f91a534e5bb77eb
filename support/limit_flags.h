// The flags that set the engine's Limits, which the daemon and the command line share.
#ifndef JOBGLOT_SUPPORT_LIMIT_FLAGS_H_
#define JOBGLOT_SUPPORT_LIMIT_FLAGS_H_

#include <vector>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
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

// Those that bear on one job.
std::vector<CLI::Option*> AddLimitFlags(CLI::App& app, Limits& limits);

void AddBatchLimitFlags(CLI::App& app, Limits& limits);

}  // namespace jobglot::support

#endif  // JOBGLOT_SUPPORT_LIMIT_FLAGS_H_
