// Changes to the entry `kubernetes` of a job's, a group's or a container's native_configs.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_FRAGMENTS_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_FRAGMENTS_H_

#include <initializer_list>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "translators/document/node.h"
#include "translators/kube/pod/native.h"

namespace jobglot::pod {

// Lets `edit` change the mapping or list at `path` in the fragment, if there is one. If that leaves
// it empty, it is removed, and so is all that held only it.
void EditFragment(NativeConfigs& configs, std::initializer_list<absl::string_view> path,
                  absl::FunctionRef<void(document::Node&)> edit);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_FRAGMENTS_H_
