// A job's log files, on a manager that writes none: the runtime or a few lines of shell do.
#ifndef JOBGLOT_TRANSLATORS_BATCH_STAND_IN_LOG_FILES_H_
#define JOBGLOT_TRANSLATORS_BATCH_STAND_IN_LOG_FILES_H_

#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/emulation/settings.h"

namespace jobglot::batch {

// Moves the job's log files into `options`. Only those that outlive the job are to be written.
// `usual_output` is the file for a job that names none, or empty.
void TakeLogs(v1::Job& job, absl::string_view usual_output, bool in_image,
              emulation::Words& options, Report& report);

// The inverse.
void RestoreLogs(const emulation::Words& options, absl::string_view usual_output, v1::Job& job);

// What a sign of a log's name, such as "%j", stands for.
struct PatternLetter {
  char letter;
  // Shell, for use between double quotes.
  absl::string_view value;
  bool is_number = true;
};

// Shell that copies the script's output to the files that the settings name, and waits for the
// copies when it exits. That replaces any trap for EXIT, so it also runs `clean_up`.
std::string LogLines(const emulation::Words& settings, absl::Span<const PatternLetter> letters,
                     absl::string_view clean_up = "");

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_STAND_IN_LOG_FILES_H_
