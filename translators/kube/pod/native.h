// Reads, edits and applies fragments. A fragment is one manager's entry in the native_configs of a
// job, group or container: the part of an object that the reader had no field for, and that the
// writer merges in again. Items of a list are matched by the API's merge key; where several share a
// key, the n-th with the n-th. KubeRay, whose jobs are Kubernetes objects too, passes its own name
// as `manager`.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_NATIVE_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_NATIVE_H_

#include <initializer_list>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/map.h"
#include "google/protobuf/struct.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::pod {

using NativeConfigs = google::protobuf::Map<std::string, google::protobuf::Struct>;

// Stores all that the reader has not taken from `object`, which has the API type `type`, as a
// fragment in `configs`. `configs` belongs to the Job's field that the cursor is for.
void KeepNative(const document::Cursor& object, absl::string_view type, NativeConfigs& configs,
                SourceMap& origins, absl::string_view manager = kManager);

// A field of the Job cannot tell `readOnly: false` or `subPath: ""` from no value. The first marks
// such settings in a container or a pod's volumes as not taken, so that they stay native. The
// second removes them from a fragment again.
void KeepZeroValues(document::Node& settings);
void DropZeroValues(document::Node& fragment);

// Checks the fragment in `configs`, which belong to the Job's `field`, and merges it into `object`.
void ApplyNative(const NativeConfigs& configs, absl::string_view field, absl::string_view type,
                 document::Node& object, Report& report, absl::string_view manager = kManager);

// The value that the fragment in `configs` has at `path`, or null.
const google::protobuf::Value* FindNative(const NativeConfigs& configs,
                                          std::initializer_list<absl::string_view> path,
                                          absl::string_view manager = kManager);

// A copy of that value, or a null node.
document::Node NativeAt(const NativeConfigs& configs, std::initializer_list<absl::string_view> path,
                        absl::string_view manager = kManager);

// A copy of the whole fragment of a job, group or container. An empty mapping if it has none.
template <typename Message>
document::Node NativeNode(const Message& message, absl::string_view manager) {
  const google::protobuf::Struct* fragment = NativeConfigOf(message, manager);
  return fragment == nullptr ? document::Node::Map() : document::FromStruct(*fragment);
}

// Replaces the manager's fragment. An empty mapping removes it.
void SetNative(const document::Node& fragment, absl::string_view manager, NativeConfigs& configs);

// Lets `edit` change the mapping or list at `path` in Kubernetes' fragment, if there is one. If
// that leaves it empty, it is removed, together with each parent that held nothing else.
void EditFragment(NativeConfigs& configs, std::initializer_list<absl::string_view> path,
                  absl::FunctionRef<void(document::Node&)> edit);

// Converts a tree whose numbers need no check, since it came from a Struct or was checked when
// read.
google::protobuf::Struct AsStruct(const document::Node& map);

// The path in the Job of the fragment of `owner`: "groups[0].native_configs.kubernetes".
std::string NativeField(absl::string_view owner, absl::string_view manager = kManager);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_NATIVE_H_
