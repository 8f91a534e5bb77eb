// Searches and edits of the lists in a Job: its containers, variables and native settings.
#ifndef JOBGLOT_TRANSLATORS_CORE_JOB_LISTS_H_
#define JOBGLOT_TRANSLATORS_CORE_JOB_LISTS_H_

#include <algorithm>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "translators/core/job_fields.h"
#include "translators/core/source_map.h"

namespace jobglot {

// Whether `test` accepts any init or main container.
template <typename Test>
bool AnyContainer(const v1::TaskGroup& group, const Test& test) {
  return absl::c_any_of(group.init_containers(), test) || absl::c_any_of(group.containers(), test);
}

template <typename Test>
bool AnyContainer(const v1::Job& job, const Test& test) {
  return absl::c_any_of(job.groups(), [&](const auto& group) { return AnyContainer(group, test); });
}

// Whether `test` accepts any variable of any container.
template <typename Test>
bool AnyVariable(const v1::Job& job, const Test& test) {
  return AnyContainer(job, [&](const auto& each) { return absl::c_any_of(each.env(), test); });
}

// Whether a list of variables, volumes, ports or the like has an item with this name.
template <typename Items>
bool HasNamed(const Items& items, absl::string_view name) {
  return absl::c_any_of(items, [&](const auto& item) { return item.name() == name; });
}

// Removes the items that `test` accepts.
template <typename Item, typename Test>
void EraseIf(google::protobuf::RepeatedPtrField<Item>& items, const Test& test) {
  items.erase(std::remove_if(items.begin(), items.end(), test), items.end());
}

// Adds a variable at the end of `env`, for the caller to give a value.
inline v1::EnvVar& AppendVariable(v1::Container& container, absl::string_view name) {
  v1::EnvVar& variable = *container.add_env();
  variable.set_name(std::string(name));
  return variable;
}

// Those of the message's fields `names` that are set or, if they are lists, have items.
inline std::vector<const char*> FieldsSetIn(const google::protobuf::Message& message,
                                            std::vector<const char*> names) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::erase_if(names, [&](const char* name) {
    const auto* field = message.GetDescriptor()->FindFieldByName(name);
    return field->is_repeated() ? reflection.FieldSize(message, field) == 0
                                : !reflection.HasField(message, field);
  });
  return names;
}

// Calls visit(settings, owner) for each entry that `manager` has in the native_configs of the job,
// its groups, its containers and its config maps. `owner` is that part's field: empty for the job.
template <typename Visit>
void ForEachNativeConfig(const v1::Job& job, absl::string_view manager, const Visit& visit) {
  if (const auto* own = NativeConfigOf(job, manager)) visit(*own, "");
  for (int i = 0; i < job.groups_size(); ++i) {
    if (const auto* own = NativeConfigOf(job.groups(i), manager)) visit(*own, GroupField(i));
  }
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    if (const auto* own = NativeConfigOf(container, manager)) visit(*own, id.Field());
  });
  for (int i = 0; i < job.config_maps_size(); ++i) {
    if (const auto* own = NativeConfigOf(job.config_maps(i), manager))
      visit(*own, JoinPath("", "config_maps", i));
  }
}

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_JOB_LISTS_H_
