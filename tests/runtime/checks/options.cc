#include "runtime/slurm/options.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/text.h"
#include "runtime/batch/manager.h"
#include "runtime/contract.h"
#include "runtime/job/manager.h"
#include "runtime/job/settings.h"
#include "runtime/job/state.h"
#include "runtime/slurm/manager.h"
#include "runtime/slurm/notation.h"
#include "runtime/slurm/placement.h"
#include "runtime/slurm/step.h"
#include "tests/runtime/checks/checks.h"

namespace jobglot::run {
namespace {

// Larger jobs take no other paths, and would make each try slow.
constexpr size_t kMostCheckedNodes = 64;

JobState JobOf(const Manager& manager, const Settings& settings, const Plan& plan) {
  JobState job;
  for (const NodeSize& size : plan.nodes) {
    Node& node = job.nodes.emplace_back();
    node.name = Cat({"n", job.nodes.size()});
    node.group = size.group;
    node.free = {size.cpus, size.memory_mb, 0};
    for (int gpu = 0; gpu < std::min(size.gpus, kMostGpusOnNode); ++gpu) {
      AddWord(node.gpus, {gpu});
      node.free.gpus |= uint64_t{1} << gpu;
    }
    node.total = node.free;
  }
  job.array_index = settings.array.empty() ? -1 : settings.array.back();
  job.time_limit = settings.time_limit;
  job.variables = settings.variables;
  manager.prepare(settings, job);
  return job;
}

std::string_view CheckStep(const Words& words, const JobState& job) {
  slurm::Step step;
  slurm::Report report;
  if (!slurm::ReadStep(words, job.variables, step, report) ||
      !slurm::ResolveStep(job.variables, job, step, report)) {
    return report.status == 0 || report.text.empty() ? "srun fails in silence" : "";
  }
  int cursor = 0;
  if (slurm::PlaceStep(job, true, cursor, step) != nullptr) return {};
  for (const slurm::Component& component : step) {
    const slurm::Placement& placement = component.placement;
    for (size_t at = 0; at < placement.nodes.size() && !component.request.overlap; ++at) {
      const Resources& share = placement.resources[at];
      const Resources& total = job.nodes.at(placement.nodes[at]).total;
      // The ledger would refuse it for ever.
      if (share.cpus < 0 || share.cpus > total.cpus || share.memory_mb < 0 ||
          share.memory_mb > total.memory_mb || (share.gpus & ~total.gpus) != 0) {
        return "a step takes more than its node has";
      }
    }
  }
  return {};
}

std::string_view CheckBatch(const Settings& settings) {
  Plan plan;
  if (std::string error; !batch::kManager.plan(settings, plan, error)) {
    return error.empty() ? "the settings fail in silence" : "";
  }
  if (plan.nodes.empty() || plan.nodes.size() > kMostNodes) return "the job's size is out of range";
  for (const NodeSize& node : plan.nodes) {
    if (node.cpus < 1 || node.cpus > contract::kMostSlots) return "a node's slots are out of range";
  }
  if (plan.nodes.size() > kMostCheckedNodes) return {};
  const JobState job = JobOf(batch::kManager, settings, plan);
  if (Split(job.variables.Get("JOBGLOT_ALL_HOSTS"), ',').size() != plan.nodes.size()) {
    return "JOBGLOT_ALL_HOSTS does not name every node";
  }
  for (const std::string& entry : job.variables.entries) {
    if (entry.starts_with("SLURM") && IndexOf(settings.variables.entries, entry) < 0) {
      return "batch sets a variable of Slurm's";
    }
  }
  return {};
}

}  // namespace

std::string_view CheckOptions(std::string_view text) {
  // These make srun read a file.
  for (const char* word : {"/", "--mu", "--nodef", "F"}) {
    if (text.find(word) != std::string_view::npos) return {};
  }
  Settings settings;
  Plan plan;
  std::string error;
  if (!ParseSettings({Cat({ConsumeUntil(text, '\n')})}, settings, error)) {
    return error.empty() ? "the settings fail in silence" : "";
  }
  if (const std::string_view fault = CheckBatch(settings); !fault.empty()) return fault;
  if (!slurm::kManager.plan(settings, plan, error)) {
    return error.empty() ? "the settings fail in silence" : "";
  }
  if (plan.nodes.empty()) return "the job has no node";
  if (plan.nodes.size() > kMostCheckedNodes) return {};
  const JobState job = JobOf(slurm::kManager, settings, plan);
  const Words words = SplitWords(text).value_or(Words());
  for (const std::string& word : words) slurm::ExpandFileName(word, job.variables);
  return CheckStep(words, job);
}

}  // namespace jobglot::run
