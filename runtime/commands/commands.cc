#include "runtime/commands/commands.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/client/client.h"
#include "runtime/contract.h"
#include "runtime/job/manager.h"
#include "runtime/replica/folder.h"

namespace jobglot::run {
namespace {

// Every form of the name is the one in the node list, since only that is sure to resolve.
int PrintHostName(const Words& arguments) {
  const Words node = Split(ReadFileOrNothing(Cat({RuntimeFolder(), "/node"})), '\n');
  if (node.size() != 2) {
    PrintLine({HostName()});
    return EXIT_SUCCESS;
  }
  bool wants_address = false;
  for (const std::string& word : arguments) {
    wants_address |= word.starts_with("--") ? word.find("ip") != std::string::npos
                                            : word.find_first_of("iI") != std::string::npos;
    if (word.starts_with('-')) continue;
    PrintError({"hostname: a job cannot change its node's name"});
    return EXIT_FAILURE;
  }
  PrintLine({node[wants_address ? 1 : 0]});
  return EXIT_SUCCESS;
}

int Skip(const char* command, const Words& arguments) {
  PrintError({"jobglot: skipped '", command, " ", Join(arguments, " "),
              "': the image must provide this software"});
  return EXIT_SUCCESS;
}

constexpr Command kOwnCommandTable[] = {
    {"hostname", PrintHostName},
    {"module", [](const Words& arguments) { return Skip("module", arguments); }},
    {"ml", [](const Words& arguments) { return Skip("ml", arguments); }},
};

}  // namespace

constinit const std::span<const Command> kOwnCommands = kOwnCommandTable;

int Install(const std::string& folder) {
  const std::string target = Cat({folder, "/", contract::kProgramName});
  // It is renamed into place, since an earlier copy may be running.
  const std::string draft = Cat({target, ".", getpid()});
  const std::optional<std::string> program = ReadFile(ProgramPath());
  mkdir(folder.c_str(), 0755);
  if (program && WriteFile(draft, *program, 0700) && chmod(draft.c_str(), 0755) == 0 &&
      rename(draft.c_str(), target.c_str()) == 0) {
    return EXIT_SUCCESS;
  }
  PrintError({"jobglot-run: cannot copy itself to ", target, ": ", LastError()});
  unlink(draft.c_str());
  return EXIT_FAILURE;
}

}  // namespace jobglot::run
