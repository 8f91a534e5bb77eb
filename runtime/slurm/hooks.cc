#include "runtime/slurm/hooks.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdlib>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/slurm/notation.h"

namespace jobglot::run::slurm {
namespace {

using Strings = std::span<const std::string>;

[[noreturn]] void Become(std::string_view program, Strings arguments,
                         const Environment& variables) {
  const std::string name = Cat({program});
  std::string path;
  if (name.find('/') == std::string::npos) path = FindProgram(name, variables.Get("PATH"));
  // The arguments and the variables, each with a null after them.
  std::vector<const char*> lists(arguments.size() + variables.entries.size() + 3);
  size_t size = 0;
  lists[size++] = name.c_str();
  for (const std::string& argument : arguments) lists[size++] = argument.c_str();
  const size_t first_variable = ++size;
  for (const std::string& entry : variables.entries) lists[size++] = entry.c_str();
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execve((path.empty() ? name : path).c_str(), const_cast<char**>(lists.data()),
         const_cast<char**>(&lists[first_variable]));
  const int error = errno;
  PrintError({"slurmstepd: error: execve(): ", name, ": ", LastError()});
  _exit(error);
}

// Returns the status from wait(). If `printed` is not null, it gets the standard output.
int RunAndWait(std::string_view program, Strings arguments, const Environment& variables,
               std::string* printed) {
  constexpr int kFailure = 1 << 8;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return kFailure;
  const Fd reader(ends[0]);
  Fd writer(ends[1]);
  const pid_t child = _Fork();
  if (child == 0) {
    if (printed != nullptr) dup2(writer.get(), STDOUT_FILENO);
    Become(program, arguments, variables);
  }
  writer.Close();
  char block[512];
  for (ssize_t size = 0; (size = read(reader.get(), block, sizeof block)) > 0;) {
    if (printed != nullptr) printed->append(block, size);
  }
  int status = kFailure;
  if (child > 0) waitpid(child, &status, 0);
  return status;
}

bool IsHook(std::string_view program) {
  return !program.empty() && !EqualsIgnoringCase(program, "none");
}

}  // namespace

int RunTaskWithHooks(const Words& arguments) {
  constexpr int kCommandAt = 3;
  if (arguments.size() <= kCommandAt) return 2;
  Environment variables = Environment::Current();
  if (IsHook(arguments[1])) {
    std::string printed;
    variables.Set("SLURM_SCRIPT_CONTEXT", "prolog_task");
    if (const int status = ShellStatus(RunAndWait(arguments[1], {}, variables, &printed))) {
      PrintError({"slurmstepd: error: --task-prolog failed status=", status});
      return status;
    }
    variables.Unset("SLURM_SCRIPT_CONTEXT");
    for (std::string_view lines = printed; !lines.empty();) {
      std::string_view line = ConsumeUntil(lines, '\n');
      const std::string_view verb = ConsumeUntil(line, ' ');
      while (ConsumePrefix(line, " ")) continue;
      if (verb == "print") PrintLine({line});
      if (verb == "unset") variables.Unset(line);
      if (verb == "export" && line.find('=') != std::string_view::npos) variables.Apply(line);
    }
  }
  const Strings rest = Strings(arguments).subspan(kCommandAt + 1);
  if (!IsHook(arguments[2])) Become(arguments[kCommandAt], rest, variables);
  // Signals reach the task's own process too. This one must live to run the epilog.
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_SETMASK, &signals, nullptr);
  const int status = RunAndWait(arguments[kCommandAt], rest, variables, nullptr);
  variables.Set("SLURM_SCRIPT_CONTEXT", "epilog_task");
  RunAndWait(arguments[2], {}, variables, nullptr);
  if (WIFSIGNALED(status)) {
    sigdelset(&signals, WTERMSIG(status));
    kill(getpid(), WTERMSIG(status));
    sigprocmask(SIG_SETMASK, &signals, nullptr);
  }
  return ShellStatus(status);
}

void RunStepHook(std::string_view program, Strings command) {
  if (IsHook(program)) RunAndWait(program, command, Environment::Current(), nullptr);
}

}  // namespace jobglot::run::slurm
