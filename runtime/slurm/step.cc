#include "runtime/slurm/step.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/list.h"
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

constexpr int64_t kMostComponents = 128;

// Reads the options that start at `at` over those of the component before, and moves `at` to the
// command.
bool ReadOptions(const Words& arguments, size_t& at, const Environment& environment, int group,
                 Options& options, Report& report) {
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

// Gives the words up to the next ":" to the components that have no command yet.
void ReadCommand(const Words& arguments, size_t& at, Step& step) {
  const size_t first = at;
  while (at < arguments.size() && arguments[at] != ":") ++at;
  for (Component& component : step) {
    if (component.command.empty()) component.command = {arguments.data() + first, at - first};
  }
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
  Options options;
  int components = 0;
  for (size_t at = 0, section = 0; at <= arguments.size(); ++at, ++section) {
    // The groups come first, since they decide which variables count.
    const size_t start = at;
    Options typed;
    if (!typed.ReadArguments(arguments, at, report)) return false;
    std::string_view list = typed.Text("het-group");
    if (ConsumePrefix(list, "[")) list = ConsumeUntil(list, ']');
    Words groups;
    bool valid =
        ExpandHosts(Cat({"[", typed.Has("het-group") ? Piece(list) : section, "]"}), groups);
    SortHosts(groups);
    for (const std::string& name : groups) {
      const int64_t group = ParseNumber(name).value_or(kMostComponents);
      valid = valid && group < kMostComponents && ++components <= kMostComponents;
      if (!valid) break;
      at = start;
      if (!ReadOptions(arguments, at, environment, group, options, report)) return false;
      Component& component = AddLast(step);
      component.options = options;
      component.request.group = group;
    }
    if (!valid) return report.Error({"Invalid --het-group value: ", list});
    ReadCommand(arguments, at, step);
  }
  return true;
}

bool ResolveStep(const Environment& environment, const JobState& job, Step& step, Report& report) {
  const int last_group = job.nodes.back().group;
  // In an ordinary job, the components of a step divide its nodes between them.
  const bool divides_nodes = last_group == 0 && IsHeterogeneous(step);
  for (Component& component : step) {
    const Options& options = component.options;
    int64_t& group = component.request.group;
    if (divides_nodes) group = 0;
    if (group > last_group) {
      return report.Error({"Attempt to run a job step with het group value of ", group,
                           ", but the job allocation has maximum value of ", last_group});
    }
    if (component.command.empty()) return report.Fatal({"No command given to execute."});
    const int named = options.Has("jobid") ? GroupWithId(options.Text("jobid"), job) : 0;
    if (named != 0 && named != group) {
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

const char* PlaceStep(const JobState& job, bool on_idle_job, int& cursor, Step& step) {
  std::vector<int> taken;
  for (Component& component : step) {
    const char* obstacle =
        Place(job, component.request, on_idle_job, cursor, taken, component.placement);
    if (obstacle != nullptr) return obstacle;
    for (const int node : component.placement.nodes) taken.push_back(node);
    cursor = taken.back() + 1;
  }
  return nullptr;
}

}  // namespace jobglot::run::slurm
