// srun: waits for a step's resources, starts its tasks and follows them to their end.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/client/client.h"
#include "runtime/job/state.h"
#include "runtime/mpi/mpi.h"
#include "runtime/slurm/commands.h"
#include "runtime/slurm/hooks.h"
#include "runtime/slurm/job_variables.h"
#include "runtime/slurm/options.h"
#include "runtime/slurm/placement.h"
#include "runtime/slurm/step.h"
#include "runtime/slurm/tasks.h"

namespace jobglot::run::slurm {
namespace {

// Slurm's default for KillWait: the time between SIGTERM and SIGKILL.
constexpr int64_t kKillWaitMs = 30'000;
// How long a step waits for resources before it says so.
constexpr int64_t kSilentWaitMs = 60'000;

// Prints the answer to an option such as --version, if there is one.
bool AnswerQuestion(const Options& options) {
  if (options.Has("version")) {
    PrintLine({kVersionLine});
  } else if (options.Has("help") || options.Has("usage")) {
    PrintLine(
        {"Usage: srun [OPTION...] COMMAND [ARGUMENT...] [ : [OPTION...] COMMAND...]\n"
         "This is Jobglot's srun. It takes the options of ",
         kVersionLine, "."});
  } else if (options.Text("mpi") == "list") {
    WriteAll(STDOUT_FILENO, Cat({"MPI plugin types are...\n", mpi::kTypeList}));
  } else {
    return false;
  }
  return true;
}

// Text that is equal for steps that ask for the same.
std::string ShapeOf(const Step& step) {
  std::string shape;
  for (const Component& component : step) {
    const Request& request = component.request;
    const Demand& demand = request;
    static_assert(std::has_unique_object_representations_v<Demand>);
    shape.append(reinterpret_cast<const char*>(&demand), sizeof demand);
    for (const int node : request.required) Append(shape, {"+", node});
    for (const int node : request.excluded) Append(shape, {"-", node});
    shape += ':';
  }
  return shape;
}

bool HoldStep(const Step& step, int cursor, Client& client) {
  std::vector<Resources> shares(client.job().nodes.size());
  for (const Component& component : step) {
    const Placement& placement = component.placement;
    for (size_t at = 0; at < placement.nodes.size() && !component.request.overlap; ++at) {
      shares[placement.nodes[at]] = placement.resources[at];
    }
  }
  return client.Hold(shares, cursor);
}

void PrintReport(Report& report) {
  WriteAll(STDERR_FILENO, report.text);
  report.text.clear();
}

// When a waiting step gives up or says that it waits.
int64_t EndOfFirstWait(int64_t patience_seconds, bool quiet) {
  if (patience_seconds > 0) return NowMs() + patience_seconds * 1000;
  return quiet ? kNever : NowMs() + kSilentWaitMs;
}

// Places the step, and waits if it must. One that would not fit an idle job fails at once.
bool AwaitResources(Step& step, Client& client, Report& report) {
  const JobState& job = client.job();
  const Options& options = step.front().options;
  const std::string_view id = job.variables.Get("SLURM_JOB_ID");
  const int64_t patience = options.Number("immediate");
  const bool quiet = options.Has("quiet");
  const std::string shape = ShapeOf(step);
  int64_t deadline = kNever;
  for (bool waited = false;; waited = true) {
    if (!client.AwaitTurn(shape, deadline)) {
      if (NowMs() < deadline) break;
      if (patience > 0) return report.Unable(job, kNodesBusy);
      report.Info({"Job ", id, " step creation temporarily disabled, retrying (", kNodesBusy, ")"});
      PrintReport(report);
      deadline = kNever;
      continue;
    }
    int cursor = job.cursor;
    if (PlaceStep(job, false, cursor, step) == nullptr && HoldStep(step, cursor, client)) {
      if (waited && !quiet) report.Info({"Step created for StepId=", id, ".", client.step()});
      return true;
    }
    cursor = job.cursor;
    if (const char* obstacle = PlaceStep(job, true, cursor, step))
      return report.Unable(job, obstacle);
    // Slurm takes one second to mean none.
    if (patience == 1) return report.Unable(job, kNodesBusy);
    if (!waited) deadline = EndOfFirstWait(patience, quiet);
  }
  if (const Event event = client.Next(0); event.kind == Event::kSignal) {
    report.Info({"Cancelled pending job step with signal ", event.number});
  }
  return report.Unable(job, "Job/step already completing or completed");
}

// Passes a running step's output and signals on, and ends it where its options say so.
class Follower {
 public:
  Follower(Client& client, const Options& options, const StepTasks& made)
      : client_(client),
        options_(options),
        made_(made),
        id_(Cat({client.job().variables.Get("SLURM_JOB_ID"), ".", client.step()})) {
    if (options.Number("time") > 0) limit_at_ = NowMs() + options.Number("time") * 60'000;
  }

  // Returns srun's exit status.
  int Follow(mpi::Step& mpi) {
    while (true) {
      const Event event = client_.Next(std::min({limit_at_, wait_at_, kill_at_}));
      mpi.Handle(event);
      switch (event.kind) {
        case Event::kOutput:
          client_.Print(made_.outlets[2 * event.task + (event.number == 1 ? 0 : 1)], event.data);
          break;
        case Event::kExit:
          OnExit(event.task, event.number);
          break;
        case Event::kSignal:
          OnSignal(event.number);
          break;
        case Event::kDone:
          return mpi.Status(Status());
        case Event::kLost:
          Say({"error: the job has ended before StepId=", id_});
          return std::max(Status(), 1);
        default:
          break;
      }
      OnTime();
    }
  }

