// What a command's macros and functions come to for the jobs of one item of a queue statement.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_JOB_VALUES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_JOB_VALUES_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "translators/backends/htcondor/description.h"

namespace jobglot::batch::htcondor {

class JobValues {
 public:
  // `first` is the number of the item's first job. If `process` is given, the values are for that
  // job alone. The statement must outlive this.
  JobValues(const Statement& statement, int64_t row, absl::string_view item, int64_t first,
            std::optional<int64_t> process);

  // The command's value, or empty. What only the running job knows stands in it as a mark.
  std::string Get(const std::string& command);

  // A function has needed the job's own number, which was not given.
  bool needs_process() const { return needs_process_; }
  // The first macro or function that could not be worked out, and its command.
  const std::optional<std::pair<std::string, std::string>>& failure() const { return failure_; }

 private:
  std::string Evaluate(absl::string_view text, int depth);
  std::optional<std::string> ValueOf(absl::string_view name, int depth);
  std::optional<std::string> Call(absl::string_view function, absl::string_view inside, int depth);

  const Statement& statement_;
  std::map<std::string, std::string> variables_;
  std::string command_;
  // How many more bytes the values may come to.
  int64_t budget_ = int64_t{1} << 20;
  bool needs_process_ = false;
  std::optional<std::pair<std::string, std::string>> failure_;
};

// A shell word for text with such marks. It relies on $_id, $_index and JOBGLOT_RANK.
std::string ShellWordOf(absl::string_view text);

bool HasMarks(absl::string_view text);

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_JOB_VALUES_H_
