// What an operator gives the pods of a job, as plain data. Each kind fills this in, and
// provide.cc builds it from what the target has.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_EXPECTATIONS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_EXPECTATIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace jobglot::kubernetes {

// Some of the job's hosts. They are counted through all groups, in order.
struct HostRange {
  int64_t first = 0;
  int64_t count = 1;
  // The text around each host.
  std::string before;
  std::string after;
};

// A variable has one of the three kinds of value.
struct GivenVariable {
  std::string name;
  std::string text;
  // The pod's index in its group, plus this number.
  std::optional<int64_t> index_from;
  // With commas between them.
  std::optional<HostRange> hosts;
};

// A file that lists hosts, or else has a text.
struct HostFile {
  std::string name;
  HostRange hosts;
  bool is_script = false;
  std::string between = "\n";
  std::string text;
};

// The first group has one pod, whose mpirun starts processes on the pods of the second.
struct MpiLaunch {
  int64_t slots = 1;
  bool launcher_is_worker = false;
  // Its mpirun gives the ranks all its variables, as MPICH's and Intel's do.
  bool passes_all_variables = false;
};

struct Expectations {
  // The variables of every pod, and then those of each group's pods. Main containers get them.
  std::vector<GivenVariable> variables;
  std::vector<std::vector<GivenVariable>> group_variables;
  bool init_containers_get_variables = false;

  std::string folder;
  std::vector<HostFile> files;

  std::optional<MpiLaunch> mpi;
  // Lines for the wrapper of the launcher's main container.
  std::string launcher_setup;
  // The job succeeds as soon as any one pod does.
  bool any_pod_decides = false;
  // The operator lets the other pods run on once the job has succeeded.
  bool leaves_pods_running = false;
  // Where one pod is lost or fails, the operator starts all of them again.
  bool restarts_together = false;
};

// Where the pods of one of the operator's groups are, once groups may have been merged.
struct Part {
  // The group that they were, and the one that they are in now.
  int role = 0;
  int group = 0;
  // Their ranks in that group.
  int64_t first = 0;
  int64_t count = 1;
  // If the parts of a group run different commands, its first container holds them one after the
  // other, and these words are this part's. Otherwise `words` is zero.
  int first_word = 0;
  int words = 0;
};

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_EXPECTATIONS_H_
