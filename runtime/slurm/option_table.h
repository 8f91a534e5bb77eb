// Every option of srun in Slurm 24.11, and those that the Pyxis plugin adds.
#ifndef JOBGLOT_RUNTIME_SLURM_OPTION_TABLE_H_
#define JOBGLOT_RUNTIME_SLURM_OPTION_TABLE_H_

#include <string_view>

namespace jobglot::run::slurm {

// A row is an option's letter or "-", its kind, a blank, its name, and the variables that stand for
// it. Of those the last wins, and all but the SRUN_ ones lack their prefix SLURM_. The kinds:
//
//   .  no value                  +  a number above zero       M  an amount of memory
//   =  text                      #  a number                  T  a time limit
//   ?  text that may be absent   *  a number, 1 if absent     G  a count of GPUs
//   ^  another name for the row above
inline constexpr std::string_view kOptionTable =
    // These hold for one component of a heterogeneous step.
    "n+ ntasks NPROCS NTASKS\n"
    "N= nodes JOB_NUM_NODES\n"
    "-+ ntasks-per-node NTASKS_PER_NODE\n"
    "-^ tasks-per-node\n"
    "-+ ntasks-per-core NTASKS_PER_CORE\n"
    "-+ ntasks-per-socket\n"
    "-+ ntasks-per-gpu NTASKS_PER_GPU NTASKS_PER_TRES\n"
    "-^ ntasks-per-tres\n"
    "c+ cpus-per-task CPUS_PER_TASK\n"
    "-+ cpus-per-gpu CPUS_PER_GPU\n"
    "-+ threads-per-core THREADS_PER_CORE\n"
    "GG gpus GPUS\n"
    "-G gpus-per-node GPUS_PER_NODE\n"
    "-G gpus-per-task GPUS_PER_TASK\n"
    "-G gpus-per-socket\n"
    "-= gres STEP_GRES GRES\n"
    "-= tres-per-task TRES_PER_TASK\n"
    "-= gpu-bind GPU_BIND\n"
    "-= tres-bind TRES_BIND\n"
    "-M mem-per-cpu MEM_PER_CPU\n"
    "-M mem-per-gpu MEM_PER_GPU\n"
    "m= distribution DISTRIBUTION\n"
    "w= nodelist\n"
    "F= nodefile\n"
    "r# relative\n"
    "O. overcommit OVERCOMMIT\n"
    "s. oversubscribe\n"
    "-? exclusive EXCLUSIVE\n"
    "-= het-group\n"
    "-^ pack-group\n"
    // These also hold for the components after it.
    "x= exclude\n"
    "-M mem MEM_PER_NODE\n"
    "-. exact EXACT\n"
    "-. whole\n"
    "-? overlap OVERLAP\n"
    "-? external-launcher EXTERNAL_LAUNCHER\n"
    "I* immediate\n"
    "tT time TIMELIMIT\n"
    "K* kill-on-bad-exit KILL_BAD_EXIT\n"
    "W# wait WAIT\n"
    "D= chdir REMOTE_CWD WORKING_DIR\n"
    "-= export EXPORT_ENV SRUN_EXPORT_ENV\n"
    "E. preserve-env\n"
    "-? propagate\n"
    "J= job-name JOB_NAME\n"
    "-= jobid JOB_ID\n"
    "i= input STDINMODE SRUN_INPUT\n"
    "o= output STDOUTMODE SRUN_OUTPUT\n"
    "e= error STDERRMODE SRUN_ERROR\n"
    "-= open-mode OPEN_MODE\n"
    "l. label LABELIO\n"
    "u. unbuffered UNBUFFEREDIO\n"
    "-? pty\n"
    "-= mpi MPI_TYPE\n"
    "-. multi-prog SRUN_MULTI\n"
    "-= prolog PROLOG\n"
    "-= epilog EPILOG\n"
    "-= task-prolog TASK_PROLOG\n"
    "-= task-epilog TASK_EPILOG\n"
    "X. disable-status DISABLE_STATUS\n"
    "-. quit-on-interrupt\n"
    "Q. quiet\n"
    "v. verbose\n"
    "V. version\n"
    "h. help\n"
    "-. usage\n"
    "-= container-workdir\n"
    "-= container-env\n"
    "-= container-mounts\n"
    // These are refused.
    "-? bcast BCAST\n"
    "-= container SRUN_CONTAINER\n"
    "-= container-save\n"
    "-. interactive\n"
    "Z. no-allocate\n"
    "-. test-only\n"
    // These change no result. They ask for a new allocation, which a step never makes, or they bind
    // tasks to cores and tune the hardware, or they describe the container that the job already
    // has.
    "A= account\n-= accel-bind\n-= acctg-freq\n-= autocomplete\n-= bb\n-= bbf\n-= bcast-exclude\n"
    "b= begin\nM= clusters\n-= cluster\n-= cluster-constraint\n-= comment\n-? compress\n"
    "C= constraint\n-= container-id\n-= context\n-. contiguous\nS= core-spec\n-= cores-per-socket\n"
    "-= cpu-bind\n-^ cpu_bind\n-= cpu-freq\n-= deadline\n-. debugger-test\n-= delay-boot\n"
    "d= dependency\n-= extra\nB= extra-node-info\n-= gpu-freq\n-= gres-flags\n-= hint\nH. hold\n"
    "L= licenses\n-= mail-type\n-= mail-user\n-= mcs-label\n-= mem-bind\n-= mincpus\n"
    "-= msg-timeout\n-= network\n-? nice\nk? no-kill\n-? oom-kill-step\np= partition\n-= prefer\n"
    "-= priority\n-= profile\nq= qos\n-. reboot\n-= reservation\n-? resv-ports\n-= segment\n"
    "-? send-libs\n-= signal\n-= slurmd-debug\n-= sockets-per-node\n-. spread-job\n-. stepmgr\n"
    "-= switches\n-= thread-spec\nT= threads\n-= time-min\n-= tmp\n-= treewidth\n-. use-min-nodes\n"
    "-= wckey\n-? x11\n"
    "-= container-image\n-= container-name\n-. container-mount-home\n-. no-container-mount-home\n"
    "-. container-remap-root\n-. no-container-remap-root\n-. container-entrypoint\n"
    "-. no-container-entrypoint\n-. container-entrypoint-log\n-. container-writable\n"
    "-. container-readonly\n";

// A row of the table. It is written as the option's name, which the compiler looks up.
struct Option {
  // NOLINTNEXTLINE(google-explicit-constructor): the conversion is its purpose.
  consteval Option(const char* name) {
    const std::string_view wanted = name;
    // A name that is not in the table runs past its end, which does not compile.
    for (std::string_view rest = kOptionTable;; ++row) {
      if (rest.substr(3, rest.find_first_of(" \n", 3) - 3) == wanted) return;
      rest.remove_prefix(rest.find('\n') + 1);
    }
  }
  constexpr explicit Option(int number) : row(number) {}

  int row = 0;
};

// Where the table's parts begin.
inline constexpr Option kFirstLastingOption = "exclude";
inline constexpr Option kFirstRefusedOption = "bcast";
inline constexpr Option kFirstIgnoredOption = "account";

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_OPTION_TABLE_H_
