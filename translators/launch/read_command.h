// Reads the command that starts one container.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_READ_COMMAND_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_READ_COMMAND_H_

#include <cstddef>
#include <vector>

#include "jobglot/v1/job.pb.h"
#include "translators/launch/shell_text.h"
#include "translators/launch/site.h"

namespace jobglot::launch {

struct Command {
  Runtime runtime = Runtime::kNone;
  std::vector<Word> program;
  std::vector<Word> args;
};

// The inverse of WriteContainer, for the statement's words from `first` on. The runtime's options
// go to `container`, where a mount names its volume's variable.
Command ParseCommand(const Statement& statement, size_t first, v1::Container& container);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_READ_COMMAND_H_
