#include "translators/core/job_fields.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/report.h"

namespace jobglot {

std::string GroupField(int group) { return absl::StrCat("groups[", group, "]"); }

std::string ContainerId::Field(absl::string_view field) const {
  return absl::StrCat("groups[", group, init ? "].init_containers[" : "].containers[", index, "]",
                      field.empty() ? "" : ".", field);
}

bool Mentions(const v1::Container& container, absl::string_view text) {
  const auto holds = [&](const std::string& each) { return absl::StrContains(each, text); };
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
    report.Add(Code::kFieldDropped, field,
               absl::StrCat("a container cannot start in the relative path ", Quoted(directory)),
               "give an absolute path, or change directory in the script");
  }
  return true;
}

bool IsHugePages(absl::string_view resource) { return absl::StartsWith(resource, "hugepages-"); }

const v1::ConfigMap* FindConfigMap(const v1::Job& job, absl::string_view name) {
  for (const v1::ConfigMap& config_map : job.config_maps()) {
    if (config_map.name() == name) return &config_map;
  }
  return nullptr;
}

}  // namespace jobglot
