// Reads a submit description as condor_submit does, up to the commands in force at each queue
// statement.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_DESCRIPTION_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_DESCRIPTION_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/backends/htcondor/macros.h"
#include "translators/backends/htcondor/queue.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"

namespace jobglot::batch::htcondor {

struct Statement {
  // The commands, and the macros that their functions name. What all of the statement's jobs share
  // is filled in.
  Macros commands;
  Queue queue;
};

// What condor_submit's own line adds to the file.
struct SubmitLine {
  std::optional<std::string> file;
  // Lines that count as if they stood at the top of the file, and just before each queue statement.
  std::vector<std::string> first;
  std::vector<std::string> appended;
  // The arguments of a queue statement for a file that has none.
  std::optional<std::string> queue;
};

// `words` start with the program's name, or are empty.
SubmitLine SplitSubmitLine(absl::Span<const std::string> words, Report& report);

// Reports every problem. Reads no other file, and runs no command.
std::vector<Statement> ParseDescription(absl::string_view text, const SubmitLine& line,
                                        const Limits& limits, Report& report);

// One command as a description states it, with its line end.
std::string FormatCommand(absl::string_view name, absl::string_view value);

// How many jobs the statements queue. Nothing if some items are elsewhere, and not among `files`.
std::optional<int64_t> CountJobs(absl::Span<const Statement> statements,
                                 const google::protobuf::RepeatedPtrField<v1::File>& files);

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_DESCRIPTION_H_
