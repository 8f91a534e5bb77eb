// native_configs.kubernetes: filled with what a reader leaves, and merged into what a writer makes.
// Items of a list are matched by the API's merge key; where several share a key, the n-th with the
// n-th. A manager whose jobs are Kubernetes objects too names its own key as `manager`.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_NATIVE_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_NATIVE_H_

#include <initializer_list>
#include <string>

#include "absl/strings/string_view.h"
#include "google/protobuf/map.h"
#include "google/protobuf/struct.pb.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/schema.h"

namespace jobglot::pod {

using NativeConfigs = google::protobuf::Map<std::string, google::protobuf::Struct>;

// Takes all that is left of `object`, which has the API type `type`, into `configs`. These belong
// to the field that the cursor is for.
void KeepNative(const document::Cursor& object, absl::string_view type, NativeConfigs& configs,
                SourceMap& origins, absl::string_view manager = kManager);

// Checks the fragment in `configs`, which belong to the Job's `field`, and merges it into `object`.
void ApplyNative(const NativeConfigs& configs, absl::string_view field, absl::string_view type,
                 document::Node& object, Report& report, absl::string_view manager = kManager);

// The value that the fragment in `configs` has at `path`, or null.
const google::protobuf::Value* FindNative(const NativeConfigs& configs,
                                          std::initializer_list<absl::string_view> path,
                                          absl::string_view manager = kManager);

// The Job's field for the fragment of `owner`.
std::string NativeField(absl::string_view owner, absl::string_view manager = kManager);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_NATIVE_H_
