#include "runtime/slurm/tasks.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/client/client.h"
#include "runtime/job/launch.h"
#include "runtime/job/manager.h"
#include "runtime/job/state.h"
#include "runtime/slurm/gpu_binding.h"
#include "runtime/slurm/hooks.h"
#include "runtime/slurm/job_variables.h"
#include "runtime/slurm/multi_prog.h"
#include "runtime/slurm/notation.h"
#include "runtime/slurm/option_table.h"
#include "runtime/slurm/options.h"
#include "runtime/slurm/placement.h"
#include "runtime/slurm/step.h"

namespace jobglot::run::slurm {
namespace {

// The options whose values the tasks get in the variables that stand for them.
constexpr Option kExportedOptions[] = {
    "cpus-per-task", "cpus-per-gpu",  "ntasks-per-node", "ntasks-per-core", "threads-per-core",
    "gpus",          "gpus-per-node", "gpus-per-task",   "job-name",
};

// Takes one item off the value of --export. Commas within quotes do not end it.
std::string_view ConsumeExport(std::string_view& list) {
  size_t size = 0;
  for (char quote = 0; size < list.size() && (quote != 0 || list[size] != ','); ++size) {
    if (list[size] == quote) {
      quote = 0;
    } else if (quote == 0 && (list[size] == '"' || list[size] == '\'')) {
      quote = list[size];
    }
  }
  const std::string_view item = list.substr(0, size);
  list.remove_prefix(std::min(size + 1, list.size()));
  return item;
}

// Applies --export. As in Slurm, a variable that srun passes on beats an assignment of the option.
void Export(const Options& options, const Environment& own, Launch& launch) {
  bool all = !options.Has("export");
  Environment listed;
  const std::string items = Cat({options.Text("container-env"), ",", options.Text("export")});
  for (std::string_view rest = items; !rest.empty();) {
    const std::string_view item = ConsumeExport(rest);
    if (EqualsIgnoringCase(item, "NONE")) break;
    all |= EqualsIgnoringCase(item, "ALL");
    if (item.find('=') != std::string_view::npos) listed.Apply(item);
    if (own.Has(item)) listed.Set(item, own.Get(item));
  }
  for (const std::string& entry : own.entries) {
    if (all || entry.starts_with("SLURM")) launch.environment.entries.push_back(entry);
  }
  for (std::string_view value : listed.entries) {
    const std::string_view name = ConsumeUntil(value, '=');
    if (!launch.environment.Has(name)) launch.environment.Set(name, value);
  }
  launch.over_replica_environment = !all;
}

// Whether a file's name differs between tasks or nodes. Those files are opened on the nodes.
bool IsPerTask(std::string_view pattern) {
  if (pattern.find('\\') != std::string_view::npos) return false;
  while (!pattern.empty()) {
    ConsumeUntil(pattern, '%');
    ConsumeNumber(pattern);
    if (!ConsumePrefix(pattern, "%") && pattern.find_first_of("tnN") == 0) return true;
  }
  return false;
}

class TaskMaker {
 public:
  TaskMaker(const Client& client, StepTasks& made, Report& report)
      : client_(client), job_(client.job()), made_(made), report_(report), names_(job_.variables) {}

  bool Make(const Step& step, const Environment& environment) {
    const Options& options = step.front().options;
    Launch& launch = made_.launch;
    launch.InheritFromCaller();
    if (EqualsIgnoringCase(options.Text("propagate"), "NONE")) launch.limits.clear();
    launch.fallback_folder = "/tmp";
    launch.append = options.Text("open-mode").find_first_of("aA") == 0;
    launch.whole_lines = !options.Has("unbuffered") && !options.Has("pty");
    launch.error_prefix = "slurmstepd: error: ";
    launch.pid_variable = "SLURM_TASK_PID";
    Export(options, environment, launch);
    SetStepVariables(step);
    made_.tasks = std::vector<Task>(all_tasks_);
    names_.Set("SLURM_STEP_ID", client_.step());
    for (const Component& component : step) {
      if (!AddComponent(component)) return false;
    }
    return true;
  }

 private:
  static void Set(Environment& variables, std::string_view name, Piece value) {
    variables.Set(Cat({"SLURM_", name}), value);
  }

