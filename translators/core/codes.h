// The kinds of diagnostic. docs/diagnostics.md lists them, and a released name never changes.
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

  // Warnings: something is lost, or may behave differently.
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
  kMoreDiagnostics,
};

struct CodeInfo {
  Code code;
  absl::string_view name;
  v1::Severity severity;
  absl::string_view meaning;
};

// In the order of the enum.
absl::Span<const CodeInfo> AllCodes();

const CodeInfo& InfoOf(Code code);

// A code, and what the finding does to the job where that differs from the code's usual impact:
// report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, ...).
struct Finding {
  // NOLINTNEXTLINE(google-explicit-constructor): most findings are just their code.
  constexpr Finding(Code code, v1::Impact impact = v1::IMPACT_UNSPECIFIED)
      : code(code), impact(impact) {}

  Code code;
  v1::Impact impact;
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_CODES_H_
