// The macros of a submit description: $(name), $(name:default), and functions such as $INT(name).
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_MACROS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_MACROS_H_

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace jobglot::batch::htcondor {

struct Definition {
  // As CanonicalName gives it.
  std::string name;
  std::string value;
  int line = 0;
};

// By name, in lower case.
using Macros = std::map<std::string, Definition>;

// A use of a macro or a function in some text.
struct Reference {
  size_t start = 0;
  size_t size = 0;
  // "INT" for $INT(...), "$" for $$(...), which is filled in from the machine, and empty for a
  // macro.
  absl::string_view function;
  absl::string_view inside;
};
std::optional<Reference> FindReference(absl::string_view text);

// Text that condor_submit reads as `literal`.
std::string EscapeMacros(absl::string_view literal);

// The inverse. Nothing if the text uses any macro.
std::optional<std::string> LiteralOf(absl::string_view text);

// Whether condor_submit gives each job its own value of this macro, as it does "process".
bool IsBuiltIn(absl::string_view lower_name);

// Replaces the macros that all jobs of a queue statement share. Functions stay, and so do the
// macros that differ from job to job.
class Expander {
 public:
  // `variables` are those of the queue statement. `budget` counts bytes; all must outlive this.
  Expander(const Macros& macros, absl::Span<const std::string> variables, int64_t& budget)
      : macros_(macros), variables_(variables), budget_(budget) {}

  // Makes a macro without a definition stay in the text, for the submit line or a DAG to define.
  void KeepUndefined() { keeps_undefined_ = true; }

  // Nothing if macros refer to each other without end, or the budget runs out.
  std::optional<std::string> Expand(absl::string_view text, int depth = 0);

  // The macros that have been replaced, and those that functions name. In lower case.
  const std::set<std::string>& used() const { return used_; }
  const std::set<std::string>& named() const { return named_; }
  // The macros that have stayed for want of a definition, since the last call.
  std::set<std::string> TakeUndefined() { return std::exchange(undefined_, {}); }

 private:
  std::optional<std::string> ValueOf(const Reference& reference, absl::string_view whole,
                                     int depth);

  const Macros& macros_;
  absl::Span<const std::string> variables_;
  int64_t& budget_;
  std::set<std::string> used_;
  std::set<std::string> named_;
  std::set<std::string> undefined_;
  bool keeps_undefined_ = false;
};

// The value of an expression of whole numbers with + - * / % and parentheses.
std::optional<int64_t> Calculate(absl::string_view text);

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_MACROS_H_
