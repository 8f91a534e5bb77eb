// From the words of a directive, or of the submit command's line, to options.
#ifndef JOBGLOT_TRANSLATORS_BATCH_HEADER_OPTION_PARSER_H_
#define JOBGLOT_TRANSLATORS_BATCH_HEADER_OPTION_PARSER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/script.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch {

// The hint for a word that is refused. A look-alike character is the likeliest cause.
std::string HintForWord(absl::string_view word, absl::string_view otherwise);

// Splits a directive as a shell would, up to a word that starts with "#". Expands nothing.
std::vector<std::string> SplitLikeShell(absl::string_view text, const Place& place, Report& report);

// One word that SplitLikeShell gives back as `value`.
std::optional<std::string> QuoteLikeShell(absl::string_view value);

// Adds options to a job's directives. Whatever the submit command would refuse is reported and left
// out.
class OptionParser {
 public:
  // All must outlive the parser.
  OptionParser(const OptionTable& table, const HeaderSyntax& syntax, Directives& directives,
               Report& report)
      : table_(table), syntax_(syntax), directives_(directives), report_(report) {}

  // Removes the options from the start of `words`, and returns their names. `line` may be
  // kOnCommandLine, where the options beat those of the script, and end at the first other word.
  std::vector<std::string> Parse(absl::Span<const std::string>& words, int line);

 private:
  // The name of the option that `word`, which has no dash, starts with. Empty if there is none.
  absl::string_view NameIn(absl::string_view word) const;
  static std::optional<std::string> ConsumeValue(Form form, absl::string_view joined,
                                                 absl::Span<const std::string>& words);
  void StoreEntries(const Option& option, const std::string& name, absl::string_view list);
  void Store(const Option& option, Directive directive);
  void Refuse(absl::string_view word, absl::Span<const std::string>& words);

  const OptionTable& table_;
  const HeaderSyntax& syntax_;
  Directives& directives_;
  Report& report_;
  int line_ = 0;
};

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_HEADER_OPTION_PARSER_H_
