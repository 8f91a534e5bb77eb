// What the API server takes as a name, a key or a path.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_SYNTAX_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_SYNTAX_H_

#include <string>

#include "absl/strings/string_view.h"
#include "translators/core/report.h"

namespace jobglot::pod {

bool IsLabelValue(absl::string_view text);

// The key of a label or taint, or the name of a resource: "app", "example.com/tier".
bool IsQualifiedName(absl::string_view text);

// A key of a config map or secret.
bool IsDataKey(absl::string_view text);

bool IsEnvName(absl::string_view text);

bool IsPortName(absl::string_view text);

// Whether a ".." leads upwards anywhere in the path.
bool HasBackstep(absl::string_view path);

// Whether the path is relative, not empty, and cannot lead out of the folder that it starts from.
bool StaysInFolder(absl::string_view path);

// `name` if it is a DNS label, otherwise one that is derived from it.
std::string AsDnsLabel(absl::string_view name);

// Reports that the `what` in the Job's `field` has another name in the output, if it has.
void ReportRenamed(absl::string_view what, absl::string_view name, absl::string_view written,
                   absl::string_view field, Report& report);

// Reports `text`, which Kubernetes would refuse as a `what`. `rule` says what it takes.
void RefuseText(absl::string_view what, absl::string_view text, absl::string_view rule,
                absl::string_view field, Report& report);

inline constexpr absl::string_view kDnsRule = "use lower-case letters, digits and inner hyphens";
inline constexpr absl::string_view kLabelRule =
    "use at most 63 letters, digits and inner hyphens, underscores or dots";
inline constexpr absl::string_view kDataKeyRule =
    "use letters, digits, hyphens, underscores and dots";

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_SYNTAX_H_
