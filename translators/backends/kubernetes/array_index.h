// A Job counts its pods from zero. For any other array, a small shell script in front of the
// command turns that count into the element's index.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_ARRAY_INDEX_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_ARRAY_INDEX_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

// The variable in which the Job controller puts that count, unless the container has its own.
inline constexpr absl::string_view kCompletionIndex = "JOB_COMPLETION_INDEX";

// Whether any variable is set to the array's index.
bool UsesArrayIndex(const v1::Job& job);

// False if a container needs the script and cannot have it: its command is the image's, or
// Kubernetes would expand a reference to the index before the script has run.
bool CanMapArrayIndex(const v1::Job& job);

// Puts the script before the command of each container in `pod_spec` that needs it.
void AddIndexScript(const v1::Job& job, document::Node& pod_spec);

// The inverse, before the containers are read: removes the script and gives `array` its indices.
// Warns of a script that must stay.
void RemoveIndexScript(const document::Cursor& pod_spec, v1::Array& array);

// Gives the array the indices that a Job runs whose completions have been edited: it stops early in
// the list, or goes on past its end. False if they are out of range.
bool FitToCompletions(int64_t completions, v1::Array& array);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_ARRAY_INDEX_H_
