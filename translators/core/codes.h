// The kinds of diagnostic. docs/interfaces/diagnostics.md lists them, and a released name never
// changes.
#ifndef JOBGLOT_TRANSLATORS_CORE_CODES_H_
#define JOBGLOT_TRANSLATORS_CORE_CODES_H_

#include <cstdint>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/diagnostic.pb.h"

namespace jobglot {

enum class Code : uint8_t {
  // Errors: there is no result.
  kSyntaxError,
  kUnknownFormat,
  kUnknownProfile,
  kUnknownField,
  kWrongType,
  kInvalidValue,
  kMissingField,
  kConflict,
  kNoJob,
  kImageRequired,
  kUnsupported,
  kLimitExceeded,
  kNotAdmissible,
  kNotAllowed,
  kUnreadable,

  // Something is lost, or may behave differently.
  kFieldDropped,
  kBehaviorDiffers,
  kNativeNotApplied,
  kNativeOverride,
  kNativeUnknown,
  kDirectiveIgnored,
  kDuplicateKey,
  kSuspiciousValue,
  kNameUnmapped,
  kHostDependency,
  kQueueInactive,
  kSettingIgnored,
  kResultsLost,
  kNotScanned,
  kGeneratedTextEdited,
  kStateUnknown,

  // Notes: the job does the same.
  kValueRounded,
  kRenamed,
  kConverted,
  kAssumed,
  kDefaultApplied,
  kServerFieldRemoved,
  kSecretFromEnvironment,
  kEnvironmentEmulated,
  kAdmissionUnknown,
  kProfileStale,
  kMoreDiagnostics,
};

struct CodeInfo {
  Code code;
  absl::string_view name;
  // The usual one. Unspecified for an error, which leaves no job and cannot be allowed.
  v1::Impact impact;
  absl::string_view meaning;
};

// In the order of the enum.
absl::Span<const CodeInfo> AllCodes();

const CodeInfo& InfoOf(Code code);

// Null if no code has that name.
const CodeInfo* FindCode(absl::string_view name);

// The severity of a finding that is not allowed.
v1::Severity SeverityOf(v1::Impact impact);

// A code, and what the finding does to the job where that differs from the code's usual impact:
// report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, ...). An error stays an error.
struct Finding {
  // NOLINTNEXTLINE(google-explicit-constructor): most findings are just their code.
  constexpr Finding(Code code, v1::Impact impact = v1::IMPACT_UNSPECIFIED)
      : code(code), impact(impact) {}

  Code code;
  v1::Impact impact;
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_CODES_H_
