// The status of one pod, and what all objects share.
#ifndef JOBGLOT_TRANSLATORS_KUBE_STATUS_PODS_H_
#define JOBGLOT_TRANSLATORS_KUBE_STATUS_PODS_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "jobglot/v1/status.pb.h"
#include "translators/document/node.h"
#include "translators/status/statuses.h"

namespace jobglot::kube_status {

// Its ID, names and labels.
v1::JobStatus StatusOfObject(const document::Node& object);

// The condition of this type, if it is true. Otherwise a null node.
const document::Node& TrueCondition(const document::Node& object, absl::string_view type);

// The time at `key`, or zero.
int64_t TimeAt(const document::Node& map, absl::string_view key, status::Collector& out);

v1::JobStatus StatusOfPod(const document::Node& pod, status::Collector& out);

}  // namespace jobglot::kube_status

#endif  // JOBGLOT_TRANSLATORS_KUBE_STATUS_PODS_H_
