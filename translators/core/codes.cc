#include "translators/core/codes.h"

#include <array>

#include "absl/algorithm/container.h"

namespace jobglot {
namespace {

constexpr v1::Impact kError = v1::IMPACT_UNSPECIFIED;
constexpr v1::Impact kResult = v1::IMPACT_RESULT;
constexpr v1::Impact kPrerequisite = v1::IMPACT_PREREQUISITE;
constexpr v1::Impact kHandling = v1::IMPACT_HANDLING;
constexpr v1::Impact kNoImpact = v1::IMPACT_NONE;

constexpr auto kCodes = std::to_array<CodeInfo>({
    {Code::kSyntaxError, "SYNTAX_ERROR", kError, "The file cannot be parsed."},
    {Code::kUnknownFormat, "UNKNOWN_FORMAT", kError,
     "No backend has that name, or the file's format cannot be detected."},
    {Code::kUnknownProfile, "UNKNOWN_PROFILE", kError, "No profile has that name."},
    {Code::kUnknownField, "UNKNOWN_FIELD", kError, "The format has no such field or option."},
    {Code::kWrongType, "WRONG_TYPE", kError, "A value is of another type than its field takes."},
    {Code::kInvalidValue, "INVALID_VALUE", kError, "A value is malformed or out of range."},
    {Code::kMissingField, "MISSING_FIELD", kError, "Something that is required is not there."},
    {Code::kConflict, "CONFLICT", kError, "Two settings exclude each other, or share a name."},
    {Code::kNoJob, "NO_JOB", kError, "The input holds no job."},
    {Code::kImageRequired, "IMAGE_REQUIRED", kError,
     "The target runs only images, and a container has none."},
    {Code::kUnsupported, "UNSUPPORTED", kError, "The target cannot run a job of this form at all."},
    {Code::kLimitExceeded, "LIMIT_EXCEEDED", kError,
     "The input is larger than Jobglot or the target allows."},
    {Code::kNotAdmissible, "NOT_ADMISSIBLE", kError, "The job could never start in its queue."},
    {Code::kNotAllowed, "NOT_ALLOWED", kError,
     "A team's configuration uses a variable or an endpoint that the operator has not allowed."},
    {Code::kUnreadable, "UNREADABLE", kError, "A file or folder of configuration cannot be read."},

    {Code::kFieldDropped, "FIELD_DROPPED", kHandling, "The target has no place for a setting."},
    {Code::kBehaviorDiffers, "BEHAVIOR_DIFFERS", kHandling,
     "The setting is carried over, but does not act in quite the same way."},
    {Code::kNativeNotApplied, "NATIVE_NOT_APPLIED", kHandling,
     "A setting or object belongs to another manager than the target."},
    {Code::kNativeOverride, "NATIVE_OVERRIDE", kHandling,
     "An entry of native_configs replaces what a field of the job says."},
    {Code::kNativeUnknown, "NATIVE_UNKNOWN", kPrerequisite,
     "The manager is not known to have this setting; it is passed on unchecked."},
    {Code::kDirectiveIgnored, "DIRECTIVE_IGNORED", kHandling,
     "A line looks like a directive, but is not read as one."},
    {Code::kDuplicateKey, "DUPLICATE_KEY", kHandling,
     "A key occurs twice; the later value counts."},
    {Code::kSuspiciousValue, "SUSPICIOUS_VALUE", kHandling,
     "A value is valid, but is unlikely to be what was meant."},
    {Code::kNameUnmapped, "NAME_UNMAPPED", kPrerequisite,
     "A name means something only at one site, and no profile maps it."},
    {Code::kHostDependency, "HOST_DEPENDENCY", kPrerequisite,
     "The job relies on software or files of its old cluster."},
    {Code::kQueueInactive, "QUEUE_INACTIVE", kHandling,
     "The job fits its queue, but the queue admits nothing now."},
    {Code::kSettingIgnored, "SETTING_IGNORED", kHandling,
     "A key or object in the configuration has no effect."},
    {Code::kResultsLost, "RESULTS_LOST", kResult,
     "The job writes files to a place that disappears when the job ends."},
    {Code::kNotScanned, "NOT_SCANNED", kPrerequisite,
     "The script is in a language that is not searched for the files and programs that it uses."},
    {Code::kGeneratedTextEdited, "GENERATED_TEXT_EDITED", kHandling,
     "Shell text that Jobglot generated has been changed, so it is kept as the job's own."},
    {Code::kStateUnknown, "STATE_UNKNOWN", kHandling,
     "What a manager says of a job does not tell its phase, so that is left unset."},

    {Code::kValueRounded, "VALUE_ROUNDED", kNoImpact,
     "An amount is rounded up to the target's unit."},
    {Code::kRenamed, "RENAMED", kNoImpact, "A name is rewritten to one that the target allows."},
    {Code::kConverted, "CONVERTED", kNoImpact,
     "A setting is put in another form, with the same effect."},
    {Code::kAssumed, "ASSUMED", kNoImpact, "The input leaves something open, and this was chosen."},
    {Code::kDefaultApplied, "DEFAULT_APPLIED", kNoImpact,
     "A value comes from the profile or the request."},
    {Code::kServerFieldRemoved, "SERVER_FIELD_REMOVED", kNoImpact,
     "What the server adds to a stored object is left out, so that it can be submitted again."},
    {Code::kSecretFromEnvironment, "SECRET_FROM_ENVIRONMENT", kNoImpact,
     "The target has no secret store, so the value must be in the submitter's environment."},
    {Code::kEnvironmentEmulated, "ENVIRONMENT_EMULATED", kNoImpact,
     "The runtime or a few lines of shell stand in for the job's own manager."},
    {Code::kAdmissionUnknown, "ADMISSION_UNKNOWN", kNoImpact,
     "Whether the job can start depends on something that the configuration lacks."},
    {Code::kProfileStale, "PROFILE_STALE", kNoImpact,
     "The newest version of a profile's or a cluster's source is bad, so an earlier one is "
     "served."},
    {Code::kMoreDiagnostics, "MORE_DIAGNOSTICS", kNoImpact,
     "Counts the diagnostics that did not fit in the reply. It has the severity of the worst."},
});

constexpr bool CodesAreInOrder() {
  for (size_t i = 0; i < kCodes.size(); ++i) {
    if (static_cast<size_t>(kCodes[i].code) != i) return false;
  }
  return true;
}
static_assert(CodesAreInOrder());

}  // namespace

absl::Span<const CodeInfo> AllCodes() { return kCodes; }

const CodeInfo& InfoOf(Code code) { return kCodes.at(static_cast<size_t>(code)); }

const CodeInfo* FindCode(absl::string_view name) {
  const auto* found = absl::c_find_if(kCodes, [&](auto& info) { return info.name == name; });
  return found == kCodes.end() ? nullptr : found;
}

v1::Severity SeverityOf(v1::Impact impact) {
  if (impact == kNoImpact) return v1::SEVERITY_INFO;
  return impact == kHandling || impact == kPrerequisite ? v1::SEVERITY_WARNING : v1::SEVERITY_ERROR;
}

}  // namespace jobglot
