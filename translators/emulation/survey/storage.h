// Says which of a batch job's folders still hold their files after the job has ended.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_SURVEY_STORAGE_H_
#define JOBGLOT_TRANSLATORS_EMULATION_SURVEY_STORAGE_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::emulation {

// Whether a file that the script writes at `path` outlives the job. A relative path starts from the
// working directory. In an image, only claims and host folders last. On the node itself every
// absolute path does, and a relative one if the working directory is known.
bool OutlivesJob(const v1::Job& job, bool in_image, absl::string_view path);

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_SURVEY_STORAGE_H_
