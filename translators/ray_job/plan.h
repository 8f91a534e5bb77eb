// The driver's settings, and the entrypoint that gives them to it.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_PLAN_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_PLAN_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"
#include "translators/document/node.h"
#include "translators/ray_job/program.h"

namespace jobglot::ray_job {

document::Node WritePlan(const v1::Job& job, const Program& program, Report& report);

// Only a guess, which skips whatever it does not know. With a script, `program` gets that, and each
// group has one container that holds only the image and resources.
v1::Job LiftPlan(document::Node plan, Program& program);

std::string EntrypointFor(const document::Node& plan);
// The inverse.
std::optional<document::Node> PlanIn(absl::string_view text, const Limits& limits);

// The plan without what a person or another release may change freely: the comments of its script,
// and unedited helpers.
document::Node ComparablePlan(document::Node plan);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_PLAN_H_