  void SetStepVariables(const Step& step) {
    Environment& variables = made_.launch.environment;
    Words nodes;
    std::vector<int> counts;
    for (const Component& component : step) {
      for (const int node : component.placement.nodes) nodes.push_back(job_.nodes[node].name);
      for (const int count : component.placement.task_counts) counts.push_back(count);
      all_tasks_ += component.placement.node_of_task.size();
    }
    const std::string list = HostsForVariable(nodes);
    const std::string tasks_per_node = CompressCounts(counts);
    const std::string& address = job_.nodes[client_.here()].address;
    Set(variables, "STEP_ID", client_.step());
    Set(variables, "STEPID", client_.step());
    Set(variables, "STEP_NODELIST", list);
    Set(variables, "STEP_NUM_NODES", nodes.size());
    Set(variables, "STEP_NUM_TASKS", all_tasks_);
    Set(variables, "STEP_TASKS_PER_NODE", tasks_per_node);
    Set(variables, "LAUNCH_NODE_IPADDR", address);
    Set(variables, "SRUN_COMM_HOST", address);
    const int mask = made_.launch.umask;
    Set(variables, "UMASK", Cat({0, mask >> 6 & 7, mask >> 3 & 7, mask & 7}));
    Set(variables, "JOB_ID", job_.variables.Get("SLURM_JOB_ID"));
    Set(variables, "JOBID", job_.variables.Get("SLURM_JOB_ID"));
    if (!step.front().options.Has("preserve-env")) {
      Set(variables, "NTASKS", all_tasks_);
      Set(variables, "NPROCS", all_tasks_);
      Set(variables, "NNODES", nodes.size());
      Set(variables, "TASKS_PER_NODE", tasks_per_node);
    }
    if (!IsHeterogeneous(step) && job_.nodes.back().group == 0) return;
    // To the tasks of a heterogeneous step, the job consists of that step's nodes.
    Set(variables, "JOB_NODELIST", list);
    Set(variables, "NODELIST", list);
    Set(variables, "JOB_NUM_NODES", nodes.size());
    std::vector<int> job_cpus;
    for (const Node& node : job_.nodes) {
      for (const Component& component : step) {
        if (component.request.group != node.group) continue;
        job_cpus.push_back(node.total.cpus);
        break;
      }
    }
    Set(variables, "JOB_CPUS_PER_NODE", CompressCounts(job_cpus));
  }

  // What the component's options say to its tasks.
  Environment OptionVariables(const Component& component, const std::string& binding) const {
    const Options& options = component.options;
    Environment variables;
    for (const Option option : kExportedOptions) {
      if (options.Has(option)) Set(variables, VariableOf(option), options.Text(option));
    }
    if (options.Has("ntasks-per-socket"))
      Set(variables, "NTASKS_PER_SOCKET", options.Number("ntasks-per-socket"));
    if (options.Has("ntasks-per-gpu"))
      Set(variables, "NTASKS_PER_TRES", options.Number("ntasks-per-gpu"));
    if (options.Has("mem-per-gpu")) Set(variables, "MEM_PER_GPU", options.Number("mem-per-gpu"));
    if (options.Has("label")) Set(variables, "LABELIO", 1);
    if (options.Has("overcommit")) Set(variables, "OVERCOMMIT", 1);
    if (component.request.plane > 0) Set(variables, "DIST_PLANESIZE", component.request.plane);
    if (!component.distribution.empty()) Set(variables, "DISTRIBUTION", component.distribution);
    const std::string tres =
        TresPerTask(options.Text("cpus-per-task"), options.Text("gpus-per-task"));
    if (!tres.empty()) Set(variables, "TRES_PER_TASK", tres);
    if (!binding.empty()) Set(variables, "TRES_BIND", binding);
    const std::string_view partition =
        GroupVariable(job_.variables, "SLURM_JOB_PARTITION", component.request.group);
    if (!partition.empty()) Set(variables, "JOB_PARTITION", partition);
    return variables;
  }

  static void SetGpus(const Node& node, uint64_t of_step, std::string_view binding, int local_id,
                      Words& variables) {
    const int count = std::popcount(of_step);
    uint64_t bound = BoundGpus(binding, local_id, count).value_or(0);
    std::string devices;
    for (const std::string& device : node.gpus) {
      if ((of_step & bound & 1) != 0) Append(devices, {devices.empty() ? "" : ",", device});
      bound >>= of_step & 1;
      of_step >>= 1;
    }
    // An empty list hides the node's GPUs, as Slurm's control groups would.
    AddWord(variables, {"CUDA_VISIBLE_DEVICES", node.gpus.empty() ? "" : "=", devices});
    AddWord(variables, {"SLURM_STEP_GPUS", count == 0 ? "" : "=", devices});
    AddWord(variables,
            {"SLURM_GPUS_ON_NODE", count == 0 ? "" : "=", count == 0 ? Piece("") : count});
  }

  void SetCommand(const Component& component, int number, Task& task) const {
    const Options& options = component.options;
    if (options.Has("task-prolog") || options.Has("task-epilog")) {
      const std::string srun = Cat({RuntimeFolder(), "/bin/srun"});
      for (const Piece word :
           Pieces{srun, kHooksFlag, options.Text("task-prolog"), options.Text("task-epilog")}) {
        AddWord(task.command, {word});
      }
    }
    const bool from_file = options.Has("multi-prog");
    if (from_file) {
      for (const std::string& word : ProgramOf(component.programs, number))
        task.command.push_back(word);
    }
    for (size_t at = from_file ? 1 : 0; at < component.command.size(); ++at) {
      task.command.push_back(component.command[at]);
    }
    std::string_view folder = options.Text("container-workdir");
    if (folder.empty()) folder = options.Text("chdir");
    if (!folder.empty())
      Append(task.folder, {folder[0] == '/' ? "" : made_.launch.folder.c_str(),
                           folder[0] == '/' ? "" : "/", folder});
  }

