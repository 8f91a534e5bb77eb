#include "runtime/slurm/step.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/text.h"
#include "runtime/job/state.h"
#include "runtime/mpi/mpi.h"
#include "runtime/slurm/gpu_binding.h"
#include "runtime/slurm/job_variables.h"
#include "runtime/slurm/notation.h"
#include "runtime/slurm/option_table.h"
#include "runtime/slurm/options.h"
#include "runtime/slurm/placement.h"
#include "runtime/slurm/request.h"

namespace jobglot::run::slurm {
namespace {

constexpr size_t kMostComponents = 128;

// Adds a component for the options that start at `at`, and moves `at` to its command.
bool ReadComponent(const Words& arguments, size_t& at, const Environment& environment,
                   int64_t group, Step& step, Report& report) {
  step.emplace_back();
  step.back().request.group = group;
  Options& options = step.back().options;
  if (step.size() > 1) options = step[step.size() - 2].options;
  for (int row = 0; row < kFirstLastingOption.row; ++row) options.Clear(Option(row));
  if (!options.ReadVariables(environment, group, report)) return false;
  const int64_t cpus_of_job = options.Number("cpus-per-task");
  if (!options.ReadArguments(arguments, at, report)) return false;
  if (cpus_of_job > 0 && options.Number("cpus-per-task") > cpus_of_job) {
    report.Info({"Job step's --cpus-per-task value exceeds that of job (",
                 options.Number("cpus-per-task"), " > ", cpus_of_job,
                 "). Job step may never run."});
  }
  return true;
}

// Refuses the options that need more of Slurm than there is here.
bool CheckSupport(const Options& options, Report& report) {
  for (int row = kFirstRefusedOption.row; row < kFirstIgnoredOption.row; ++row) {
    if (!options.Has(Option(row))) continue;
    return report.Error({"--", NameOf(Option(row)), kNeedsSlurm, "; remove the option"});
  }
  for (std::string_view mounts = options.Text("container-mounts"); !mounts.empty();) {
    std::string_view mount = ConsumeUntil(mounts, ',');
    const std::string_view source = ConsumeUntil(mount, ':');
    const std::string_view target = ConsumeUntil(mount, ':');
    if (target.empty() || target == source) continue;
    report.Warn({"--container-mounts does not mount ", source, " at ", target,
                 ": tasks run in the job's own container, with its volumes"});
  }
  return true;
}

}  // namespace

bool ReadStep(const Words& arguments, const Environment& environment, Step& step, Report& report) {
  size_t without_command = 0;  // From this one on, the components wait for a command.
  for (size_t at = 0, section = 0; at <= arguments.size(); ++at, ++section) {
    // The groups come first, since they decide which variables count.
    const size_t start = at;
    Options typed;
    if (!typed.ReadArguments(arguments, at, report)) return false;
    std::string_view list = typed.Text("het-group");
    if (list.size() > 1 && list.front() == '[') list = list.substr(1, list.size() - 2);
    Words groups;
    if (!ExpandHosts(Cat({"[", typed.Has("het-group") ? Piece(list) : section, "]"}), groups) ||
        groups.size() + step.size() > kMostComponents) {
      return report.Error({"Invalid --het-group value: ", list});
    }
    SortHosts(groups);
    for (const std::string& group : groups) {
      at = start;
      const int64_t number = ParseNumber(group).value_or(kMostComponents);
      if (number >= int64_t{kMostComponents}) {
        return report.Error({"Invalid --het-group value: ", list});
      }
      if (!ReadComponent(arguments, at, environment, number, step, report)) return false;
    }
    const size_t command = at;
    for (; at < arguments.size() && arguments[at] != ":"; ++at) {
      for (size_t each = without_command; each < step.size(); ++each) {
        step[each].command.push_back(arguments[at]);
      }
    }
    if (at > command) without_command = step.size();
  }
  return true;
}

bool ResolveStep(const Environment& environment, const JobState& job, Step& step, Report& report) {
  const int last_group = job.nodes.back().group;
  // In an ordinary job, the components of a step divide its nodes between them.
  const bool divides_nodes = last_group == 0 && step.size() > 1;
  for (Component& component : step) {
    const Options& options = component.options;
    int64_t& group = component.request.group;
    if (divides_nodes) group = 0;
    if (group > last_group) {
      return report.Error({"Attempt to run a job step with het group value of ", group,
                           ", but the job allocation has maximum value of ", last_group});
    }
    if (component.command.empty()) return report.Fatal({"No command given to execute."});
    if (options.Has("jobid") && !NamesJob(options.Text("jobid"), job)) {
      return report.Error({"Unable to confirm allocation for job ", options.Text("jobid"),
                           ": Invalid job id specified"});
    }
    if (!CheckSupport(options, report) ||
        !MakeRequest(environment, job, divides_nodes, component, report)) {
      return false;
    }
    if (!BoundGpus(TresBinding(options), 0, 1)) return report.Invalid("gpu-bind");
    if (!mpi::IsType(options.Text("mpi"))) {
      return report.Error(
          {"Invalid MPI type '", options.Text("mpi"), "', --mpi=list for acceptable types"});
    }
    const std::string_view mode = options.Text("open-mode");
    if (options.Has("open-mode") && mode.find_first_of("aAtT") != 0) {
      return report.Invalid("open-mode");
    }
  }
  return true;
}

const char* PlaceStep(const JobState& job, bool on_idle_job, Step& step) {
  int cursor = job.cursor;
  for (Component& component : step) {
    std::vector<int>& excluded = component.request.excluded;
    const size_t own = excluded.size();
    for (const Component* earlier = step.data(); earlier != &component; ++earlier) {
      for (const int node : earlier->placement.nodes) excluded.push_back(node);
    }
    const char* obstacle = Place(job, component.request, on_idle_job, cursor, component.placement);
    excluded.erase(excluded.begin() + own, excluded.end());
    if (obstacle != nullptr) return obstacle;
    cursor = component.placement.nodes.back() + 1;
  }
  return nullptr;
}

}  // namespace jobglot::run::slurm
