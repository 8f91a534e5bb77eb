#include "translators/emulation/whole_nodes.h"

#include <algorithm>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"

namespace jobglot::emulation {
namespace {

// Gives the first container what the group's others leave of the node.
class NodeFiller {
 public:
  NodeFiller(v1::TaskGroup& group, int index, const Profile& profile, Report& report)
      : group_(group),
        field_(ContainerId{index}.Field("resources")),
        profile_(profile),
        node_(*profile.node),
        report_(report) {}

  void Fill() {
    if (group_.placement().exclusive()) FillCpus();
    FillMemory();
    if (!group_.placement().exclusive()) return;
    group_.mutable_placement()->clear_exclusive();
    if (AmountsOf(group_).milligpus || node_.gpus.empty()) return;
    resources().set_gpus(node_.gpus);
    Tell("gpus", resources().gpus());
  }

 private:
  v1::Resources& resources() { return *group_.mutable_containers(0)->mutable_resources(); }
  Amounts Own() const { return AmountsOf(group_.containers(0), ShapeOf(group_)); }

  int64_t RestOf(int64_t node, std::optional<int64_t> Amounts::*amount) const {
    const int64_t taken = (AmountsOf(group_).*amount).value_or(0);
    return (Own().*amount).value_or(0) + std::max<int64_t>(node - taken, 0);
  }

  void FillCpus() {
    resources().set_cpu(FormatMillis(RestOf(ParseMillis(node_.cpu)->value, &Amounts::millicores)));
    resources().clear_cpu_per_task();
    resources().clear_cpu_per_gpu();
    group_.mutable_containers(0)->mutable_limits()->clear_cpu();
    Tell("cpu", absl::StrCat(resources().cpu(), ", which its tasks divide among them"));
  }

  // A job with whole nodes gets only the memory that it asks for. Memory per CPU counts for every
  // CPU.
  void FillMemory() {
    const int64_t node = ParseUnits(node_.memory)->value;
    const std::optional<int64_t> asked = Own().memory_bytes;
    if (resources().whole_node_memory() || !asked) {
      resources().clear_whole_node_memory();
      resources().set_memory(FormatBytes(RestOf(node, &Amounts::memory_bytes)));
      group_.mutable_containers(0)->mutable_limits()->clear_memory();
      Tell("memory", resources().memory());
    } else if (resources().memory_per_cpu().empty()) {
      resources().set_memory(FormatBytes(*asked));
    } else {
      resources().set_memory(FormatBytes(std::min(*asked, node)));
      Tell("memory", resources().memory());
    }
    resources().clear_memory_per_cpu();
    resources().clear_memory_per_gpu();
  }

  void Tell(absl::string_view amount, absl::string_view value) {
    report_.Add(Code::kDefaultApplied, JoinPath(field_, amount),
                absl::StrCat("for a whole node, ", amount, " is ", value, ByProfile(profile_)));
  }

  v1::TaskGroup& group_;
  std::string field_;
  const Profile& profile_;
  const NodeSize& node_;
  Report& report_;
};

// For tasks that may run anywhere: as few replicas as hold them.
void SpreadTasks(v1::TaskGroup& group, int index, const Profile& profile, const Limits& limits,
                 Report& report) {
  const v1::Resources& resources = group.containers(0).resources();
  if (group.tasks() <= 1 || group.has_replicas() || group.has_tasks_per_replica() ||
      !resources.cpu().empty())
    return;
  const int64_t each =
      resources.cpu_per_task().empty() ? kMilli : ParseMillis(resources.cpu_per_task())->value;
  const int64_t on_one =
      std::max<int64_t>(ParseMillis(profile.node->cpu)->value / std::max<int64_t>(each, 1), 1);
  if (group.tasks() <= on_one || DivideUp(group.tasks(), on_one) > limits.replicas) return;
  group.set_replicas(static_cast<int32_t>(DivideUp(group.tasks(), on_one)));
  report.Add(Code::kDefaultApplied, JoinPath(GroupField(index), "tasks"),
             absl::StrCat("the tasks are spread over ", group.replicas(), " replicas",
                          ByProfile(profile)));
}

}  // namespace

void SizeWholeNodes(v1::Job& job, const Profile& profile, const Limits& limits, Report& report) {
  for (int i = 0; i < job.groups_size(); ++i) {
    v1::TaskGroup& group = *job.mutable_groups(i);
    SpreadTasks(group, i, profile, limits, report);
    if (group.placement().exclusive() || group.containers(0).resources().whole_node_memory())
      NodeFiller(group, i, profile, report).Fill();
  }
}

void ReportUnsizedNodes(const v1::Job& job, Report& report) {
  const auto tell = [&](int group, const std::string& field) {
    const bool has_gpus = AmountsOf(job.groups(group)).milligpus.value_or(0) > 0;
    report.Add(
        {Code::kFieldDropped, v1::IMPACT_PREREQUISITE}, field,
        absl::StrCat("the size of a whole node is not known, so the job gets ",
                     has_gpus ? "only the GPUs, CPUs" : "no GPUs, and only the CPUs",
                     " and memory that it states"),
        "ask for the amounts themselves, or state the node's size under `node` in a profile");
  };
  for (int i = 0; i < job.groups_size(); ++i) {
    if (job.groups(i).placement().exclusive())
      tell(i, JoinPath(GroupField(i), "placement.exclusive"));
  }
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    if (!container.resources().whole_node_memory()) return;
    const std::string field = id.Field("resources.whole_node_memory");
    if (id.init || id.index > 0 || !job.groups(id.group).placement().exclusive())
      return tell(id.group, field);
    // The warning about the group has said it.
    report.Add(Code::kAssumed, field,
               "this too needs the size of a node, so no memory is reserved");
  });
}

}  // namespace jobglot::emulation
