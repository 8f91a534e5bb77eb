#include "translators/backends/kubernetes/kinds/launcher_variables.h"

#include <array>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/util/message_differencer.h"
#include "translators/backends/kubernetes/kinds/waiting.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/shell/scanner.h"
#include "translators/shell/word_list.h"
#include "translators/shell/words.h"

namespace jobglot::kubernetes {
namespace {

using VariableNames = absl::flat_hash_set<std::string>;

bool IsOfMpi(absl::string_view name) {
  static constexpr auto kPrefixes =
      std::to_array<absl::string_view>({"HYDRA_", "I_MPI_", "OMPI_", "PMIX_", "PRTE_"});
  return absl::c_any_of(kPrefixes, [&](auto prefix) { return absl::StartsWith(name, prefix); });
}

// A command adds to such a variable, so it does not count as one side's alone.
bool IsListOfFolders(absl::string_view name) { return absl::EndsWith(name, "PATH"); }

bool NamesLauncher(const shell::Word& word) {
  static constexpr shell::WordList kLaunchers =
      "deepspeed horovodrun mpiexec mpirun orterun prterun";
  const absl::string_view name = shell::FileNameOf(word.value);
  return shell::IsAmong(name.substr(0, name.find('.')), kLaunchers);
}

// Also through a wrapper, as in `tini -- mpirun`, but not where it is only named or asked about.
bool CallsLauncher(const shell::Command& command) {
  return absl::c_any_of(command.words, NamesLauncher) &&
         !shell::IsAmong(command.name, "echo printf") &&
         !shell::IsAmong(command.words.back().value, "--help --version -V -h -version") &&
         (command.words.size() == 1 || !NamesLauncher(command.words.back()));
}

bool HasShortFlag(const shell::Command& command, char letter) {
  return absl::c_any_of(command.arguments(), [&](const shell::Word& word) {
    return absl::StartsWith(word.value, "-") && absl::StrContains(word.value, letter);
  });
}

// Whether the command may give mpirun variables other than its plain assignments.
bool ExportsUnseen(const shell::Command& command) {
  if (command.unseen_script != nullptr)
    return shell::IsAmong(command.name, ". source") || CallsLauncher(command);
  if (command.name == "export") return command.arguments().size() > command.assignments.size();
  if (command.name == "set")
    return HasShortFlag(command, 'a') ||
           (!command.arguments().empty() && command.words.back().value == "allexport");
  return shell::IsAmong(command.name, "eval module") ||
         shell::IsAmong(command.name, shell::kEnvironmentManagers) ||
         (shell::IsAmong(command.name, "declare local typeset") && HasShortFlag(command, 'x'));
}

std::string NameIn(const shell::Word& assignment) {
  return assignment.value.substr(0, assignment.value.find('='));
}

void AddExported(const shell::Command& command, VariableNames& names) {
  const auto add = [&](const shell::Word& assignment) {
    if (!IsListOfFolders(NameIn(assignment))) names.insert(NameIn(assignment));
  };
  if (command.name == "export" || CallsLauncher(command))
    absl::c_for_each(command.assignments, add);
  if (command.name != "env" || command.in_task) return;
  for (const shell::Word& word : command.arguments()) {
    if (NamesLauncher(word)) break;
    if (absl::StrContains(word.value, '=')) add(word);
  }
}

// Those that mpirun passes on, or that only say where it starts ranks.
void AddUsedByMpirun(const shell::Command& command, VariableNames& names) {
  static constexpr shell::WordList kOptionsOfPlacement =
      "-c -n -N -np --np -npernode --npernode -H -host --host -hostfile --hostfile --map-by";
  const bool is_mpirun = CallsLauncher(command);
  for (size_t i = 1; i < command.words.size(); ++i) {
    const std::string& option = command.words[i - 1].value;
    if (option == "-x") names.insert(NameIn(command.words[i]));
    if (!is_mpirun || !shell::IsAmong(option, kOptionsOfPlacement)) continue;
    for (const absl::string_view name :
         absl::StrSplit(command.words[i].source, absl::ByAnyChar("\"'${}():*+/ ")))
      names.emplace(name);
  }
}

}  // namespace

bool IsLaunchersOwn(const v1::EnvVar& variable, const v1::Job& job) {
  return variable.name() != "PATH" &&
         absl::c_none_of(job.groups(1).containers(0).env(), [&](const v1::EnvVar& each) {
           return google::protobuf::util::MessageDifferencer::Equals(each, variable);
         });
}

std::vector<std::string> WorkersVariablesInLauncher(const v1::Job& job) {
  const v1::Container& launcher = job.groups(0).containers(0);
  std::vector<std::string> names;
  for (const v1::EnvVar& variable : job.groups(1).containers(0).env()) {
    const std::string& name = variable.name();
    if (IsShellName(name) && !IsOfMpi(name) && !IsListOfFolders(name) &&
        !HasNamed(launcher.env(), name) &&
        (Mentions(launcher, "$" + name) || Mentions(launcher, "${" + name)))
      names.push_back(name);
  }
  return names;
}

bool HasVariablesOfItsOwn(const v1::Job& job) {
  const v1::Container& launcher = job.groups(0).containers(0);
  VariableNames own;
  for (const v1::EnvVar& variable : launcher.env()) {
    if (IsLaunchersOwn(variable, job)) own.insert(variable.name());
  }
  VariableNames of_mpirun;
  bool launches = false;
  bool exports_unseen = false;
  const std::string text = ShellTextOf(launcher);
  shell::Scan({.text = text}, [&](const shell::Command& command) {
    launches |= CallsLauncher(command);
    exports_unseen |= !command.in_task && ExportsUnseen(command);
    AddExported(command, own);
    AddUsedByMpirun(command, of_mpirun);
  });
  const auto reaches_ranks = [&](const std::string& name) {
    return !IsOfMpi(name) && !of_mpirun.contains(name);
  };
  return !launches || exports_unseen || absl::c_any_of(own, reaches_ranks);
}

}  // namespace jobglot::kubernetes
