#include "translators/core/check_group.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/core/check_resources.h"
#include "translators/core/checker.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/shape.h"

namespace jobglot {
namespace {

using NameSet = absl::flat_hash_set<absl::string_view>;

constexpr int kHighestPort = 65535;
constexpr int kAllPermissions = 0777;

void CheckInsideVolume(absl::string_view field, absl::string_view path, const Checker& check) {
  check.NoNul(field, path);
  const auto parts = absl::StrSplit(path, '/');
  if (absl::StartsWith(path, "/") || std::find(parts.begin(), parts.end(), "..") != parts.end()) {
    check.Refuse(Code::kInvalidValue, field, absl::StrCat(Quoted(path), " leads out of the volume"),
                 "use a relative path without \"..\"");
  }
}

void CheckVariable(const v1::EnvVar& variable, const Checker& check) {
  check.Present("name", variable.name());
  if (absl::StrContains(variable.name(), '=')) {
    check.Refuse(Code::kInvalidValue, "name", "a variable's name cannot hold \"=\"",
                 "give the name and the value separately");
  }
  check.NoNul("value", variable.value());
  if (variable.has_secret() || variable.has_config_map()) {
    const v1::KeyReference& key = variable.has_secret() ? variable.secret() : variable.config_map();
    const Checker source = check.In(variable.has_secret() ? "secret" : "config_map");
    source.Present("name", key.name());
    source.Present("key", key.key());
  }
  if (variable.has_fact()) {
    check.KnownEnum("fact",
                    variable.fact() != v1::FACT_UNSPECIFIED && v1::Fact_IsValid(variable.fact()));
  }
}

void CheckMount(const v1::Mount& mount, const NameSet& volumes, const Checker& check) {
  check.Present("path", mount.path());
  if (!mount.sub_path().empty()) CheckInsideVolume("sub_path", mount.sub_path(), check);
  if (volumes.contains(mount.volume())) return;
  // Thousands of mounts may each miss.
  constexpr size_t kMostVolumes = 1000;
  std::vector<absl::string_view> names;
  if (check.report().error_count() < kMostSuggestions && volumes.size() <= kMostVolumes)
    names.assign(volumes.begin(), volumes.end());
  std::sort(names.begin(), names.end());
  check.Refuse(Code::kInvalidValue, "volume",
               absl::StrCat("there is no volume ", Quoted(mount.volume())),
               names.empty() ? "declare it under volumes" : SuggestName(mount.volume(), names));
}

void CheckProgram(const v1::Container& container, const Checker& check) {
  if (!container.script().empty() && !container.command().empty()) {
    check.Refuse(Code::kConflict, "script", "a container cannot have both a script and a command",
                 "keep one of them");
  }
  check.NoNul("name", container.name());
  check.NoNul("image", container.image());
  check.NoNul("script", container.script());
  check.NoNul("wrapper", container.wrapper());
  check.NoNul("working_directory", container.working_directory());
  for (const std::string& word : container.command()) check.NoNul("command", word);
  for (const std::string& word : container.args()) check.NoNul("args", word);
  check.KnownEnum("pull_policy", v1::PullPolicy_IsValid(container.pull_policy()));
}

void CheckContainer(const v1::Container& container, const NameSet& volumes, const Checker& check) {
  CheckProgram(container, check);
  for (int i = 0; i < container.env_size(); ++i)
    CheckVariable(container.env(i), check.In("env", i));
  for (int i = 0; i < container.env_from_size(); ++i) {
    const v1::EnvSource& source = container.env_from(i);
    const Checker item = check.In("env_from", i);
    item.Present(source.has_secret() ? "secret" : "config_map",
                 source.has_secret() ? source.secret() : source.config_map());
    item.NoNul("prefix", source.prefix());
    if (absl::StrContains(source.prefix(), '=')) {
      item.Refuse(Code::kInvalidValue, "prefix", "a variable's name cannot hold \"=\"",
                  "remove it");
    }
  }
  for (int i = 0; i < container.mounts_size(); ++i) {
    CheckMount(container.mounts(i), volumes, check.In("mounts", i));
  }
  for (int i = 0; i < container.ports_size(); ++i) {
    const Checker port = check.In("ports", i);
    port.InRange("port", container.ports(i).port(), 1, kHighestPort);
    port.KnownEnum("protocol", v1::Protocol_IsValid(container.ports(i).protocol()));
  }
}

void CheckProbeTarget(const v1::Probe& probe, const Checker& check) {
  for (const std::string& word : probe.command()) check.NoNul("command", word);
  const std::string& path = probe.http_path();
  if (!probe.command().empty()) {
    if (probe.port() == 0 && path.empty()) return;
    return check.Refuse(Code::kConflict, "command",
                        "a probe cannot have both a command and a port or path",
                        "keep one of them");
  }
  if (probe.port() == 0) {
    return check.Refuse(Code::kMissingField, "port", "the probe has nothing to check",
                        "give it a command or a port");
  }
  check.InRange("port", probe.port(), 1, kHighestPort);
  if (path.empty() || (path.front() == '/' && std::all_of(path.begin(), path.end(), [](char c) {
                         return absl::ascii_isgraph(c);
                       }))) {
    return;
  }
  check.Refuse(Code::kInvalidValue, "http_path",
               absl::StrCat(Quoted(path), " is not the path of a request"),
               R"(start it with "/", and write spaces and other characters like %20)");
}

void CheckProbe(v1::Probe& probe, const Checker& check) {
  CheckProbeTarget(probe, check);
  const auto check_time = [&](absl::string_view field, google::protobuf::Duration& time,
                              int64_t least) {
    check.Seconds(field, time, least);
    if (time.seconds() >= least) check.InRange(field, time.seconds(), least);
  };
  if (probe.has_delay()) check_time("delay", *probe.mutable_delay(), 0);
  if (probe.has_period()) check_time("period", *probe.mutable_period(), 1);
  if (probe.has_timeout()) check_time("timeout", *probe.mutable_timeout(), 1);
  if (probe.has_failures()) check.InRange("failures", probe.failures(), 1);
}

void CheckProbes(v1::Container& container, const Checker& check) {
  if (container.has_startup_probe()) {
    CheckProbe(*container.mutable_startup_probe(), check.In("startup_probe"));
  }
  if (container.has_liveness_probe()) {
    CheckProbe(*container.mutable_liveness_probe(), check.In("liveness_probe"));
  }
}

void CheckFiles(const v1::FilesVolume& files, const Checker& check) {
  check.Present("name", files.name());
  check.InRange("mode", files.mode(), 0, kAllPermissions);
  for (int i = 0; i < files.items_size(); ++i) {
    const Checker item = check.In("items", i);
    item.Present("key", files.items(i).key());
    item.Present("path", files.items(i).path());
    CheckInsideVolume("path", files.items(i).path(), item);
    item.InRange("mode", files.items(i).mode(), 0, kAllPermissions);
  }
}

void CheckVolume(v1::Volume& volume, const Checker& check) {
  check.Present("name", volume.name());
  if (volume.has_host()) check.In("host").Present("path", volume.host().path());
  if (volume.has_claim()) check.In("claim").Present("name", volume.claim().name());
  if (volume.has_config_map()) CheckFiles(volume.config_map(), check.In("config_map"));
  if (volume.has_secret()) CheckFiles(volume.secret(), check.In("secret"));
  if (!volume.scratch().size_limit().empty()) {
    CheckBytes(
        *volume.mutable_scratch()->mutable_size_limit(),
        [&] { return check.Path("scratch.size_limit"); }, check.report());
  }
}

void CheckCounts(const v1::TaskGroup& group, bool may_be_empty, const Limits& limits,
                 const Checker& check) {
  if (group.has_replicas()) check.InRange("replicas", group.replicas(), may_be_empty ? 0 : 1);
  check.InRange("min_replicas", group.min_replicas(), 0);
  if (group.has_max_replicas()) {
    check.InRange("max_replicas", group.max_replicas(), std::max(group.min_replicas(), 0));
  }
  if (group.has_tasks()) check.InRange("tasks", group.tasks(), 1);
  if (group.has_tasks_per_replica())
    check.InRange("tasks_per_replica", group.tasks_per_replica(), 1);
  if (const int64_t replicas = ShapeOf(group).replicas; replicas > limits.replicas) {
    check.Refuse(Code::kLimitExceeded, "replicas",
                 absl::StrCat(replicas, " replicas are more than the limit of ", limits.replicas),
                 "for independent runs, use an array");
  }
}

void CheckTolerations(const v1::Placement& placement, const Checker& check) {
  static constexpr auto kEffects =
      std::to_array<absl::string_view>({"NoSchedule", "PreferNoSchedule", "NoExecute"});
  for (int i = 0; i < placement.tolerations_size(); ++i) {
    const std::string& effect = placement.tolerations(i).effect();
    if (effect.empty() || std::find(kEffects.begin(), kEffects.end(), effect) != kEffects.end()) {
      continue;
    }
    check.In("tolerations", i)
        .Refuse(Code::kInvalidValue, "effect",
                absl::StrCat(Quoted(effect), " is no taint's effect"),
                SuggestName(effect, kEffects));
  }
}

void CheckContainers(v1::TaskGroup& group, int index, const NameSet& volumes,
                     const Checker& check) {
  if (group.containers().empty()) {
    check.Refuse(Code::kMissingField, "containers", "there is no container",
                 "add one, with a command, a script or an image");
  }
  const Shape shape = ShapeOf(group);
  const bool several = group.containers_size() + group.init_containers_size() > 1;
  NameSet names;
  for (const bool init : {true, false}) {
    auto& containers = init ? *group.mutable_init_containers() : *group.mutable_containers();
    for (int i = 0; i < containers.size(); ++i) {
      const Checker item = check.In(init ? "init_containers" : "containers", i);
      if (several) item.DistinctName(containers[i].name(), names);
      if (containers[i].sidecar() && !init) {
        item.Refuse(Code::kConflict, "sidecar", "a main container cannot be a sidecar",
                    "move it to init_containers");
      }
      CheckContainer(containers[i], volumes, item);
      CheckProbes(containers[i], item);
      CheckResources(containers[i], {index, i, init}, shape, check.report());
    }
  }
}

}  // namespace

void CheckGroup(v1::Job& job, int index, const Limits& limits, Report& report) {
  v1::TaskGroup& group = *job.mutable_groups(index);
  const Checker root(report);
  const Checker check = root.In("groups", index);
  const int errors_before = report.error_count();
  CheckCounts(group, job.kind() == v1::JOB_KIND_SERVICE || index > 0, limits, check);
  if (group.has_termination_grace()) {
    check.Seconds("termination_grace", *group.mutable_termination_grace(), 0);
  }
  CheckTolerations(group.placement(), check.In("placement"));
  NameSet volumes;
  for (int i = 0; i < group.volumes_size(); ++i) {
    CheckVolume(*group.mutable_volumes(i), check.In("volumes", i));
    check.In("volumes", i).DistinctName(group.volumes(i).name(), volumes);
  }
  CheckContainers(group, index, volumes, check);

  if (report.error_count() > errors_before ||
      group.containers_size() + group.init_containers_size() == 1)
    return;
  const Amounts total = AmountsOf(group);
  if (std::max({total.millicores, total.memory_cap_bytes, total.milligpus, total.disk_bytes}) ==
      std::numeric_limits<int64_t>::max()) {
    check.Refuse(Code::kInvalidValue, "containers",
                 "the amounts add up to more than any machine has", "check their units");
  }
}

}  // namespace jobglot
