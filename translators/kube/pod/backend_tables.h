// The entries of a Backend's tables that formats made of Kubernetes objects share. core/backend.h
// describes each.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_BACKEND_TABLES_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_BACKEND_TABLES_H_

#include <string>
#include <vector>

#include "translators/core/backend.h"

namespace jobglot::pod {

// BackendTraits::unsupported: the fields that no pod has a place for, followed by a backend's
// `own`.
FieldRules WithPodRules(const std::vector<FieldRule>& own);

// Format::unchecked_field: the first of the manager's native settings or companions that could make
// a manifest invalid although each of its values has the right type. Empty if there is none.
std::string UncheckedField(const v1::Job& job, absl::string_view manager);

// Format::object_of and Format::states_natively.
std::string ObjectOf(const v1::Document& written);
bool StatesNatively(const v1::Job& job, absl::string_view field);

// Format::follow_overrides. It also changes the native settings of other managers whose objects
// have Kubernetes' metadata.
void FollowOverrides(const v1::Overrides& overrides, const BackendTraits* source, v1::Job& job,
                     Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_BACKEND_TABLES_H_
