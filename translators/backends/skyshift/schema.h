// What SkyShift takes as a job: its keys, their types and the rules for their values.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_SCHEMA_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_SCHEMA_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::skyshift {

// Of a count, or of a size in MiB.
inline constexpr int64_t kLargestNumber = int64_t{1} << 42;

inline constexpr absl::string_view kManager = "skyshift";

// SkyShift reads YAML 1.1 through PyYAML, for which `y`, `n` and `1e3` are text.
void RetypeAsPython(document::Node& node);

// Reports what SkyShift would refuse in `value`, which is a "Job" or a "Spec", and returns whether
// it would take it. Values get the type that SkyShift gives them: "2" becomes a count, an unquoted
// `y` text. Keys that SkyShift does not know are reported and marked as taken.
bool CheckValue(const document::Cursor& value, absl::string_view type);

bool IsImage(absl::string_view image);
inline constexpr absl::string_view kImageRule =
    "write [HOST/]NAME with a tag or a sha256 digest; \"_\" is taken only after a slash";

// The bytes of a memory or disk amount that has passed CheckValue, rounded up.
int64_t BytesOf(const document::Node& size);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_SCHEMA_H_
