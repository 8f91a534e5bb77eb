#include "translators/engine/site_names.h"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/engine/images.h"
#include "translators/engine/overrides.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/native.h"

namespace jobglot {
namespace {

bool HasPlaceFor(const BackendTraits& manager, absl::string_view field) {
  return !absl::c_linear_search(manager.unsupported.fields(), field);
}

// Kueue's label may also stand among the job's own labels, or its native ones.
bool NamesQueue(const v1::Job& job) {
  return !job.queue().empty() || job.labels().contains(std::string(pod::kQueueLabel)) ||
         pod::FindNative(job.native_configs(), {"metadata", "labels", pod::kQueueLabel}) != nullptr;
}

void AddDefaultNames(v1::Job& job, const Profile& profile, const BackendTraits& manager,
                     Report& report) {
  if (!profile.default_namespace.empty() && job.namespace_().empty() &&
      pod::FindNative(job.native_configs(), {"metadata", "namespace"}) == nullptr &&
      HasPlaceFor(manager, "namespace")) {
    MoveToNamespace(profile.default_namespace, job);
    report.Add(Code::kDefaultApplied, "namespace",
               absl::StrCat("the namespace is ", Quoted(job.namespace_()), ByProfile(profile)));
  }
  // A batch manager's writer adds the queue itself, after the defaults of its own section.
  if (!profile.default_queue.empty() && !manager.allocates_nodes && !NamesQueue(job) &&
      HasPlaceFor(manager, "queue")) {
    job.set_queue(profile.default_queue);
    report.Add(Code::kDefaultApplied, "queue",
               absl::StrCat("the queue is ", Quoted(job.queue()), ByProfile(profile)));
  }
}

void MountPart(const std::string& volume, absl::string_view part, v1::TaskGroup& group) {
  for (auto* containers : {group.mutable_init_containers(), group.mutable_containers()}) {
    for (v1::Container& container : *containers) {
      for (v1::Mount& mount : *container.mutable_mounts()) {
        if (mount.volume() != volume) continue;
        mount.set_sub_path(
            absl::StrCat(part, mount.sub_path().empty() ? "" : "/", mount.sub_path()));
      }
    }
  }
}

void ClaimHostPaths(v1::Job& job, const Profile& profile, Report& report) {
  for (int g = 0; g < job.groups_size(); ++g) {
    v1::TaskGroup& group = *job.mutable_groups(g);
    for (int i = 0; i < group.volumes_size(); ++i) {
      const std::string path = PlainPath(group.volumes(i).host().path());
      const auto* entry = FindPathClaim(&profile, path);
      if (entry == nullptr) continue;
      const auto& [root, claim] = *entry;
      group.mutable_volumes(i)->mutable_claim()->set_name(claim);
      if (path != root) MountPart(group.volumes(i).name(), path.substr(root.size() + 1), group);
      report.Add(Code::kConverted, JoinPath(GroupField(g), "volumes", i),
                 absl::StrCat(Quoted(path), " is mounted from the claim ", Quoted(claim),
                              ByPathEntry(profile, root)));
    }
  }
}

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

  // Slurm gives an exclusive job only the memory that it asks for, but that for every CPU.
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

// Says what a job gets instead of the whole nodes that it still asks for.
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

}  // namespace

// A job may list several queues, with commas between.
void RenameQueues(v1::Job& job, const Profile& profile, bool to_site, Report& report) {
  if (profile.queues.empty() || job.queue().empty()) return;
  std::vector<std::string> names = absl::StrSplit(job.queue(), ',');
  for (std::string& name : names) {
    const auto entry = absl::c_find_if(profile.queues, [&](const auto& each) {
      return (to_site ? each.first : each.second) == name;
    });
    if (entry != profile.queues.end()) name = to_site ? entry->second : entry->first;
  }
  const std::string renamed = absl::StrJoin(names, ",");
  if (renamed == job.queue()) return;
  report.Add(Code::kRenamed, "queue",
             absl::StrCat("the queue ", Quoted(job.queue()), " becomes ", Quoted(renamed),
                          ByProfile(profile)));
  job.set_queue(renamed);
}

void CheckProfileSuits(const Profile& profile, const BackendTraits& manager, Report& report) {
  const auto is_for_manager = [&](const SettingsMap& parts) {
    return parts.contains(manager.name) || parts.contains(manager.borrowed_section);
  };
  if (manager.neutral || profile.sections.empty() || is_for_manager(profile.sections) ||
      (profile.cluster != nullptr && is_for_manager(*profile.cluster)))
    return;
  std::vector<absl::string_view> others;
  others.reserve(profile.sections.size());
  for (const auto& [name, section] : profile.sections) others.emplace_back(name);
  absl::c_sort(others);
  report.AddAt(
      Code::kSettingIgnored, {"profile"},
      absl::StrCat("profile ", Quoted(profile.name), " has sections only for ",
                   absl::StrJoin(others, " and "), ", which do not apply to ", manager.name),
      "choose the profile of the site that the job goes to");
}

void LeaveSite(v1::Job& job, const Profile& source, Report& report) {
  RenameQueues(job, source, false, report);
  ClaimHostPaths(job, source, report);
  NameImagesCommonly(job, source, report);
}

void EnterSite(v1::Job& job, const Profile* source, const Context& destination,
               const BackendTraits& manager, Report& report) {
  const Profile* target = destination.profile;
  if (target != nullptr) {
    RenameQueues(job, *target, true, report);
    AddDefaultNames(job, *target, manager, report);
    // On its own manager, a job's host paths mean what they say.
    if (!manager.allocates_nodes && job.written_for() != manager.name)
      ClaimHostPaths(job, *target, report);
  }
  const Profile* sized = target != nullptr && target->node ? target : source;
  if (manager.allocates_nodes) return;
  for (int i = 0; sized != nullptr && sized->node && i < job.groups_size(); ++i) {
    v1::TaskGroup& group = *job.mutable_groups(i);
    SpreadTasks(group, i, *sized, destination.limits, report);
    if (group.placement().exclusive() || group.containers(0).resources().whole_node_memory()) {
      NodeFiller(group, i, *sized, report).Fill();
    }
  }
  if (manager.reserves_amounts) ReportUnsizedNodes(job, report);
}

}  // namespace jobglot
