#include "runtime/mpi/mpi.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>

#include "runtime/base/system.h"
#include "runtime/job/manager.h"
#include "runtime/mpi/world.h"

// The bytes of ucx_finalize.c as a shared library. Only the static programs have them.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] const char jobglot_ucx_finalize[], jobglot_ucx_finalize_end[];

namespace jobglot::run::mpi {
namespace {

constexpr char kUcxFinalize[] = "/ucx_finalize.so";
#ifdef __aarch64__
constexpr char kMultiarch[] = "aarch64";
#else
constexpr char kMultiarch[] = "x86_64";
#endif

// How each library's mpirun is told to use the host file and kRemoteShell, whatever manager's
// variables the script has. "@" stands for the private folder, and "#" for the slots of a host that
// a host file names only once, for which Open MPI would otherwise count the machine's cores.
// Without AUTOFORK=0, MPICH starts the first node's ranks itself, and they lack the fix for UCX.
constexpr char kRemoteShellVariables[] =
    "OMPI_MCA_plm=rsh OMPI_MCA_plm_rsh_agent=@/bin/jobglot-ssh "
    "PRTE_MCA_plm=ssh PRTE_MCA_plm_ssh_agent=@/bin/jobglot-ssh "
    "OMPI_MCA_ras=^tm,pbs,lsf,gridengine,slurm PRTE_MCA_ras=^tm,pbs,lsf,gridengine,slurm "
    "OMPI_MCA_orte_default_hostfile=@/hosts OMPI_MCA_orte_set_default_slots=# "
    "PRTE_MCA_prte_default_hostfile=@/hosts PRTE_MCA_prte_set_default_slots=# "
    "I_MPI_HYDRA_BOOTSTRAP=rsh I_MPI_HYDRA_BOOTSTRAP_EXEC=@/bin/jobglot-ssh "
    "HYDRA_BOOTSTRAP=rsh HYDRA_BOOTSTRAP_EXEC=@/bin/jobglot-ssh "
    "I_MPI_HYDRA_HOST_FILE=@/hosts HYDRA_HOST_FILE=@/hosts HYDRA_LAUNCHER_AUTOFORK=0";

// Gives each variable of a list such as "A=1 B=2" its value, unless it has one.
void SetDefaults(Environment& environment, std::string_view list) {
  while (!list.empty()) {
    std::string_view value = ConsumeUntil(list, ' ');
    const std::string_view name = ConsumeUntil(value, '=');
    if (!environment.Has(name)) environment.Set(name, value);
  }
}

// An mpirun starts these through the manager's launcher, and they serve its ranks themselves.
bool IsLauncherDaemon(const Words& command) {
  return !command.empty() && IndexOf(Split("orted prted hydra_pmi_proxy hydra_bstrap_proxy", ' '),
                                     BaseName(command[0])) >= 0;
}

// Nine random digits, which fit an int.
std::string RandomDigits() {
  std::string digits = RandomBytes(9);
  for (char& each : digits) each = '1' + static_cast<unsigned char>(each) % 9;
  return digits;
}

// Whether two of the job's nodes are on one machine, as replicas on Ray may be.
bool NodesShareMachine(const JobState& job) {
  Words addresses;
  for (const Node& node : job.nodes) {
    if (IndexOf(addresses, node.address) >= 0) return true;
    AddWord(addresses, {node.address});
  }
  return addresses.size() > 1 && addresses[0].starts_with("127.");
}

// A container's seccomp profile may forbid the call with which ranks read each other's memory.
bool MayReadOtherProcesses() { return process_vm_readv(getpid(), nullptr, 0, nullptr, 0, 0) == 0; }

// The library is there only if the image needs it, and may be loaded only if it is executable.
void PreloadUcxFinalize(const JobState& job, Environment& environment) {
  std::string list = Cat({job.variables.Get(kFolderVariable), kUcxFinalize});
  if (job.nodes.size() == 1 || access(list.c_str(), X_OK) != 0) return;
  if (environment.Has("LD_PRELOAD")) list = Cat({environment.Get("LD_PRELOAD"), ":", list});
  environment.Set("LD_PRELOAD", list);
  // Otherwise a program with AddressSanitizer refuses to start after another library.
  SetDefaults(environment, "ASAN_OPTIONS=verify_asan_link_order=0");
}

void SendThroughClient(void* client, int rank, int channel, std::string_view data) {
  static_cast<Client*>(client)->SendToChannel(rank, channel, data);
}

// Only MPI libraries read these. PMI_RANK and PMI_SIZE are not among them, because frameworks such
// as Accelerate change their behaviour when they see those.
void OfferWorld(const World& world, Launch& launch, std::vector<Task>& tasks) {
  Environment& shared = launch.environment;
  // A step that is started by a rank inherits these, and a client would prefer them.
  for (const char* version : {"3", "4", "41", "51", "61"}) {
    shared.Unset(Cat({"PMIX_SERVER_URI", version}));
  }
  shared.Unset("PMI_FD");
  shared.Set("PMI_ID", world.pmi_id);
  shared.Set("PMIX_NAMESPACE", world.name);
  shared.Apply("PMIX_SECURITY_MODE=native");
  shared.Apply("PMIX_GDS_MODULE=hash");
  shared.Apply("PMIX_BFROP_BUFFER_TYPE=PMIX_BFROP_BUFFER_NON_DESC");
  // MPICH 5 will not choose between the two protocols by itself.
  SetDefaults(shared, "MPIR_CVAR_PMI_VERSION=1");
  launch.channel_port = true;
  for (int rank = 0; rank < world.size(); ++rank) {
    Words& own = tasks[rank].variables;
    AddWord(own, {"PMI_PORT=127.0.0.1:", kChannelPort});
    AddWord(own, {"PMIX_SERVER_URI21=jobglot.0;tcp4://127.0.0.1:", kChannelPort});
    AddWord(own, {"PMIX_RANK=", rank});
    AddWord(own, {"PMIX_HOSTNAME=", world.hosts[world.ranks[rank].node]});
    if (!launch.channel_variable.empty()) AddWord(own, {"PMI_RANK=", rank});
  }
}

}  // namespace

void AddFiles(std::string_view folder) {
  if (jobglot_ucx_finalize == nullptr) return;
  const std::string libraries = Cat({"/usr/lib/", kMultiarch, "-linux-gnu/lib"});
  for (const char* name : {"mpich.so.12", "ucp.so.0"}) {
    if (access(Cat({libraries, name}).c_str(), F_OK) != 0) return;
  }
  WriteFile(Cat({folder, kUcxFinalize}), {jobglot_ucx_finalize, jobglot_ucx_finalize_end}, 0700);
}

void Prepare(JobState& job) {
  // Containers of one machine see the same CPUs, so binding would put their ranks on the same few.
  SetDefaults(job.variables,
              "OMPI_MCA_hwloc_base_binding_policy=none "
              "PRTE_MCA_hwloc_default_binding_policy=none I_MPI_PIN=off");
  if (!MayReadOtherProcesses()) {
    SetDefaults(job.variables, "OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma");
  }
  // Open MPI names its shared memory and folders after the machine, so nodes on one machine would
  // overwrite each other's. And its usual search for routes finds none to its own address.
  const bool crowded = NodesShareMachine(job);
  if (crowded) {
    SetDefaults(job.variables, "OMPI_MCA_btl=^vader,sm,uct,openib,ofi OMPI_MCA_reachable=weighted");
  }
  const char* scratch = job.variables.Has("TMPDIR") ? job.variables.Get("TMPDIR").data() : "/tmp";
  if (crowded || access(scratch, W_OK) != 0) {
    const std::string_view folder = job.variables.Get(kFolderVariable);
    SetDefaults(job.variables,
                Cat({"OMPI_MCA_orte_tmpdir_base=", folder, " PRTE_MCA_prte_tmpdir_base=", folder}));
  }
  // The script was written for an ordinary user, and a container's user is often root.
  if (geteuid() == 0) {
    SetDefaults(job.variables, "OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1");
  }
}

void PrepareForRemoteShell(JobState& job) {
  Prepare(job);
  // A line for each slot is the one form of host file that Open MPI and MPICH both read.
  std::string hosts;
  int64_t fewest = INT64_MAX;
  for (const Node& node : job.nodes) {
    fewest = std::min(fewest, node.total.cpus);
    for (int64_t slot = 0; slot < node.total.cpus; ++slot) Append(hosts, {node.name, "\n"});
  }
  const std::string folder = Cat({job.variables.Get(kFolderVariable)});
  WriteFile(Cat({folder, "/hosts"}), hosts, 0600);
  SetDefaults(job.variables,
              ReplaceAll(ReplaceAll(kRemoteShellVariables, "@", folder), "#", Cat({fewest})));
}

void PrepareDaemon(const JobState& job, int node, std::string& text, Environment& environment) {
  PreloadUcxFinalize(job, environment);
  // Open MPI 5 hangs if two daemons report one host name. Only its module for Slurm lets a daemon
  // take another name than the machine's.
  const std::string renamed = ReplaceAll(text, R"(prtemca ess "env")", "prtemca ess slurm");
  if (renamed == text || !NodesShareMachine(job)) return;
  text = Cat(
      {"export SLURM_JOBID=0 SLURM_NODEID=0 SLURMD_NODENAME=", job.nodes[node].name, ";", renamed});
}

bool IsType(std::string_view type) {
  return type.empty() || type == "none" || type == "pmi2" || type == "pmix" ||
         type.starts_with("pmix_v");
}

Step::Step(Client& client, std::string_view type, Launch& launch, std::vector<Task>& tasks)
    : client_(client) {
  if (tasks.empty() || (tasks.size() == 1 && type == "none")) return;
  PreloadUcxFinalize(client.job(), launch.environment);
  if (IsLauncherDaemon(tasks[0].command)) return;
  world_ = std::make_unique<World>();
  World& world = *world_;
  world.send = SendThroughClient;
  world.context = &client;
  world.name = Cat({"jobglot-", RandomDigits(), RandomDigits()});
  world.pmi_id = RandomDigits();
  world.forbidden = type == "none";
  world.ranks = std::vector<Rank>(tasks.size());
  std::vector<int> positions(client.job().nodes.size(), -1);
  for (int rank = 0; rank < world.size(); ++rank) {
    int& position = positions[tasks[rank].node];
    if (position < 0) {
      position = world.hosts.size();
      world.hosts.push_back(client.job().nodes[tasks[rank].node].name);
    }
    world.ranks[rank].node = position;
  }
  if (type == "pmi2") {
    launch.channel_variable = "PMI_FD";
    launch.environment.Set("PMI_SIZE", world.size());
    launch.environment.Set("PMI_JOBID", world.name);
  }
  OfferWorld(world, launch, tasks);
}

Step::~Step() = default;

void Step::Handle(const Event& event) {
  if (world_ == nullptr) return;
  World& world = *world_;
  const bool had_failed = !world.failure.empty();
  if (event.kind == Event::kChannel) world.Receive(event.task, event.number, event.data);
  if (event.kind == Event::kExit) world.TaskEnded(event.task, ShellStatus(event.number));
  if (!world.messages.empty()) client_.Print(STDERR_FILENO, world.messages);
  world.messages.clear();
  // While the job stops, each rank keeps its grace period.
  if (had_failed || world.failure.empty() || client_.JobIsStopping()) return;
  client_.Print(STDERR_FILENO, Cat({"srun: error: MPI: ", world.failure, ".\n"}));
  for (int rank = 0; rank < world.size(); ++rank) {
    // A task whose MPI program has died may still be on its way to an exit status.
    if (rank != world.failed_rank || world.failed_status != 0) client_.Signal(SIGKILL, rank);
  }
}

int Step::Status(int of_tasks) const {
  return world_ != nullptr && world_->failed_status != 0 ? world_->failed_status : of_tasks;
}

}  // namespace jobglot::run::mpi