  // The descriptor of a file that srun writes. It is opened only once.
  int Outlet(const std::string& path) {
    if (const int at = IndexOf(open_paths_, path); at >= 0) return open_files_[at];
    const Fd file = OpenLog(path, made_.launch.append);
    const int fd = file ? fcntl(file.get(), F_DUPFD_CLOEXEC, 3) : -1;
    open_paths_.push_back(path);
    open_files_.push_back(fd);
    return fd;
  }

  // Reads the value of -i, -o or -e for the task at hand. Returns the file, or nothing with
  // `own_stream` saying whether the task uses srun's.
  std::string FileOf(std::string_view pattern, int number, bool& own_stream) const {
    const int64_t only = ParseNumber(pattern).value_or(all_tasks_);
    own_stream = pattern.empty() || pattern == "-" || EqualsIgnoringCase(pattern, "all");
    if (own_stream || only < all_tasks_ || EqualsIgnoringCase(pattern, "none")) {
      own_stream |= only == number;
      return {};
    }
    return ExpandFileName(pattern, names_);
  }

  bool RouteOutput(std::string_view pattern, int number, int stream, Destination& destination) {
    std::string file = FileOf(pattern, number, destination.to_client);
    // The job's log gets a copy, since the file may not outlast its node.
    destination.to_log = !file.empty() && !file.starts_with("/dev/");
    if (IsPerTask(pattern)) {
      destination.file.swap(file);
    } else if (!file.empty()) {
      destination.to_client = true;
      const int fd = Outlet(file);
      if (fd < 0)
        return report_.Error(
            {"Could not open ", stream == 1 ? "stdout" : "stderr", " file: ", LastError()});
      stream = fd;
    }
    made_.outlets.push_back(stream);
    return true;
  }

  bool RouteStreams(const Options& options, int number, Task& task) {
    std::string file = FileOf(options.Text("input"), number, task.input_from_client);
    if (IsPerTask(options.Text("input"))) {
      task.input_file.swap(file);
    } else if (!file.empty()) {
      task.input_from_client = true;
      if (made_.input == 0) made_.input = open(file.c_str(), O_RDONLY | O_CLOEXEC);
      if (made_.input < 0) return report_.Error({"Could not open stdin file: ", LastError()});
    }
    if (options.Has("label")) {
      task.label = Cat({Padded(tasks_so_far_ + number, Cat({all_tasks_ - 1}).size(), ' '), ": "});
    }
    const Option error = options.Has("error") ? Option("error") : Option("output");
    const bool merged =
        ParseNumber(options.Text(error)) && options.Text(error) == options.Text("output");
    return RouteOutput(options.Text("output"), number, STDOUT_FILENO, task.output) &&
           RouteOutput(options.Text(error), number, merged ? STDOUT_FILENO : STDERR_FILENO,
                       task.error);
  }

  bool AddComponent(const Component& component) {
    const Placement& placement = component.placement;
    const std::string binding = TresBinding(component.options);
    const Environment shared = OptionVariables(component, binding);

    Words tasks_of_node;
    while (tasks_of_node.size() < placement.nodes.size()) AddWord(tasks_of_node, {});
    for (int id = tasks_so_far_; const int at : placement.node_of_task) {
      Append(tasks_of_node[at], {tasks_of_node[at].empty() ? "" : ",", id++});
    }
    std::vector<int> local_ids(placement.nodes.size());
    for (int number = 0; const int at : placement.node_of_task) {
      const Node& node = job_.nodes[placement.nodes[at]];
      const int local_id = local_ids[at]++;
      Environment variables = shared;
      for (Environment* each : {&variables, &names_}) {
        Set(*each, "PROCID", tasks_so_far_ + number);
        Set(*each, "NODEID", nodes_so_far_ + at);
        each->Set("SLURMD_NODENAME", node.name);
      }
      Set(variables, "TOPOLOGY_ADDR", node.name);
      Set(variables, "LOCALID", local_id);
      Set(variables, "GTIDS", tasks_of_node[at]);
      Set(variables, "CPUS_ON_NODE", placement.resources[at].cpus);
      Task& task = made_.tasks[tasks_so_far_ + number];
      task.node = placement.nodes[at];
      task.variables.swap(variables.entries);
      // A task that is alone on its node is not bound.
      SetGpus(node, placement.resources[at].gpus,
              placement.task_counts[at] > 1 ? binding.c_str() : "", local_id, task.variables);
      SetCommand(component, number, task);
      if (!RouteStreams(component.options, number++, task)) return false;
    }
    nodes_so_far_ += placement.nodes.size();
    tasks_so_far_ += placement.node_of_task.size();
    return true;
  }

  const Client& client_;
  const JobState& job_;
  StepTasks& made_;
  Report& report_;
  Environment names_;  // What the fields of a file's name are taken from.
  int64_t all_tasks_ = 0;
  int nodes_so_far_ = 0;  // Those of the components that are added.
  int tasks_so_far_ = 0;
  Words open_paths_;
  std::vector<int> open_files_;
};

}  // namespace

bool MakeTasks(const Step& step, const Environment& environment, const Client& client,
               StepTasks& made, Report& report) {
  return TaskMaker(client, made, report).Make(step, environment);
}

}  // namespace jobglot::run::slurm
