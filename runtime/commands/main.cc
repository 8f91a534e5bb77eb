// jobglot-run stands in for a batch manager inside a job. See docs/behaviour/runtime.md.
#include <fcntl.h>
#include <unistd.h>

#include <span>
#include <string_view>

#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/batch/manager.h"
#include "runtime/commands/commands.h"
#include "runtime/contract.h"
#include "runtime/job/manager.h"
#include "runtime/mpi/mpi.h"
#include "runtime/replica/run.h"
#include "runtime/slurm/manager.h"

namespace jobglot::run {
namespace {

constexpr int kUsageStatus = 2;
constexpr char kProgramUsage[] =
    R"(Stands in for a batch manager inside a job that Jobglot has translated.

  jobglot-run slurm SETTINGS --script TEXT [ARGUMENT...]   Run a batch script.
  jobglot-run slurm SETTINGS -- PROGRAM [ARGUMENT...]      Run a program in its place.
  jobglot-run slurm SETTINGS                               Only run tasks for the first replica.
  jobglot-run batch SETTINGS ...                           The same, without Slurm.
  jobglot-run install FOLDER                               Copy this program into FOLDER.
  jobglot-run --version)";

int Dispatch(std::string_view name, Words& arguments) {
  for (const auto& commands : {slurm::kManager.commands, batch::kManager.commands, kOwnCommands}) {
    for (const Command& command : commands) {
      if (name == command.name) return command.run(arguments);
    }
  }
  const std::string verb = arguments.empty() ? Cat({}) : arguments[0];
  if (!arguments.empty()) arguments.erase(arguments.begin());
  if (verb == contract::kSlurmCommand) {
    return RunReplica(slurm::kManager, {mpi::AddFiles, mpi::Prepare}, arguments);
  }
  if (verb == contract::kBatchCommand) {
    return RunReplica(batch::kManager, {mpi::AddFiles, mpi::PrepareForRemoteShell}, arguments);
  }
  if (verb == contract::kInstallCommand && arguments.size() == 1) return Install(arguments[0]);
  if (verb == "--version" || verb == "--help") {
    PrintLine({verb == "--help" ? kProgramUsage : "jobglot-run " JOBGLOT_VERSION});
    return 0;
  }
  PrintError({kProgramUsage});
  return kUsageStatus;
}

}  // namespace
}  // namespace jobglot::run

int main(int argc, char** argv) {
  namespace run = jobglot::run;
  // No later descriptor may get the number of a standard stream. MPICH starts srun with one closed.
  int spare = 0;
  while (spare >= 0 && spare <= STDERR_FILENO) spare = open("/dev/null", O_RDWR);
  close(spare);
  run::Words arguments;
  for (int i = 1; i < argc; ++i) arguments.push_back(run::Cat({argv[i]}));
  return run::Dispatch(run::BaseName(argc > 0 ? argv[0] : ""), arguments);
}
