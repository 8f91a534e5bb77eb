// The part of CheckJob that concerns amounts.
#ifndef JOBGLOT_TRANSLATORS_CORE_CHECK_RESOURCES_H_
#define JOBGLOT_TRANSLATORS_CORE_CHECK_RESOURCES_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"

namespace jobglot {

void CheckResources(v1::Container& container, ContainerId id, const Shape& shape, Report& report);

// Whether the field of a job holds an amount, or a map of amounts.
bool HoldsAmounts(const google::protobuf::FieldDescriptor& field);

// For one amount of bytes. `field` is called only if there is something to report.
void CheckBytes(std::string& text, absl::FunctionRef<std::string()> field, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_CHECK_RESOURCES_H_
