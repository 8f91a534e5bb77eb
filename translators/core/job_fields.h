// Small questions that every backend asks of a Job.
#ifndef JOBGLOT_TRANSLATORS_CORE_JOB_FIELDS_H_
#define JOBGLOT_TRANSLATORS_CORE_JOB_FIELDS_H_

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/map.h"
#include "google/protobuf/struct.pb.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot {

// A container's spelling: Jobglot has added it, and it needs no privilege of any kind.
inline constexpr absl::string_view kUnprivilegedSpelling = "jobglot:unprivileged";

// A group's spelling: Jobglot asks that its pods get no variables for their namespace's Services.
inline constexpr absl::string_view kNoServiceLinksSpelling = "jobglot:no-service-links";

class Report;

// "groups[0]".
std::string GroupField(int group);

// Where a container stands in its job.
struct ContainerId {
  int group = 0;
  int index = 0;
  bool init = false;

  // "groups[0].containers[1]", followed by `field` if one is given.
  std::string Field(absl::string_view field = "") const;
};

// Calls visit(container, id) for each group's init containers, then its main ones.
template <typename Visit>
void ForEachContainer(const v1::Job& job, Visit visit) {
  for (int g = 0; g < job.groups_size(); ++g) {
    const v1::TaskGroup& group = job.groups(g);
    for (int i = 0; i < group.init_containers_size(); ++i) {
      visit(group.init_containers(i), ContainerId{g, i, true});
    }
    for (int i = 0; i < group.containers_size(); ++i) {
      visit(group.containers(i), ContainerId{g, i, false});
    }
  }
}

template <typename Visit>
void ForEachMutableContainer(v1::Job& job, Visit visit) {
  ForEachContainer(job, [&](const v1::Container& /*container*/, ContainerId id) {
    v1::TaskGroup& group = *job.mutable_groups(id.group);
    visit(id.init ? *group.mutable_init_containers(id.index) : *group.mutable_containers(id.index),
          id);
  });
}

// Whether the job came from a file of this format. A writer leaves such a job as its author wrote
// it. To ask what the job's programs expect at run time, read `written_for`.
inline bool IsReadFrom(const v1::Job& job, absl::string_view format) {
  return (job.read_from().empty() ? job.written_for() : job.read_from()) == format;
}

// For a step that has given the job's programs what they expect, so that they now need no more than
// `manager` provides. Empty: they need nothing. The job's format stays known.
inline void SetWrittenFor(absl::string_view manager, v1::Job& job) {
  if (job.read_from().empty()) job.set_read_from(job.written_for());
  job.set_written_for(std::string(manager));
}

// Whether the container says what to run, rather than leave that to its image.
inline bool HasProgram(const v1::Container& container) {
  return !container.command().empty() || !container.script().empty() ||
         !container.wrapper().empty();
}

// Whether `part` occurs in the container's command, arguments, script, wrapper or variables'
// values.
bool Mentions(const v1::Container& container, absl::string_view part);
// Whether `holds` accepts any of those texts.
bool AnyText(const v1::Container& container, absl::FunctionRef<bool(absl::string_view)> holds);

// For a job, a group or a container.
template <typename Message>
bool HasSpelling(const Message& message, absl::string_view spelling) {
  return std::find(message.spellings().begin(), message.spellings().end(), spelling) !=
         message.spellings().end();
}

// The manager's entry in native_configs, or null.
template <typename Message>
const google::protobuf::Struct* NativeConfigOf(const Message& message, absl::string_view manager) {
  for (const auto& [name, config] : message.native_configs()) {
    if (name == manager) return &config;
  }
  return nullptr;
}

// A map's entries by key; Protobuf's own order changes from run to run.
template <typename Value>
std::vector<const google::protobuf::MapPair<std::string, Value>*> SortedEntries(
    const google::protobuf::Map<std::string, Value>& map) {
  std::vector<const google::protobuf::MapPair<std::string, Value>*> entries;
  entries.reserve(map.size());
  for (const auto& entry : map) entries.push_back(&entry);
  std::sort(entries.begin(), entries.end(),
            [](const auto* a, const auto* b) { return a->first < b->first; });
  return entries;
}

// The job's scope, with the unspecified one resolved.
v1::RetryScope RetryScopeOf(const v1::Job& job);

// For a container that runs in an image, where only an absolute directory can be entered. True if
// it has a relative one, which is reported as left out.
bool ReportRelativeDirectory(const v1::Container& container, ContainerId id, Report& report);

// Whether a key of `other` is Kubernetes' for huge pages, which no other manager counts.
bool IsHugePages(absl::string_view resource);

// Mounts the claim at `folder` in one of the group's containers, and adds its volume if the group
// lacks it. Returns false, and changes nothing, if the container has a mount there already.
bool MountClaim(const std::string& claim, const std::string& folder, v1::TaskGroup& group,
                v1::Container& container);

// The config map that travels with the job under this name, or null.
const v1::ConfigMap* FindConfigMap(const v1::Job& job, absl::string_view name);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_JOB_FIELDS_H_
