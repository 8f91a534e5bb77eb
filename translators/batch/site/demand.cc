#include "translators/batch/site/demand.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"

namespace jobglot::batch {
namespace {

struct ResourceHolder {
  const v1::Container* container;
  ContainerId id;
};

std::vector<ResourceHolder> ResourceHoldersOf(const v1::TaskGroup& group, int index) {
  std::vector<ResourceHolder> holders;
  for (const bool init : {false, true}) {
    const auto& containers = init ? group.init_containers() : group.containers();
    for (int i = 0; i < containers.size(); ++i) {
      if (containers[i].has_resources() || containers[i].has_limits()) {
        holders.push_back({&containers[i], {index, i, init}});
      }
    }
  }
  return holders;
}

bool StatesMemoryAmount(const v1::Resources& resources) {
  return !resources.memory().empty() || !resources.memory_per_cpu().empty() ||
         !resources.memory_per_gpu().empty();
}

void FoldMemoryLimit(const ResourceHolder& holder, v1::Resources& resources,
                     absl::string_view title, Report& report) {
  const std::string& limit = holder.container->limits().memory();
  if (limit.empty()) {
    if (StatesMemoryAmount(resources) && !resources.memory_is_limit()) {
      report.Add(
          Code::kAssumed, holder.id.Field("resources"),
          absl::StrCat(
              title,
              " can end a job that uses more memory than it asked for, so the request is also "
              "the limit"),
          "set a memory limit if the job needs more at times");
    }
    return;
  }
  report.Add(Code::kConverted, holder.id.Field("limits.memory"),
             absl::StrCat(title, "'s memory is a cap, so the job reserves its limit"));
  if (resources.whole_node_memory() ||
      (StatesMemoryAmount(resources) && resources.memory() != limit)) {
    report.Add(Code::kConverted, holder.id.Field("resources"),
               "the memory limit takes the place of the request");
  }
  resources.set_memory(limit);
  resources.clear_memory_per_cpu();
  resources.clear_memory_per_gpu();
  resources.clear_whole_node_memory();
}

v1::Resources FoldLimits(const ResourceHolder& holder, absl::string_view title, Report& report) {
  v1::Resources resources = holder.container->resources();
  const v1::ResourceLimits& limits = holder.container->limits();
  FoldMemoryLimit(holder, resources, title, report);
  if (!limits.cpu().empty()) {
    if (resources.cpu().empty() && resources.cpu_per_task().empty() &&
        resources.cpu_per_gpu().empty()) {
      resources.set_cpu(limits.cpu());
    }
    report.Add(
        Code::kConverted, holder.id.Field("limits.cpu"),
        absl::StrCat(title,
                     " has no separate CPU limit: the job is held to the CPUs that it reserves"));
  }
  if (!limits.disk().empty()) {
    if (resources.disk().empty()) resources.set_disk(limits.disk());
    report.Add(
        Code::kBehaviorDiffers, holder.id.Field("limits.disk"),
        absl::StrCat(title, " finds a node with enough local disk, but does not cap its use"),
        "have the job clean up after itself, or remove the limit");
  }
  if (!limits.other().empty()) {
    resources.mutable_other()->insert(limits.other().begin(), limits.other().end());
    report.Add(
        Code::kConverted, holder.id.Field("limits.other"),
        absl::StrCat(
            title, " has no separate limit for generic resources: the job gets what it reserves"));
  }
  return resources;
}

// By the same rule as for CPUs: init containers run beside the sidecars before them.
void AddOtherResources(const v1::TaskGroup& group, v1::Resources& total) {
  std::map<std::string, int64_t> running;
  std::map<std::string, int64_t> peak;
  const auto add = [&](const v1::Container& container, bool stays) {
    auto amounts = container.resources().other();
    amounts.insert(container.limits().other().begin(), container.limits().other().end());
    for (const auto& [name, text] : amounts) {
      const int64_t sum = SaturatingAdd(running[name], ParseUnits(text).value_or(Quantity{}).value);
      peak[name] = std::max(peak[name], sum);
      if (stays) running[name] = sum;
    }
  };
  for (const v1::Container& container : group.init_containers())
    add(container, container.sidecar());
  for (const v1::Container& container : group.containers()) add(container, true);
  for (const auto& [name, count] : peak) (*total.mutable_other())[name] = absl::StrCat(count);
}

v1::Resources AddUpResources(const v1::TaskGroup& group, const std::vector<ResourceHolder>& holders,
                             absl::string_view title, Report& report) {
  const Amounts amounts = AmountsOf(group);
  v1::Resources total;
  if (amounts.millicores) total.set_cpu(FormatMillis(*amounts.millicores));
  if (amounts.memory_cap_bytes) total.set_memory(FormatBytes(*amounts.memory_cap_bytes));
  if (amounts.milligpus) total.set_gpus(FormatMillis(*amounts.milligpus));
  if (amounts.disk_bytes) total.set_disk(FormatBytes(*amounts.disk_bytes));
  AddOtherResources(group, total);
  for (const auto& [container, id] : holders) {
    const v1::Resources& own = container->resources();
    if (own.whole_node_memory()) total.set_whole_node_memory(true);
    if (total.gpu_models().empty()) {
      *total.mutable_gpu_models() = own.gpu_models();
    } else if (!own.gpu_models().empty() && own.gpu_models(0) != total.gpu_models(0)) {
      report.Add(Code::kFieldDropped, id.Field("resources.gpu_models"),
                 "all containers of a node get the GPU model of the first that names one",
                 "name the same model in each container");
    }
    if (container->has_resources()) {
      report.Add(Code::kConverted, id.Field("resources"),
                 "the containers share one allocation, which holds what they need together");
    }
    if (container->has_limits()) {
      report.Add(Code::kConverted, id.Field("limits"),
                 absl::StrCat(title, " caps the containers together, not one by one"));
    }
  }
  if (total.whole_node_memory()) total.clear_memory();
  return total;
}

Demand StatedDemandOf(const v1::Job& job, int group, absl::string_view title, Report& report) {
  const std::vector<ResourceHolder> holders = ResourceHoldersOf(job.groups(group), group);
  if (holders.empty()) return {{}, ContainerId{group}.Field("resources")};
  const ContainerId id = holders.front().id;
  if (holders.size() == 1 && !id.init && id.index == 0) {
    return {FoldLimits(holders.front(), title, report), id.Field("resources")};
  }
  return {AddUpResources(job.groups(group), holders, title, report), id.Field("resources")};
}

// Elsewhere zero reserves nothing and caps nothing. Slurm would take it for the whole node, and
// would end the job at once under its smallest size.
void LeaveOutZeroMemory(Demand& demand, absl::string_view title, Report& report) {
  const auto leave_out = [&](absl::string_view name, std::string& amount) {
    if (amount.empty() || ParseUnits(amount).value_or(Quantity{}).value != 0) return;
    amount.clear();
    report.Add(Code::kAssumed, absl::StrCat(demand.field, ".", name),
               absl::StrCat("zero memory is no request and no limit, so the job gets ", title,
                            "'s default"),
               "state the memory that the job needs");
  };
  v1::Resources& wants = demand.resources;
  leave_out("memory", *wants.mutable_memory());
  leave_out("memory_per_cpu", *wants.mutable_memory_per_cpu());
  leave_out("memory_per_gpu", *wants.mutable_memory_per_gpu());
}

}  // namespace

Demand DemandOf(const v1::Job& job, int group, absl::string_view title, Report& report) {
  Demand demand = StatedDemandOf(job, group, title, report);
  LeaveOutZeroMemory(demand, title, report);
  return demand;
}

}  // namespace jobglot::batch
