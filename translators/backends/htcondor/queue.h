// The forms of the queue statement.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_QUEUE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_QUEUE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace jobglot::batch::htcondor {

struct Queue {
  enum class Source : uint8_t { kNone, kIn, kFrom, kMatching };

  // How many jobs each item gets.
  int64_t count = 1;
  std::vector<std::string> variables;
  Source source = Source::kNone;
  // As in "[1:10:2]". May be empty.
  std::string slice;
  // The items, if the statement lists them.
  std::optional<std::vector<std::string>> items;
  // Otherwise the file, the command or the patterns that give them.
  std::string elsewhere;
  // The whole statement.
  std::string text;
  int line = 0;
};

// `arguments` follow the word "queue". If they open a list, its further lines are removed from
// `rest`. An error's message says what is wrong.
absl::StatusOr<Queue> ParseQueue(absl::string_view arguments, absl::string_view& rest);

struct Item {
  // Its place among all items, also those that the slice leaves out.
  int64_t row = 0;
  std::string text;
};

// The items that the slice picks. Those from elsewhere are looked for among `files`; nothing if
// they are not there. A command is never run.
std::optional<std::vector<Item>> ItemsOf(const Queue& queue,
                                         const google::protobuf::RepeatedPtrField<v1::File>& files);

// The value of each of the statement's variables for one item. The last one takes the rest.
std::vector<std::string> ValuesOf(const Queue& queue, absl::string_view item);

}  // namespace jobglot::batch::htcondor

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_HTCONDOR_QUEUE_H_
