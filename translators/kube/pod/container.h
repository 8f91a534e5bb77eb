// Reads and writes one container of a pod.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_CONTAINER_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_CONTAINER_H_

#include <array>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/facts.h"

namespace jobglot::pod {

// In the order of v1::PullPolicy.
inline constexpr auto kPullPolicies =
    std::to_array<absl::string_view>({"Always", "IfNotPresent", "Never"});

// Takes the whole container; what has no field becomes its native settings. `source` must be For()
// the container's field in the Job.
void ReadContainer(const document::Cursor& source, bool init, const Facts& facts,
                   v1::Container& container, SourceMap& origins);

// The container for a pod's spec, with its native_configs merged in.
document::Node WriteContainer(const v1::Job& job, ContainerId id, const Facts& facts,
                              Report& report);

// The name that the port has in the output; empty if it has none.
std::string PortName(const v1::Port& port);

// "TCP", "UDP" or "SCTP".
absl::string_view ProtocolName(v1::Protocol protocol);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_CONTAINER_H_
