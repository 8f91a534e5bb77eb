// What an object needs to find in its cluster.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_REQUIREMENTS_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_REQUIREMENTS_H_

#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::pod {

// Tells the report which objects and which operator this one needs, and that it is created itself.
void NoteRequirements(const document::Node& object, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_REQUIREMENTS_H_
