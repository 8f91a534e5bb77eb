// What a request says about how its job would have been submitted: the submit command's line, the
// submit folder, and the files that travel into it.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_SUBMISSION_H_
#define JOBGLOT_TRANSLATORS_ENGINE_SUBMISSION_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/limits.h"
#include "translators/core/registry.h"
#include "translators/core/report.h"

namespace jobglot {

// The backends whose submit command is this program, which may have a path. Several have a qsub.
std::vector<const Backend*> FindSubmitCommand(const Registry& backends, absl::string_view program);

// The backends that may read the line, which is not empty. None after an error. `format` is the one
// that the request states, if any.
std::vector<const Backend*> CheckSubmitCommand(absl::Span<const std::string> command,
                                               const std::string& format, const Registry& backends,
                                               const Limits& limits, Report& report);

// The one among them that the script or the line is for. Null after an error.
const Backend* ChooseReader(absl::Span<const Backend* const> readers,
                            absl::Span<const std::string> command, absl::string_view script,
                            Report& report);

// Gives the job the submission's folder and files. They beat the job's own.
void ApplySubmission(const v1::Submission& submission, ParsedJob& parsed);

// Makes each main container start in the submit folder, or below it. The folder's field stays set.
void EnterSubmitFolder(v1::Job& job, const Registry& backends, Report& report);

// Whether the container only lends its node to a batch script, which runs in the first group.
bool OnlyLendsNode(const v1::Job& job, const Registry& backends, int group,
                   const v1::Container& container);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_SUBMISSION_H_
