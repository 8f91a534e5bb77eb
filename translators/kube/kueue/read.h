// Reads one file of Kueue's objects, as kubectl prints them.
#ifndef JOBGLOT_TRANSLATORS_KUBE_KUEUE_READ_H_
#define JOBGLOT_TRANSLATORS_KUBE_KUEUE_READ_H_

#include <memory>

#include "absl/strings/string_view.h"
#include "translators/core/backend.h"
#include "translators/kube/kueue/objects.h"

namespace jobglot::kueue {

bool HoldsObjects(const Sample& sample);

std::shared_ptr<const Objects> ReadObjects(absl::string_view text, const Limits& limits,
                                           Report& report);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TRANSLATORS_KUBE_KUEUE_READ_H_
