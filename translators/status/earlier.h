// Completes what a manager says now with what it has said before, since managers forget.
#ifndef JOBGLOT_TRANSLATORS_STATUS_EARLIER_H_
#define JOBGLOT_TRANSLATORS_STATUS_EARLIER_H_

#include <vector>

#include "absl/strings/string_view.h"
#include "google/protobuf/repeated_field.h"
#include "jobglot/v1/status.pb.h"
#include "translators/core/report.h"

namespace jobglot::status {

// Puts the earlier jobs first. One that `jobs` lacks is added, with no phase unless it had ended.
// `forgotten_elements` is the backend's; unless it is empty, arrays get their elements back too.
void AddEarlier(const google::protobuf::RepeatedPtrField<v1::JobStatus>& earlier,
                absl::string_view forgotten_elements, std::vector<v1::JobStatus>& jobs,
                Report& report);

}  // namespace jobglot::status

#endif  // JOBGLOT_TRANSLATORS_STATUS_EARLIER_H_
