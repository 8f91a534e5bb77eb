// The flags that set a config::Policy, which the daemon and `jobglot config check` share.
#ifndef JOBGLOT_SUPPORT_POLICY_FLAGS_H_
#define JOBGLOT_SUPPORT_POLICY_FLAGS_H_

#include "CLI/App.hpp"
#include "translators/config/policy.h"

namespace jobglot::support {

void AddPolicyFlags(CLI::App& app, config::Policy& policy);

}  // namespace jobglot::support

#endif  // JOBGLOT_SUPPORT_POLICY_FLAGS_H_
