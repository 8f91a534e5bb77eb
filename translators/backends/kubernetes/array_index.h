// A Job counts its pods from zero. For any other array, a small shell script in front of the
// command turns that count into the element's index.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_ARRAY_INDEX_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_ARRAY_INDEX_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

// The variable in which the Job controller puts a pod's index, unless the container defines it.
inline constexpr absl::string_view kCompletionIndex = "JOB_COMPLETION_INDEX";

// Whether any variable is set to the array's index.
bool UsesArrayIndex(const v1::Job& job);

// False if a container needs the script and cannot have it: its command is the image's, or
// Kubernetes would expand a reference to the index before the script has run.
bool CanMapArrayIndex(const v1::Job& job);

// Puts the script before the command of each container in `pod_spec` that needs it.
void AddIndexScript(const v1::Job& job, document::Node& pod_spec);

// Removes that script before the containers are read, and gives `array` the indices that it lists.
// Warns if the script was edited, and so must stay.
void RemoveIndexScript(const document::Cursor& pod_spec, v1::Array& array);

// Shortens or extends the array to `completions` elements, for a Job in which someone has edited
// that number. False if an index would be out of range.
bool FitToCompletions(int64_t completions, v1::Array& array);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_ARRAY_INDEX_H_
