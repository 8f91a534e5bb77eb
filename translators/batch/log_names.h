// The names of log files, between a manager's own signs and the patterns of a Job.
#ifndef JOBGLOT_TRANSLATORS_BATCH_LOG_NAMES_H_
#define JOBGLOT_TRANSLATORS_BATCH_LOG_NAMES_H_

#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::batch {

struct LogSign {
  absl::string_view native;
  // Of the Job's pattern: 'A' for a number that an array's elements share, 'j' for one of their
  // own.
  char letter;
};

// The first sign for a letter is the one that is written.
using LogSigns = absl::Span<const LogSign>;

std::string ReadLogName(absl::string_view name, LogSigns signs, bool is_array);

// The name in the manager's signs, which is reported on `field` if it comes out otherwise. Where
// they cannot keep jobs apart, it is only the folder, or empty, and the manager names the file.
std::string WriteLogName(const std::string& pattern, absl::string_view field, LogSigns signs,
                         const v1::Job& job, Report& report);

// For a job that leaves its manager: gives a log that is empty or names a folder the manager's own
// name for it, and takes off the host that it may start with.
void CompleteLogName(absl::string_view usual_name, std::string& log);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_LOG_NAMES_H_
