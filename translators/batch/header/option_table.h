// The options of a submit command that has one dash before each, as qsub and bsub do.
#ifndef JOBGLOT_TRANSLATORS_BATCH_HEADER_OPTION_TABLE_H_
#define JOBGLOT_TRANSLATORS_BATCH_HEADER_OPTION_TABLE_H_

#include <cstdint>
#include <string>

#include "absl/strings/match.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"

namespace jobglot::batch {

struct ValueRule {
  bool (*accepts)(absl::string_view value);
  // Completes "write ...".
  absl::string_view expected;
};

// What follows an option, and what it means to give it twice.
enum class Form : uint8_t {
  kFlag,
  // One word. A later one replaces it.
  kValue,
  // One word, with commas between its items. They add up.
  kList,
  // One word, and each use counts by itself. Directive::value has a line for each.
  kRepeated,
  // NAME=VALUE or NAME, with commas between. Each is a directive of its own.
  kEntries,
  // The same, but a part without "=" continues the value before it.
  kAssignments,
  kTwoWords,
  // A second word follows unless the first has a colon, or the next one is an option.
  kOneOrTwoWords,
  // All up to the option "-hard" or the end of the line. Each use counts by itself.
  kSoftRequests,
  // No option, but a key of native_configs that the dialect itself reads and writes.
  kInternal,
};

struct Option {
  // With spaces between. "l.walltime" is an entry of the option "l", whose row serves for all
  // others.
  absl::string_view names;
  Form form = Form::kValue;
  // What it does to a job that another manager does not apply the option, and what to do then.
  v1::Impact impact = v1::IMPACT_HANDLING;
  absl::string_view hint;
  const ValueRule* rule = nullptr;
};

struct OptionTable {
  // Null if there is none. An unknown entry of a known option gets that option's row.
  const Option* Find(absl::string_view name) const;
  // For a name that Find does not know.
  std::string Suggest(absl::string_view name) const;

  absl::Span<const Option> rows;
  absl::string_view dashes = "-";
  // The options that say what the command itself prints or waits for, with spaces between.
  absl::string_view for_submitter;
  // A value may follow its option without a blank, as in "-lwalltime=60".
  bool joins_values = false;
  // The row for names that no other has, where a file may define names of its own. Case is ignored
  // in such a table.
  const Option* other = nullptr;
};

// "l" for "l.walltime".
inline absl::string_view OptionOf(absl::string_view name) { return name.substr(0, name.find('.')); }

inline bool HasEntries(Form form) { return form == Form::kEntries || form == Form::kAssignments; }

// Whether a directive's value has a line for each use of the option.
inline bool HasLines(Form form) { return form == Form::kRepeated || form == Form::kSoftRequests; }

// Rules that several managers share.
extern const ValueRule kWholeNumber;
extern const ValueRule kSignedNumber;
extern const ValueRule kYesOrNoLetter;

// For a value that has passed kYesOrNoLetter.
inline bool IsYes(absl::string_view value) { return absl::StartsWithIgnoreCase(value, "y"); }

// Hints that several managers share.
inline constexpr absl::string_view kMailHint =
    "no mail is sent; ask for it in the target's own terms, or alert on the job's status";
inline constexpr absl::string_view kStartTimeHint =
    "the job would start at once; submit it later, or on hold";
inline constexpr absl::string_view kDependencyHint =
    "the job would start at once; wait only for all of some jobs, by their numbers";
inline constexpr absl::string_view kInteractiveHint =
    "only a batch job can be translated; remove the option";
inline constexpr absl::string_view kSubmitterVariableHint =
    "the submitter's variables do not travel; give the value, as in NAME=VALUE";

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_HEADER_OPTION_TABLE_H_
