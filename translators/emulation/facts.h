// The JOBGLOT_ variables, such as JOBGLOT_RANK, which tell a replica its place in the job. Every
// writer can provide them, so each manager's own variables are built from these.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_FACTS_H_
#define JOBGLOT_TRANSLATORS_EMULATION_FACTS_H_

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::emulation {

// Whether some writer gives this list of hosts to a job of this name; see Format::is_host_list.
using IsHostList = absl::FunctionRef<bool(absl::string_view hosts, absl::string_view job_name)>;

// Adds to each container's `env` the facts that its text names, and those that it cannot do
// without.
void AddFacts(v1::Job& job);

// Undoes AddFacts for a job that is read back. Variables that AddFacts would not add again are the
// user's own, and stay.
void UnpackFacts(v1::Job& job, IsHostList is_host_list, Report& report);

// Reports a fact whose fixed value does not fit the job, as is left behind when someone edits the
// number of replicas in a generated file.
void ReportStaleFacts(const v1::Job& job, IsHostList is_host_list, Report& report);

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_FACTS_H_
