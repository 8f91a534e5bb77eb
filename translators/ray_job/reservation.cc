#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/ray_job/work.h"

namespace jobglot::ray_job {
namespace {

using document::Node;
using MillisByName = std::map<std::string, int64_t>;

constexpr auto kBuiltInResources =
    std::to_array<absl::string_view>({"CPU", "GPU", "bundle", "memory", "object_store_memory"});

MillisByName OtherOf(const v1::Job& job, const v1::Container& container, ContainerId id,
                     Report& report) {
  MillisByName amounts;
  const auto add = [&](const auto& other, absl::string_view part) {
    for (const auto* entry : SortedEntries(other)) {
      const std::string field = id.Field(absl::StrCat(part, ".other.", entry->first));
      if (IsHugePages(entry->first) && !IsReadFrom(job, kRay)) {
        report.Add(Code::kNameUnmapped, field,
                   "Ray does not count huge pages, so none are reserved",
                   "make sure that the nodes have them");
        continue;
      }
      const absl::StatusOr<Quantity> amount = ParseMillis(entry->second);
      if (!amount.ok() || absl::c_linear_search(kBuiltInResources, entry->first)) {
        report.Add(Code::kInvalidValue, field, "Ray takes no custom resource of this name or size",
                   "state CPUs, GPUs and memory in their own fields");
        continue;
      }
      if (amount->rounded) report.Add(Code::kValueRounded, field, "this is rounded up to 0.001");
      amounts.try_emplace(entry->first, amount->value);
    }
  };
  add(container.resources().other(), "resources");
  add(container.limits().other(), "limits");
  return amounts;
}

// By the same rule as AmountsOf.
Node OtherOf(const v1::Job& job, int index, Report& report) {
  const v1::TaskGroup& group = job.groups(index);
  MillisByName running;
  MillisByName peak;
  for (const bool init : {true, false}) {
    const auto& containers = init ? group.init_containers() : group.containers();
    for (int i = 0; i < containers.size(); ++i) {
      for (const auto& [name, millis] : OtherOf(job, containers[i], {index, i, init}, report)) {
        const int64_t during = SaturatingAdd(running[name], millis);
        peak[name] = std::max(peak[name], during);
        if (!init || containers[i].sidecar()) running[name] = during;
      }
    }
  }
  Node other;
  for (const auto& [name, millis] : peak) other.Add(name, Node::Millis(millis));
  return other;
}

void ReportAmounts(const v1::Container& container, ContainerId id, bool shared, Report& report) {
  const v1::Resources& resources = container.resources();
  const auto tell = [&](bool applies, Finding code, absl::string_view field, const char* message,
                        const char* hint = "") {
    if (applies) report.Add(code, id.Field(field), message, hint);
  };
  for (const char* field :
       FieldsSetIn(resources, {"cpu_per_task", "cpu_per_gpu", "memory_per_cpu", "memory_per_gpu",
                               "gpus_per_task", "gpus_per_group"})) {
    report.Add(Code::kConverted, id.Field(JoinPath("resources", field)),
               "Ray reserves the total for each replica");
  }
  tell(shared && container.has_resources(), Code::kConverted, "resources",
       "the containers of a replica share one reservation");
  constexpr const char* kNoCaps = "Ray reserves resources, and does not cap their use";
  tell(container.has_limits(), Code::kConverted, "limits", kNoCaps);
  tell(resources.memory_is_limit(), Code::kConverted, "resources.memory_is_limit", kNoCaps);
  tell(!resources.disk().empty(), Code::kFieldDropped, "resources.disk", "Ray reserves no disk",
       "make sure that the nodes have the space");
  tell(!resources.gpu_models().empty(), {Code::kNameUnmapped, v1::IMPACT_HANDLING},
       "resources.gpu_models",
       "the cluster's name for this model is not known, so any GPU may be used",
       "give the model a type under gpu_models in the profile");
}

}  // namespace

Reservation ReservationOf(const v1::Job& job, int group, Report& report) {
  const v1::TaskGroup& own = job.groups(group);
  const bool shared = own.containers_size() + own.init_containers_size() > 1;
  for (int i = 0; i < own.init_containers_size(); ++i) {
    ReportAmounts(own.init_containers(i), {group, i, true}, shared, report);
  }
  for (int i = 0; i < own.containers_size(); ++i) {
    ReportAmounts(own.containers(i), {group, i, false}, shared, report);
  }

  const Amounts amounts = AmountsOf(own);
  Reservation reservation = {.other = OtherOf(job, group, report)};
  if (amounts.millicores) {
    reservation.cpus = Node::Millis(*amounts.millicores);
  } else if (const int64_t tasks = ShapeOf(own).tasks_per_replica; tasks > 1) {
    reservation.cpus = Node::Int(tasks);
  }
  if (amounts.memory_bytes) reservation.memory = Node::Int(*amounts.memory_bytes);
  if (amounts.milligpus) reservation.gpus = Node::Millis(*amounts.milligpus);
  if (amounts.milligpus > kMilli && *amounts.milligpus % kMilli != 0) {
    reservation.gpus = Node::Int(DivideUp(*amounts.milligpus, kMilli));
    report.Add(Code::kValueRounded, ContainerId{group}.Field("resources.gpus"),
               "Ray counts more than one GPU in whole numbers, so this is rounded up");
  }
  return reservation;
}

}  // namespace jobglot::ray_job
