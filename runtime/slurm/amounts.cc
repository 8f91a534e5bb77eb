#include "runtime/slurm/amounts.h"

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "runtime/base/text.h"
#include "runtime/job/state.h"
#include "runtime/slurm/job_variables.h"
#include "runtime/slurm/notation.h"
#include "runtime/slurm/option_table.h"
#include "runtime/slurm/options.h"
#include "runtime/slurm/placement.h"

namespace jobglot::run::slurm {
namespace {

struct Rivals {
  enum Rule : uint8_t {
    kTypedWins,  // Both may not be typed. Otherwise a typed one wins, or else the first.
    kNotBothTyped,
    kNotBoth,
  };
  Option first, second;
  Rule rule;
};
constexpr Rivals kRivals[] = {
    {"mem", "mem-per-cpu", Rivals::kTypedWins},
    {"mem-per-gpu", "mem", Rivals::kTypedWins},
    {"mem-per-gpu", "mem-per-cpu", Rivals::kTypedWins},
    {"cpus-per-task", "cpus-per-gpu", Rivals::kTypedWins},
    {"exclusive", "oversubscribe", Rivals::kNotBothTyped},
    {"exclusive", "overlap", Rivals::kNotBothTyped},
    {"verbose", "quiet", Rivals::kNotBoth},
    {"gpus-per-task", "ntasks-per-gpu", Rivals::kNotBoth},
    {"ntasks-per-node", "ntasks-per-gpu", Rivals::kNotBoth},
    {"exact", "whole", Rivals::kNotBoth},
    {"exclusive", "whole", Rivals::kNotBoth},
};

bool SpreadTresPerTask(Options& options, Report& report) {
  const Options::Source source = options.source("tres-per-task");
  for (std::string_view items = options.Text("tres-per-task"); !items.empty();) {
    std::string_view item = ConsumeUntil(items, ',');
    const bool cpu = ConsumePrefix(item, "cpu");
    const bool gpu = !cpu && (ConsumePrefix(item, "gres/gpu") || ConsumePrefix(item, "gres:gpu"));
    if (!(cpu || gpu) || !(ConsumePrefix(item, "=") || ConsumePrefix(item, ":"))) {
      return report.Fatal({"Invalid TRES for --tres-per-task: ", options.Text("tres-per-task")});
    }
    const Option option = cpu ? Option("cpus-per-task") : Option("gpus-per-task");
    if (source == Options::kCommandLine && options.Typed(option)) {
      return report.Fatal({"--tres-per-task and --", NameOf(option), " are mutually exclusive"});
    }
    if (source > options.source(option) && !options.Set(option, item, source, report)) return false;
  }
  return true;
}

// Applies --gres. Other resources than GPUs exist only on the cluster.
void RequestGres(std::string_view items, Request& request, Report& report) {
  while (!items.empty()) {
    std::string_view item = ConsumeUntil(items, ',');
    if (!ConsumePrefix(item, "gres/")) ConsumePrefix(item, "gres:");
    const std::string_view name = ConsumeUntil(item, ':');
    const int64_t count = ParseGpus(item);
    if (name == "gpu") {
      if (count != 0) request.gpus_per_node = count < 0 ? 1 : count;
    } else if (count != 0) {
      report.Warn({"--gres=", name, " is not provided: only GPUs came with the job"});
    }
  }
}

// A step that says nothing of GPUs asks for them as its job did.
void InheritGpus(const JobState& job, Request& request) {
  const auto stated = [&](std::string_view name) {
    return std::max<int64_t>(ParseGpus(GroupVariable(job.variables, name, request.group)), 0);
  };
  request.gpus = stated("SLURM_GPUS");
  request.gpus_per_node = stated("SLURM_GPUS_PER_NODE");
  request.gpus_per_task = stated("SLURM_GPUS_PER_TASK");
  if (request.WantsGpus()) return;
  if (stated("SLURM_NTASKS_PER_GPU") == 0) request.gpus_per_node = stated("SLURM_GPUS_ON_NODE");
}

// Raises the tasks to what --ntasks-per-gpu makes of the GPUs.
void CountTasksOfGpus(int64_t tasks_per_gpu, Request& request) {
  const int64_t gpus = std::min<int64_t>(
      std::max(request.gpus, request.gpus_per_node * request.min_nodes), INT32_MAX);
  request.tasks = std::clamp<int64_t>(gpus * tasks_per_gpu, request.tasks, INT32_MAX);
}

bool RequestGpus(const Options& options, const JobState& job, Request& request, Report& report) {
  request.gpus = options.Number("gpus");
  request.gpus_per_node = options.Number("gpus-per-node");
  request.gpus_per_task = options.Number("gpus-per-task");
  RequestGres(options.Text("gres"), request, report);
  const int64_t tasks_per_gpu = options.Number("ntasks-per-gpu");
  if (tasks_per_gpu > 0 && !request.WantsGpus() &&
      (request.tasks == 0 || request.tasks % tasks_per_gpu != 0)) {
    return report.Error({kBadGpus});
  }
  if (!options.Has("gres") && !options.Has("gpus") && !options.Has("gpus-per-node") &&
      !request.WantsGpus()) {
    InheritGpus(job, request);
  }
  if (request.WantsGpus()) {
    CountTasksOfGpus(tasks_per_gpu, request);
  } else if (tasks_per_gpu > 0) {
    request.tasks_per_gpu = tasks_per_gpu;
    request.gpus = request.tasks / tasks_per_gpu;
  }
  return true;
}

}  // namespace

bool ResolveAmounts(Options& options, Report& report) {
  if (options.Typed("gpus") && options.Inherited("gpus-per-node")) options.Clear("gpus-per-node");
  if (options.Has("gpus-per-socket")) {
    report.Warn(
        {"Ignoring --gpus-per-socket because it can only be specified at job allocation "
         "time, not during step allocation."});
  }
  if (!SpreadTresPerTask(options, report)) return false;
  for (const auto& [first, second, rule] : kRivals) {
    if (!options.Has(first) || !options.Has(second)) continue;
    if (rule == Rivals::kNotBoth || (options.Typed(first) && options.Typed(second))) {
      return report.Fatal(
          {"--", NameOf(first), " and --", NameOf(second), " are mutually exclusive"});
    }
    if (rule == Rivals::kTypedWins) options.Clear(options.Typed(second) ? first : second);
  }
  return true;
}

bool RequestAmounts(const Options& options, const JobState& job, Request& request, Report& report) {
  request.overlap = options.Has("overlap");
  if (options.Has("external-launcher")) {
    // An MPI launcher's daemons: one on each node, with all that the node has.
    request.overlap = request.overcommit = true;
    request.launcher = true;
    return true;
  }
  request.overcommit = options.Has("overcommit");
  request.cpus_per_task = options.Number("cpus-per-task");
  request.cpus_per_gpu = options.Number("cpus-per-gpu");
  const bool exclusive = options.Has("exclusive") && options.Text("exclusive").empty();
  request.whole = !exclusive && !options.Has("exact") && request.cpus_per_gpu == 0 &&
                  (request.cpus_per_task == 0 || request.overcommit);
  request.memory_per_node = options.Number("mem");
  request.memory_per_cpu = options.Number("mem-per-cpu");
  request.memory_per_gpu = options.Number("mem-per-gpu");

  if (!EqualsIgnoringCase(options.Text("gres"), "none") &&
      !RequestGpus(options, job, request, report)) {
    return false;
  }
  // A step that declines GPUs has no use for the job's --cpus-per-gpu.
  if (options.Has("gres") && !request.WantsGpus()) request.cpus_per_gpu = 0;
  return true;
}

}  // namespace jobglot::run::slurm
