#include "translators/backends/slurm/body.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace jobglot::slurm {

Body WriteBody(const v1::Job& job, const Context& /*context*/, Report& report) {
  const std::string& script = job.groups(0).containers(0).script();
  if (script.empty()) {
    report.Add(Code::kUnsupported, "groups[0].containers[0]", "only a script can be written");
  }
  return {absl::StrCat(absl::StartsWith(script, "#!") ? "" : "#!/bin/sh\n", script), {}};
}

void LiftBody(ParsedJob& /*parsed*/, const Context& /*context*/) {}

}  // namespace jobglot::slurm
