// The values of a batch manager's options, where one of Jobglot's own files gives them.
#ifndef JOBGLOT_TRANSLATORS_BATCH_HEADER_OPTION_TEXT_H_
#define JOBGLOT_TRANSLATORS_BATCH_HEADER_OPTION_TEXT_H_

#include <functional>

#include "absl/strings/string_view.h"
#include "translators/document/node.h"

namespace jobglot::batch {

// Whether an option, as a key of such a file names it, can stand without a value.
using IsFlag = std::function<bool(absl::string_view key)>;

// `options` maps options' names to values. Makes a string of each value that YAML's types would
// change: `account: 0123` is not 83, and `qos: no` is not false. A flag keeps its boolean, and so
// do the words true and false.
void KeepOptionsAsWritten(const IsFlag& is_flag, document::Node& options);

// The same where only true and false are ever booleans.
inline void KeepValuesAsWritten(document::Node& options) {
  KeepOptionsAsWritten([](absl::string_view /*key*/) { return false; }, options);
}

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_HEADER_OPTION_TEXT_H_
