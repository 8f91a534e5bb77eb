// MPI across a job's nodes. See docs/behaviour/mpi.md.
#ifndef JOBGLOT_RUNTIME_MPI_MPI_H_
#define JOBGLOT_RUNTIME_MPI_MPI_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/client/client.h"
#include "runtime/job/launch.h"
#include "runtime/job/state.h"

namespace jobglot::run::mpi {

// Puts what the image's MPI needs into a replica's private folder.
void AddFiles(std::string_view folder);

// Adds the variables that fit the image's mpirun to a container. The job's own values stay.
void Prepare(JobState& job);

// The command with which mpirun starts its daemons where there is no srun.
inline constexpr char kRemoteShell[] = "jobglot-ssh";
// Like Prepare. It also writes a host file, in which each CPU of a node is a slot, and has mpirun
// use that and kRemoteShell.
void PrepareForRemoteShell(JobState& job);

// Adjusts the shell text and the environment with which kRemoteShell starts a daemon on `node`.
void PrepareDaemon(const JobState& job, int node, std::string& text, Environment& environment);

// The values that a launcher's --mpi takes, one on each line.
inline constexpr std::string_view kTypeList = "\tnone\n\tpmi2\n\tpmix\n";
// Whether Step knows the type. Empty stands for the default.
bool IsType(std::string_view type);

struct World;

// Joins the tasks of one step into an MPI world, if they ask for one.
class Step {
 public:
  // Call it just before client.Start. A task's position in `tasks` is its rank.
  Step(Client& client, std::string_view type, Launch& launch, std::vector<Task>& tasks);
  ~Step();

  // Call it with every event. If the world fails, it says why and kills the tasks.
  void Handle(const Event& event);
  // The step's exit status, given the one that its tasks' statuses make.
  int Status(int of_tasks) const;

 private:
  Client& client_;
  std::unique_ptr<World> world_;  // Null if the step needs none.
};

}  // namespace jobglot::run::mpi

#endif  // JOBGLOT_RUNTIME_MPI_MPI_H_
