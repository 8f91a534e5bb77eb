// Annotations are comments such as "#: secret=db key=password optional". Each says what its line
// stands for in the job, where the shell code alone would not tell.
//
// The line "# jobglot: notes HASH" stands between a launch script's helpers and the job's own
// statements, and has the hash of the annotations below it. Without it, an edit to an annotation
// would give another job with no change to the code.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_ANNOTATIONS_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_ANNOTATIONS_H_

#include <optional>
#include <string>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "absl/strings/string_view.h"

namespace jobglot::launch {

inline constexpr absl::string_view kHashLineStart = "# jobglot: notes ";

class Annotation {
 public:
  Annotation() = default;
  explicit Annotation(absl::string_view key, absl::string_view value = "") { Add(key, value); }
  // `comment` starts with its "#". An ordinary comment gives an annotation without keys.
  static Annotation Parse(absl::string_view comment);

  Annotation& Add(absl::string_view key, absl::string_view value = "");
  Annotation& AddIf(bool condition, absl::string_view key) { return condition ? Add(key) : *this; }

  // The first key, which says what the line is.
  absl::string_view kind() const {
    return entries_.empty() ? absl::string_view() : entries_[0].first;
  }
  bool Has(absl::string_view key) const;
  // Empty if the key is absent or has no value.
  std::string Get(absl::string_view key) const;

  // The comment, with its "#:". Empty if there is no key.
  std::string ToShell() const;

 private:
  absl::InlinedVector<std::pair<std::string, std::string>, 1> entries_;
};

// The hash line that goes before these statements.
std::string HashLineFor(absl::string_view statements);

// The statements after the script's hash line, if it has one and no annotation has been edited.
std::optional<absl::string_view> StatementsOf(absl::string_view script);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_ANNOTATIONS_H_
