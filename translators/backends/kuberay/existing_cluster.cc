#include "translators/backends/kuberay/existing_cluster.h"

#include <string>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/backends/kuberay/model.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/document/edit.h"
#include "translators/ray_job/work.h"

namespace jobglot::kuberay {
namespace {

using document::Node;

// Ray's logs and its object store, for which the existing cluster has places of its own.
bool IsForRayItself(const v1::Mount& mount) {
  const absl::string_view path = absl::StripSuffix(mount.path(), "/");
  return path == "/tmp/ray" || path == "/dev/shm";
}

// Tasks run on the existing workers, with the entrypoint's variables and nothing else of the job.
void ReportWorkers(const v1::Job& job, int index, const absl::flat_hash_set<std::string>& shared,
                   Report& report) {
  const v1::TaskGroup& group = job.groups(index);
  const auto lose = [&](const std::string& field, absl::string_view what) {
    report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, field,
               absl::StrCat("tasks run on the existing workers, without ", what),
               "set this up on those workers, or keep the job a RayJob");
  };
  const v1::Container& ray = group.containers(0);
  for (int i = 0; i < ray.mounts_size(); ++i) {
    if (IsForRayItself(ray.mounts(i))) continue;
    lose(ContainerId{index}.Field(JoinPath("", "mounts", i)),
         absl::StrCat("a volume at ", Quoted(ray.mounts(i).path())));
  }
  for (int i = 0; i < ray.env_size(); ++i) {
    if (shared.contains(ray.env(i).SerializeAsString())) continue;
    lose(ContainerId{index}.Field(JoinPath("", "env", i)),
         absl::StrCat("the variable ", Quoted(ray.env(i).name())));
  }
  if (!ray.env_from().empty()) lose(ContainerId{index}.Field("env_from"), "these variables");
  for (int i = 0; i < group.init_containers_size(); ++i) {
    lose(ContainerId{index, i, true}.Field(), "this container");
  }
  for (int i = 1; i < group.containers_size(); ++i) {
    lose(ContainerId{index, i}.Field(), "this container");
  }
}

v1::Container EntrypointContainer(v1::Container& head) {
  v1::Container kept;
  MoveProgram(head, kept);
  kept.set_expand_references(head.expand_references());
  kept.set_working_directory(head.working_directory());
  kept.mutable_env()->Swap(head.mutable_env());
  kept.mutable_env_from()->Swap(head.mutable_env_from());
  for (const v1::Mount& mount : head.mounts()) {
    if (!IsForRayItself(mount)) *kept.add_mounts() = mount;
  }
  // The container's own command, which the engine reports.
  pod::SetNative(pod::NativeNode(head, kKubeRay), kKubeRay, *kept.mutable_native_configs());
  return kept;
}

// As the container's resources, these go to the program even where a driver starts it.
void TakeReservation(Node& request, v1::Container& container) {
  const auto take = [](Node& map, absl::string_view key) {
    const absl::StatusOr<Quantity> amount = ParseMillis(map.TextAt(key));
    if (!amount.ok() || amount->rounded) return std::string();
    map.Erase(key);
    return FormatMillis(amount->value);
  };
  container.mutable_resources()->set_cpu(take(request, "entrypoint_num_cpus"));
  container.mutable_resources()->set_gpus(take(request, "entrypoint_num_gpus"));
  if (!Below(request, {"entrypoint_resources"}).is_map()) return;
  EraseChildren(request, "entrypoint_resources", [&](const Node& entry) {
    const absl::StatusOr<Quantity> amount = ParseMillis(entry.text());
    if (!amount.ok() || amount->rounded) return false;
    (*container.mutable_resources()->mutable_other())[entry.key()] = FormatMillis(amount->value);
    return true;
  });
}

// A request has only one name.
void UseJobIdAsName(Node& request, v1::Job& job, Report& report) {
  const Node* id = request.Find("submission_id");
  if (id == nullptr || !id->is_string()) return;
  if (id->text() != job.name()) {
    report.Add(Code::kRenamed, "name",
               absl::StrCat("the job is submitted under its jobId, ", Quoted(id->text())));
  }
  job.set_name(id->text());
  request.Erase("submission_id");
}

}  // namespace

void ReduceToRequest(v1::Job& job, Node request, const BackendTraits& target, Report& report) {
  const auto stand_in = [&](int group, absl::string_view what) {
    report.Add(Code::kHostDependency, GroupField(group),
               absl::StrCat(what, " not written, since ", target.name, " has a cluster already"),
               "see that the cluster has the software and resources that the job needs");
  };
  v1::TaskGroup& head = *job.mutable_groups(0);
  if (!head.containers(0).image().empty()) stand_in(0, "the head's image and settings are");
  absl::flat_hash_set<std::string> shared;
  for (const v1::EnvVar& each : head.containers(0).env()) {
    if (each.has_value()) shared.insert(each.SerializeAsString());
  }
  for (int i = 1; i < job.groups_size(); ++i) {
    stand_in(i, "the worker group is");
    ReportWorkers(job, i, shared, report);
  }

  MakeSidecars(head);
  v1::TaskGroup alone;
  *alone.add_containers() = EntrypointContainer(*head.mutable_containers(0));
  alone.mutable_init_containers()->Swap(head.mutable_init_containers());
  absl::flat_hash_set<absl::string_view> mounted;
  for (const auto* containers : {&alone.containers(), &alone.init_containers()}) {
    for (const v1::Container& container : *containers) {
      for (const v1::Mount& mount : container.mounts()) mounted.insert(mount.volume());
    }
  }
  for (const v1::Volume& volume : head.volumes()) {
    if (mounted.contains(volume.name())) *alone.add_volumes() = volume;
  }
  if (!alone.init_containers().empty()) {
    alone.mutable_containers(0)->set_name(head.containers(0).name());
  }
  job.clear_groups();
  *job.add_groups() = std::move(alone);
  MarkAsRayRequest(job);
  UseJobIdAsName(request, job, report);
  TakeReservation(request, *job.mutable_groups(0)->mutable_containers(0));
  pod::SetNative(request, ray_job::kRay, *job.mutable_native_configs());
}

}  // namespace jobglot::kuberay
