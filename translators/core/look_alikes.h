// Characters that are invisible or look like ASCII, as text copied from a web page or a word
// processor has them. No manager reads them as what they look like.
#ifndef JOBGLOT_TRANSLATORS_CORE_LOOK_ALIKES_H_
#define JOBGLOT_TRANSLATORS_CORE_LOOK_ALIKES_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace jobglot {

struct LookAlike {
  // Where it is in the text, in bytes.
  size_t offset = 0;
  size_t size = 0;
  // What it looks like. Empty if it is invisible.
  std::string plain;
  // For messages: "a no-break space (U+00A0)".
  std::string name;

  bool is_blank() const { return plain.empty() || plain == " "; }
  // For hints: "type a plain space in its place".
  std::string Fix() const;
};

// The first one in the text, which is UTF-8.
std::optional<LookAlike> FindLookAlike(absl::string_view text);

// The first one that is invisible or looks like a space.
std::optional<LookAlike> FindBlankLookAlike(absl::string_view text);

// The one with which the text starts, or else the blank one with which it ends.
std::optional<LookAlike> FindLookAlikeAtEdge(absl::string_view text);

// The text as it looks: with each of them replaced by its plain form.
std::string AsItLooks(absl::string_view text);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_LOOK_ALIKES_H_
