// What an object needs to find in its cluster.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_REQUIREMENTS_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_REQUIREMENTS_H_

#include "absl/strings/string_view.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::pod {

// Tells the report that this object is created with the job, unless it goes to another namespace.
void NoteProvided(const document::Node& object, absl::string_view job_namespace, Report& report);

// Tells the report which objects and which operator this one needs.
void NoteRequirements(const document::Node& object, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_REQUIREMENTS_H_
