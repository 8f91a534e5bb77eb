// The commands that belong to no manager. Each returns its exit status.
#ifndef JOBGLOT_RUNTIME_COMMANDS_COMMANDS_H_
#define JOBGLOT_RUNTIME_COMMANDS_COMMANDS_H_

#include <span>
#include <string>

#include "runtime/job/manager.h"

namespace jobglot::run {

// hostname, module and ml.
extern const std::span<const Command> kOwnCommands;

// Copies this program into the folder.
int Install(const std::string& folder);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_COMMANDS_COMMANDS_H_
