// What generated jobs and jobglot-run agree on. Stored jobs depend on it, and `runtime_image` may
// hold a later release than the one that wrote the job, so it only ever grows. This header needs no
// library: the translators include it too.
//
//   jobglot-run slurm SETTINGS --script TEXT [ARGUMENT...]   the first replica runs this script
//   jobglot-run slurm SETTINGS -- PROGRAM [ARGUMENT...]      the first replica runs this program
//   jobglot-run slurm SETTINGS                               a replica that is never the first
//   jobglot-run batch SETTINGS ...                           the same three, without Slurm
//   jobglot-run install FOLDER                               copies itself into FOLDER
//
// SETTINGS is one argument that holds words. Blanks and line breaks separate them, single quotes
// and backslashes quote as in a shell, and nothing is expanded. A word NAME=VALUE is a variable for
// the script, which beats the environment. Any other word is one of the options below.
//
// Under `slurm`, the job's size is in Slurm's own variables, which are among the settings:
// SLURM_JOB_NUM_NODES, SLURM_TASKS_PER_NODE, SLURM_JOB_CPUS_PER_NODE, SLURM_GPUS_ON_NODE and
// SLURM_MEM_PER_NODE, _CPU or _GPU. A heterogeneous job has SLURM_HET_SIZE, and each of them again
// with _HET_GROUP_n. The runtime adds the variables that are known only once the job runs, and
// Slurm's older spellings.
//
// `batch` is for the scripts of other batch managers, and the job's size is in --nodes and --slots.
// The script gets kRemoteCommand on its PATH, an mpirun that reaches all slots, and these:
//
//   JOBGLOT_HOSTS           the first group's nodes, as `hostname` names them, with commas between
//   JOBGLOT_ALL_HOSTS       likewise, the nodes of all groups
//   JOBGLOT_JOB_ID          a number of seven digits, which the elements of an array share
//   JOBGLOT_ARRAY_INDEX     only in an array
//   JOBGLOT_RESTART_COUNT   0 in the first attempt
#ifndef JOBGLOT_RUNTIME_CONTRACT_H_
#define JOBGLOT_RUNTIME_CONTRACT_H_

namespace jobglot::contract {

inline constexpr char kProgramName[] = "jobglot-run";
// Where a container finds the runtime, whether it is mounted or copied there.
inline constexpr char kFolder[] = "/.jobglot";
inline constexpr char kPath[] = "/.jobglot/jobglot-run";
// Where the runtime's own image has it.
inline constexpr char kPathInImage[] = "/jobglot-run";

inline constexpr char kSlurmCommand[] = "slurm";
inline constexpr char kBatchCommand[] = "batch";
inline constexpr char kInstallCommand[] = "install";
inline constexpr char kScriptFlag[] = "--script";
inline constexpr char kProgramFlag[] = "--";

// `jobglot-rsh HOST WORD...` runs a command on a node of the job, with no shell in between. It gets
// the caller's environment, folder and input, and its output and status come back.
inline constexpr char kRemoteCommand[] = "jobglot-rsh";
// The caller's variables that this one names, with spaces between them, stay on its own node.
// With "*", all do but PATH and those of Jobglot and MPI, much as with ssh.
inline constexpr char kLocalVariables[] = "JOBGLOT_LOCAL_VARIABLES";

// For `batch`: how many nodes each group has, as in "2" or "1,4". Without it: 1.
inline constexpr char kNodesOption[] = "--nodes=";
// For `batch`: how many MPI ranks each node has room for, through all groups, as in "4(x2),1".
// Without it: 1 on each.
inline constexpr char kSlotsOption[] = "--slots=";
inline constexpr int kMostSlots = 4096;
// Exit statuses of the script after which the whole job runs again, as in "99" or "1-3,7". They do
// so even with --no-requeue.
inline constexpr char kRestartOnOption[] = "--restart-on=";
// Seconds that one attempt may take. Then every process gets SIGTERM, and SIGKILL after the grace.
inline constexpr char kTimeOption[] = "--time=";
// Seconds between SIGTERM and SIGKILL. Without it: 30.
inline constexpr char kGraceOption[] = "--grace=";
// The value of sbatch's option: [R:][B:]SIGNAL[@SECONDS]. With B: it goes to the script's own
// process. Otherwise it goes to the steps or, under `batch`, to the script's process group.
inline constexpr char kSignalOption[] = "--signal=";
// Files, in sbatch's patterns, that get the script's output as well as the replica's own log does.
// Without --error, --output gets both streams. Without either, no file is written.
// Under `batch` the fields are %j and %A for JOBGLOT_JOB_ID, %a, %N, %u and %%.
inline constexpr char kOutputOption[] = "--output=";
inline constexpr char kErrorOption[] = "--error=";
// The files are added to rather than replaced.
inline constexpr char kAppendOption[] = "--append";
// A file, in sbatch's patterns, that is the script's standard input.
inline constexpr char kInputOption[] = "--input=";
// The indices of the job's array, as in "1-9:2,20".
inline constexpr char kArrayOption[] = "--array=";
// Which component of a heterogeneous job this replica belongs to. Without it: 0.
inline constexpr char kGroupOption[] = "--group=";
// A lost replica fails the job, and `scontrol requeue` is refused.
inline constexpr char kNoRequeueOption[] = "--no-requeue";
// A variable that the target sets by itself, and that Slurm would not. A final "*" stands for any
// rest of a name. The option may be repeated.
inline constexpr char kUnsetOption[] = "--unset=";
// An option of sbatch that has no effect here, and is kept only so that the job can be read back.
inline constexpr char kIgnoredOption[] = "--ignored=";

// How a replica learns its place. The neutral facts are one way: JOBGLOT_RANK (within its group),
// JOBGLOT_HOSTS or JOBGLOT_ALL_HOSTS, and JOBGLOT_ARRAY_INDEX. Without them it is alone.
//
// The pods of one Indexed Job get this variable instead. It holds their DNS name with "*" for the
// index, as in "train-*.train". With N nodes, the pod whose JOB_COMPLETION_INDEX is i has the rank
// i % N in the array's element number i / N. The runtime then sets the neutral facts itself.
inline constexpr char kPodsVariable[] = "JOBGLOT_PODS";
// Text that is unique to the submission. SLURM_JOB_ID is a hash of it.
inline constexpr char kJobIdVariable[] = "JOBGLOT_JOB_ID";
// The key that replicas prove to each other. Without it the job's ID is the key, if that has at
// least kShortestKey characters, as a UID has. A job of several replicas fails without a key.
inline constexpr char kKeyVariable[] = "JOBGLOT_KEY";
inline constexpr int kShortestKey = 32;

// If this variable is set, the manager starts a replica anew that exits with kRestartStatus, and
// counts the restarts in the variable; empty is zero. Otherwise the runtime restarts in place.
inline constexpr char kRestartsVariable[] = "JOBGLOT_RESTARTS";
inline constexpr int kRestartStatus = 199;
// The status of a replica that was itself told to stop before the time limit, and of no other.
// Unless the manager replaces that replica, it must end the job: the others are waiting for it.
inline constexpr int kStoppedStatus = 198;

}  // namespace jobglot::contract

#endif  // JOBGLOT_RUNTIME_CONTRACT_H_
