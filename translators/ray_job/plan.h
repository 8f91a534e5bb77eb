// The plan: the JSON that tells the driver which replicas to start. It is part of the entrypoint.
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

// Reads a plan, skipping what it does not know, so the caller must confirm the job by writing it
// again. If the plan has a script, `program` gets it, and each group's container only its image and
// resources.
v1::Job ReadPlan(document::Node plan, Program& program);

std::string EntrypointFor(const document::Node& plan);
// The plan in an entrypoint that EntrypointFor has written, or nothing.
std::optional<document::Node> PlanIn(absl::string_view text, const Limits& limits);

// The plan without what a person or another release may change freely: the comments of its script,
// and unedited helpers.
document::Node ComparablePlan(document::Node plan);

}  // namespace jobglot::ray_job

#endif  // JOBGLOT_TRANSLATORS_RAY_JOB_PLAN_H_