 private:
  // A death by a signal outranks any exit status.
  int Status() const { return worst_signal_ > 0 ? 128 + worst_signal_ : worst_status_; }

  void Say(Pieces pieces) { client_.Print(STDERR_FILENO, Cat({"srun: ", Cat(pieces), "\n"})); }

  void Terminate() {
    if (terminating_) return;
    terminating_ = true;
    Say({"Terminating StepId=", id_});
    client_.Signal(SIGCONT);
    client_.Signal(SIGTERM);
    kill_at_ = NowMs() + kKillWaitMs;
  }

  void OnExit(int task, int status) {
    if (!has_exit_ && options_.Number("wait") > 0)
      wait_at_ = NowMs() + options_.Number("wait") * 1000;
    has_exit_ = true;
    if (status == 0) return;
    const std::string what =
        Cat({"error: ", client_.job().nodes[made_.tasks[task].node].name, ": task ", task, ": "});
    if (WIFSIGNALED(status)) {
      worst_signal_ = std::max(worst_signal_, WTERMSIG(status));
      Say({what, strsignal(WTERMSIG(status)), WCOREDUMP(status) ? " (core dumped)" : ""});
    } else {
      worst_status_ = std::max(worst_status_, WEXITSTATUS(status));
      Say({what, "Exited with exit code ", WEXITSTATUS(status)});
    }
    if (options_.Number("kill-on-bad-exit") > 0 && !client_.JobIsStopping()) Terminate();
  }

  void OnSignal(int signal) {
    if (signal == SIGUSR1 || signal == SIGUSR2) return client_.Signal(signal);
    if (signal == SIGINT) {
      const bool aborts = options_.Has("quit-on-interrupt") || NowMs() < abort_until_;
      abort_until_ = NowMs() + 1000;
      if (!aborts && !options_.Has("disable-status"))
        return Say({"interrupt (one more within 1 sec to abort)"});
      Say({"sending Ctrl-C to StepId=", id_});
      client_.Signal(SIGINT);
      if (!aborts) return;
    } else if (signal == SIGALRM || (signal == SIGTERM && client_.JobIsStopping())) {
      return;  // A job that stops has signalled the tasks itself, and gives them time.
    }
    Say({"forcing job termination"});
    client_.Signal(SIGKILL);
  }

  void OnTime() {
    const int64_t next = std::min({limit_at_, wait_at_, kill_at_});
    if (next == kNever || NowMs() < next) return;
    if (next == limit_at_) {
      limit_at_ = kNever;
      Say({"error: *** STEP ", id_, " CANCELLED DUE TO TIME LIMIT ***"});
      return Terminate();
    }
    if (next == wait_at_) Say({"First task exited ", options_.Number("wait"), "s ago"});
    wait_at_ = kill_at_ = kNever;
    client_.Signal(SIGKILL);
  }

  Client& client_;
  const Options& options_;
  const StepTasks& made_;
  const std::string id_;
  int worst_status_ = 0;
  int worst_signal_ = 0;
  bool has_exit_ = false;
  bool terminating_ = false;
  int64_t limit_at_ = kNever;  // When --time is up.
  int64_t wait_at_ = kNever;   // When --wait is up.
  int64_t kill_at_ = kNever;   // When SIGKILL follows SIGTERM.
  int64_t abort_until_ = 0;    // Until when a second SIGINT ends the step.
};

int RunStep(const Words& arguments, Report& report) {
  const Environment environment = Environment::Current();
  Step step;
  if (!ReadStep(arguments, environment, step, report)) return report.status;
  const Options& options = step.front().options;
  if (AnswerQuestion(options)) return 0;
  Client client;
  if (std::string error; !client.Connect(error)) return !report.Error({error});
  if (!ResolveStep(environment, client.job(), step, report)) return report.status;
  if (options.Has("pty")) {
    if (isatty(STDIN_FILENO)) return !report.Error({"--pty", kNeedsSlurm});
    report.Error({"Not using a pseudo-terminal, disregarding --pty option"});
  }
  PrintReport(report);

  client.CatchSignals({SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM});
  // As on Slurm, a step runs on once nothing reads its output.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  StepTasks made;
  if (!AwaitResources(step, client, report) ||
      !MakeTasks(step, environment, client, made, report)) {
    return report.status;
  }
  PrintReport(report);
  RunStepHook(options.Text("prolog"), step.front().command);
  mpi::Step mpi(client, options.Text("mpi"), made.launch, made.tasks);
  client.Start(made.launch, made.tasks);
  client.ForwardInput(made.input);
  const int status = Follower(client, options, made).Follow(mpi);
  client.Flush();
  RunStepHook(options.Text("epilog"), step.front().command);
  return status;
}

}  // namespace

int Srun(const Words& arguments) {
  if (!arguments.empty() && arguments[0] == kHooksFlag) return RunTaskWithHooks(arguments);
  Report report;
  const int status = RunStep(arguments, report);
  PrintReport(report);
  return status;
}

}  // namespace jobglot::run::slurm
