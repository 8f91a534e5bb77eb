// What a job's replicas run (program.cc), and the plan: the JSON in the entrypoint that tells the
// driver which replicas to start.
#ifndef JOBGLOT_TRANSLATORS_RAY_JOB_PLAN_H_
#define JOBGLOT_TRANSLATORS_RAY_JOB_PLAN_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"
#include "translators/document/node.h"
#include "translators/ray_job/work.h"

namespace jobglot::ray_job {

// Without the driver, the entrypoint is this and the quoted script.
inline constexpr absl::string_view kBashCall = "bash -c ";

// Each container's own command line, or one script from the launch layer.
struct Program {
  // For bash. Empty: each group is one container that needs only its variables and command line.
  std::string script;
  // With several groups, the script's arguments for each.
  std::vector<std::vector<std::string>> calls;
  // By group, the image that Ray enters, or empty.
  std::vector<std::string> images;
};

Program WriteProgram(const v1::Job& job, const Site& site, Report& report);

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
