// The flags that set a config::Policy, which the daemon and `jobglot config check` share.
#ifndef JOBGLOT_SUPPORT_POLICY_FLAGS_H_
#define JOBGLOT_SUPPORT_POLICY_FLAGS_H_

#include "CLI/App.hpp"
#include "translators/config/policy.h"

namespace jobglot::support {

template <typename Number>
CLI::Option* AddLimitFlag(CLI::App& app, const char* name, Number& limit, const char* help) {
  constexpr int kHighest = 1 << 30;
  return app.add_option(name, limit, help)
      ->type_name("N")
      ->check(CLI::Range(1, kHighest).description(""))
      ->capture_default_str();
}

void AddPolicyFlags(CLI::App& app, config::Policy& policy);

}  // namespace jobglot::support

#endif  // JOBGLOT_SUPPORT_POLICY_FLAGS_H_
