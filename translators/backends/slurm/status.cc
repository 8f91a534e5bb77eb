#include "translators/backends/slurm/status.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/backends/slurm/job_json.h"
#include "translators/backends/slurm/job_text.h"
#include "translators/document/parse.h"
#include "translators/status/statuses.h"

namespace jobglot::batch::slurm {
namespace {

using document::Node;

bool IsAccountingHeader(absl::string_view text) {
  const std::vector<absl::string_view> words =
      absl::StrSplit(text.substr(0, text.find('\n')), absl::ByAnyChar(" |"), absl::SkipEmpty());
  // JobIDRaw would not do, since an array's last element has the array's own number there.
  return absl::c_linear_search(words, "State") && absl::c_linear_search(words, "JobID");
}

bool IsScontrolJob(absl::string_view text) {
  return absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "JobId=") ||
         absl::StartsWith(text, "No jobs in the system");
}

bool RecognizeJobStatuses(const Sample& sample) {
  return IsScontrolJob(sample.text) || IsAccountingHeader(sample.text) ||
         absl::c_any_of(sample.objects, [](const Sample::Object& each) {
           return absl::c_linear_search(each.keys, "jobs");
         });
}

bool HasFailed(const v1::JobStatus& job) { return job.phase() == v1::PHASE_FAILED; }

std::vector<v1::JobStatus> ReadJobStatuses(absl::string_view text, const Context& context,
                                           Report& report) {
  status::Collector out(report);
  if (IsScontrolJob(text)) {
    ReadScontrolJobs(text, out);
  } else if (IsAccountingHeader(text)) {
    ReadAccounting(text, out);
  } else if (!absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "{")) {
    report.AddAt(
        Code::kSyntaxError, {"", 1},
        "this is not the output of `scontrol show job`, `squeue --json` or `sacct`",
        "give one of them unchanged; sacct's needs its header, with the columns JobID and State");
  } else {
    for (const Node& reply : document::ParseOnce(text, context, report, document::Dialect::kPlain)
                                 .value_or(std::vector<Node>())) {
      if (!Below(reply, {"jobs"}).is_list() || !Below(reply, {"errors"}).empty())
        report.AddAt(Code::kSyntaxError, {"jobs"}, "Slurm's answer has errors, or no list of jobs",
                     "run the command again");
      for (const Node& job : Below(reply, {"jobs"}).children()) ReadJsonJob(job, out);
    }
  }
  std::vector<v1::JobStatus> jobs = std::move(out).Finish();
  if (IsAccountingHeader(text) && absl::c_any_of(jobs, HasFailed)) {
    report.AddAt(Code::kAssumed, {},
                 "sacct's table takes 128 off an exit code that is larger, and without --jobs it "
                 "shows a job that waits to run again as failed",
                 "give sacct --jobs, or ask scontrol while it knows the job");
  }
  return jobs;
}

}  // namespace

Statuses NewStatuses() {
  return {.recognize = RecognizeJobStatuses,
          .read = ReadJobStatuses,
          .forgotten_elements =
              "scontrol and squeue forget the elements that ended long ago, which `sacct --jobs` "
              "still shows; one that is cancelled while it waits leaves no record"};
}

}  // namespace jobglot::batch::slurm
