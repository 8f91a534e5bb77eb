// Rewrites the names of images by a profile's `images`, in either direction.
#ifndef JOBGLOT_TRANSLATORS_CORE_IMAGE_RULES_H_
#define JOBGLOT_TRANSLATORS_CORE_IMAGE_RULES_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/profile.h"

namespace jobglot {

// Whether the image is a file of Apptainer's or Enroot's, which no registry serves.
bool NamesImageFile(absl::string_view image);

// One entry of `images`, with both sides spelled in full. An error's message says what is wrong.
absl::StatusOr<ImageRule> MakeImageRule(absl::string_view from, absl::string_view to);

// Where the site has the image, by the rule that covers the most of its name. Nothing if no rule
// changes it. Rules that lead to files count only `with_files`.
std::optional<std::string> SiteImage(absl::Span<const ImageRule> rules, absl::string_view image,
                                     bool with_files);

// The reverse: the name that the site's image has everywhere else. Nothing also if two rules lead
// to it, since the name is then not known.
std::optional<std::string> CommonImage(absl::Span<const ImageRule> rules, absl::string_view image);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_IMAGE_RULES_H_
