#include "translators/core/job_fields.h"

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/names.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot {

std::string GroupField(int group) {
  return group == 0 ? "groups[0]" : absl::StrCat("groups[", group, "]");
}

std::string ContainerId::Field(absl::string_view field) const {
  // Most jobs have no other.
  if (group == 0 && index == 0 && !init) return JoinPath("groups[0].containers[0]", field);
  return absl::StrCat("groups[", group, init ? "].init_containers[" : "].containers[", index, "]",
                      field.empty() ? "" : ".", field);
}

bool Mentions(const v1::Container& container, absl::string_view part) {
  return AnyText(container, [&](absl::string_view text) { return absl::StrContains(text, part); });
}

bool AnyText(const v1::Container& container, absl::FunctionRef<bool(absl::string_view)> holds) {
  return holds(container.script()) || holds(container.wrapper()) ||
         std::any_of(container.command().begin(), container.command().end(), holds) ||
         std::any_of(container.args().begin(), container.args().end(), holds) ||
         std::any_of(container.env().begin(), container.env().end(),
                     [&](const v1::EnvVar& variable) { return holds(variable.value()); });
}

v1::RetryScope RetryScopeOf(const v1::Job& job) {
  if (job.retries().scope() != v1::RETRY_SCOPE_UNSPECIFIED) return job.retries().scope();
  return job.has_array() ? v1::RETRY_SCOPE_ELEMENT : v1::RETRY_SCOPE_JOB;
}

bool ReportRelativeDirectory(const v1::Container& container, ContainerId id, Report& report) {
  const std::string& directory = container.working_directory();
  if (directory.empty() || directory.front() == '/') return false;
  const std::string field = id.Field("working_directory");
  if (directory == "." || directory == "./") {
    report.Add(Code::kConverted, field, "the program starts where it would without this");
  } else {
    report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, field,
               absl::StrCat("a container cannot start in the relative path ", Quoted(directory)),
               "give an absolute path, or the folder that it starts from with --submit-dir");
  }
  return true;
}

bool IsHugePages(absl::string_view resource) { return absl::StartsWith(resource, "hugepages-"); }

bool MountClaim(const std::string& claim, const std::string& folder, v1::TaskGroup& group,
                v1::Container& container) {
  if (absl::c_any_of(container.mounts(),
                     [&](const v1::Mount& mount) { return PlainPath(mount.path()) == folder; }))
    return false;
  v1::Mount& mount = *container.add_mounts();
  mount.set_path(folder);
  const auto same_claim = absl::c_find_if(group.volumes(), [&](const v1::Volume& volume) {
    return volume.claim().name() == claim && !volume.claim().read_only();
  });
  if (same_claim != group.volumes().end()) {
    mount.set_volume(same_claim->name());
    return true;
  }
  mount.set_volume(ToDnsLabel(claim));
  const auto same_name = [&](const v1::Volume& volume) { return volume.name() == mount.volume(); };
  while (absl::c_any_of(group.volumes(), same_name))
    mount.set_volume(ToDnsLabel(mount.volume() + folder));
  v1::Volume& volume = *group.add_volumes();
  volume.set_name(mount.volume());
  volume.mutable_claim()->set_name(claim);
  return true;
}

const v1::ConfigMap* FindConfigMap(const v1::Job& job, absl::string_view name) {
  for (const v1::ConfigMap& config_map : job.config_maps()) {
    if (config_map.name() == name) return &config_map;
  }
  return nullptr;
}

}  // namespace jobglot
