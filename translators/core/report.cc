#include "translators/core/report.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "translators/core/allowances.h"
#include "translators/core/chars.h"
#include "translators/core/field_impacts.h"
#include "translators/core/printable.h"

namespace jobglot {
namespace {

constexpr size_t kMaxQuotedBytes = 80;
constexpr size_t kMaxPathBytes = 400;
constexpr int kErrorsInStatus = 3;
constexpr int kMostCounted = 1 << 30;
constexpr int64_t kLimitWithoutBudget = int64_t{64} << 20;
constexpr int64_t kCostOfCopiedByte = 8;

// The argument of --allow as a user types it. A path such as "env[0]" needs quotes in a shell.
std::string AllowArgumentFor(const v1::Diagnostic& diagnostic) {
  std::string entry = AllowEntryFor(diagnostic);
  if (CharSet::AlnumAnd("_-+./:,@%=").HasAll(entry)) return entry;
  return absl::StrCat("'", absl::StrReplaceAll(entry, {{"'", "'\\''"}}), "'");
}

void Locate(const Place& place, v1::Diagnostic& diagnostic) {
  // Paths hold keys from the input, so they get the same care as any text of a user's.
  diagnostic.set_path(Printable(place.path, kMaxPathBytes));
  diagnostic.set_line(std::max(place.line, 0));
  if (place.line == kOnCommandLine) diagnostic.set_file(kCommandLineFile);
}

v1::Diagnostic DiagnosticOf(Finding finding, std::string message, std::string hint) {
  const CodeInfo& info = InfoOf(finding.code);
  const bool usual =
      finding.impact == v1::IMPACT_UNSPECIFIED || info.impact == v1::IMPACT_UNSPECIFIED;
  v1::Diagnostic diagnostic;
  diagnostic.set_impact(usual ? info.impact : finding.impact);
  diagnostic.set_severity(SeverityOf(diagnostic.impact()));
  diagnostic.set_code(info.name.data(), info.name.size());
  diagnostic.set_message(std::move(message));
  diagnostic.set_hint(std::move(hint));
  return diagnostic;
}

bool IsUnallowedWarning(const v1::Diagnostic& diagnostic) {
  return diagnostic.severity() == v1::SEVERITY_WARNING && !diagnostic.allowed();
}

}  // namespace

void Report::Add(Finding finding, absl::string_view field, std::string message, std::string hint) {
  AddAtLine(finding, field, 0, std::move(message), std::move(hint));
}

void Report::AddAtLine(Finding finding, absl::string_view field, int text_line, std::string message,
                       std::string hint) {
  if (origins_ == nullptr && text_line > 0)
    absl::StrAppend(&message, " (its line ", text_line, ")");
  if (finding.code == Code::kFieldDropped && finding.impact == v1::IMPACT_UNSPECIFIED)
    finding.impact = ImpactOfDropping(field);
  v1::Diagnostic diagnostic = DiagnosticOf(finding, std::move(message), std::move(hint));
  if (NeedsPlace(diagnostic)) {
    diagnostic.set_field(Printable(field, kMaxPathBytes));
    Locate(origins_ == nullptr ? Place{std::string(field)} : origins_->Find(field, text_line),
           diagnostic);
  }
  Adopt(std::move(diagnostic));
}

void Report::AddAt(Finding finding, const Place& place, std::string message, std::string hint) {
  v1::Diagnostic diagnostic = DiagnosticOf(finding, std::move(message), std::move(hint));
  Locate(place, diagnostic);
  Adopt(std::move(diagnostic));
}

void Report::AddAdmission(v1::Admission admission, std::string hint) {
  if (admission.state() != v1::ADMISSION_STATE_FITS) {
    const bool never = admission.state() == v1::ADMISSION_STATE_NEVER;
    std::string message = absl::StrCat(
        never ? "the job can never start in " : "it is not known whether the job can start in ",
        Quoted(admission.queue()), ": ", admission.reason());
    Add(never ? Code::kNotAdmissible : Code::kAdmissionUnknown, "queue", std::move(message),
        std::move(hint));
  }
  admissions_.push_back(std::move(admission));
}

std::vector<v1::Requirement> Report::Requirements() const {
  // Of two versions with one major number, the longer is the later.
  const auto order = [](const Need& need) {
    const size_t length = need.kind == v1::REQUIREMENT_KIND_VERSION ? need.detail.size() : 0;
    return std::tuple<int, absl::string_view, size_t, absl::string_view>(need.kind, need.name,
                                                                         length, need.detail);
  };
  std::vector<Need> needs = needs_;
  std::sort(needs.begin(), needs.end(),
            [&](const Need& a, const Need& b) { return order(a) < order(b); });
  const std::set<std::pair<v1::RequirementKind, std::string>> provided(provided_.begin(),
                                                                       provided_.end());
  std::vector<v1::Requirement> all;
  for (const Need& need : needs) {
    if (provided.contains({need.kind, need.name})) continue;
    const bool is_version = need.kind == v1::REQUIREMENT_KIND_VERSION;
    if (all.empty() || all.back().kind() != need.kind || all.back().name() != need.name ||
        (!is_version && all.back().key() != need.detail))
      all.emplace_back();
    all.back().set_kind(need.kind);
    all.back().set_name(need.name);
    *(is_version ? all.back().mutable_version() : all.back().mutable_key()) = need.detail;
  }
  return all;
}

void Report::Adopt(v1::Diagnostic diagnostic) {
  if (allowances_ != nullptr && diagnostic.severity() != v1::SEVERITY_INFO &&
      !IsHardError(diagnostic) && allowances_->Accepts(diagnostic)) {
    diagnostic.set_allowed(true);
    diagnostic.set_severity(v1::SEVERITY_WARNING);
  }
  const bool is_error = diagnostic.severity() == v1::SEVERITY_ERROR;
  if (is_error) ++(IsHardError(diagnostic) ? errors_ : pending_refusals_);

  // The diagnostics that another report has left out count as left out here too.
  if (diagnostic.omitted() > 0) {
    Omit(diagnostic);
    omitted_ += std::min(diagnostic.omitted() - 1, kMostCounted - omitted_);
    return;
  }
  if (!HasRoomFor(diagnostic.severity())) return Omit(diagnostic);
  if (std::ssize(diagnostics_) >= capacity_) {
    const auto lesser = std::find_if(diagnostics_.rbegin(), diagnostics_.rend(), [](auto& kept) {
      return kept.severity() != v1::SEVERITY_ERROR;
    });
    Omit(*lesser);
    diagnostics_.erase(std::next(lesser).base());
    --lesser_kept_;
  }
  if (!is_error) ++lesser_kept_;
  constexpr size_t kUsualCount = 8;
  diagnostics_.reserve(kUsualCount);
  diagnostics_.push_back(std::move(diagnostic));
}

bool Report::Spend(int64_t bytes, absl::string_view field) {
  if (overspent_) return false;
  Report& payer = FirstPayer();
  OutputBudget* budget = payer.budget_;
  payer.spent_ += bytes;
  overspent_ = budget == nullptr ? payer.spent_ > kLimitWithoutBudget : !budget->Spend(bytes);
  if (overspent_ && !Has(Code::kLimitExceeded)) {
    Add(Code::kLimitExceeded, field,
        absl::StrCat("the output and the copies of text in it would pass the limit of ",
                     budget == nullptr ? kLimitWithoutBudget : budget->limit(), " bytes"),
        "translate fewer jobs or array elements at a time, and keep large data out of the job");
  }
  return !overspent_;
}

bool Report::SpendOnCopy(size_t bytes, absl::string_view field) {
  return Spend(kCostOfCopiedByte * static_cast<int64_t>(bytes), field);
}

int64_t Report::room() const {
  if (payer_ != nullptr) return payer_->room();
  return std::max<int64_t>(budget_ == nullptr ? kLimitWithoutBudget - spent_ : budget_->room(), 0);
}

bool Report::HasRoomFor(v1::Severity severity) const {
  return std::ssize(diagnostics_) < capacity_ ||
         (severity == v1::SEVERITY_ERROR && lesser_kept_ > 0);
}

bool Report::NeedsPlace(const v1::Diagnostic& diagnostic) const {
  return HasRoomFor(diagnostic.severity()) ||
         (allowances_ != nullptr && allowances_->NamesPathsOf(diagnostic.code()));
}

void Report::Omit(const v1::Diagnostic& diagnostic) {
  ++omitted_;
  worst_omitted_ = std::max(worst_omitted_, diagnostic.severity());
  omitted_hard_error_ |= IsHardError(diagnostic);
  omitted_unallowed_warning_ |= IsUnallowedWarning(diagnostic);
}

void Report::RefuseLoss() {
  for (v1::Diagnostic& diagnostic : diagnostics_) {
    if (!IsUnallowedWarning(diagnostic)) continue;
    diagnostic.set_severity(v1::SEVERITY_ERROR);
    ++errors_;
    --lesser_kept_;
  }
  if (std::exchange(omitted_unallowed_warning_, false)) {
    worst_omitted_ = v1::SEVERITY_ERROR;
    ++errors_;
  }
}

void Report::EnforceRefusals() {
  errors_ += std::exchange(pending_refusals_, 0);
  for (v1::Diagnostic& diagnostic : diagnostics_) {
    if (diagnostic.severity() != v1::SEVERITY_ERROR || IsHardError(diagnostic)) continue;
    absl::StrAppend(diagnostic.mutable_hint(), diagnostic.hint().empty() ? "" : "; or ",
                    "accept this with --allow ", AllowArgumentFor(diagnostic));
  }
}

bool Report::Has(Code code) const {
  return std::any_of(diagnostics_.begin(), diagnostics_.end(),
                     [&](const v1::Diagnostic& each) { return each.code() == InfoOf(code).name; });
}

absl::Status Report::status() const {
  if (errors_ == 0) return absl::OkStatus();
  std::string text;
  int shown = 0;
  for (const v1::Diagnostic& diagnostic : diagnostics_) {
    if (diagnostic.severity() != v1::SEVERITY_ERROR) continue;
    absl::StrAppend(&text, shown == 0 ? "" : "; ", Summary(diagnostic));
    if (++shown == kErrorsInStatus) break;
  }
  if (shown < errors_) {
    absl::StrAppend(&text, shown == 0 ? "" : "; ", "errors not shown: ", errors_ - shown);
  }
  return absl::InvalidArgumentError(text);
}

std::vector<v1::Diagnostic> Report::Release() {
  if (omitted_ > 0) {
    v1::Diagnostic& rest = diagnostics_.emplace_back();
    rest.set_severity(worst_omitted_);
    if (worst_omitted_ == v1::SEVERITY_ERROR && !omitted_hard_error_)
      rest.set_impact(v1::IMPACT_RESULT);
    rest.set_allowed(worst_omitted_ == v1::SEVERITY_WARNING && !omitted_unallowed_warning_);
    rest.set_code(std::string(InfoOf(Code::kMoreDiagnostics).name));
    rest.set_omitted(omitted_);
    rest.set_message(absl::StrCat(omitted_, " more diagnostics are left out"));
    rest.set_hint("deal with those above, and try again");
  }
  omitted_ = lesser_kept_ = 0;
  omitted_hard_error_ = omitted_unallowed_warning_ = false;
  return std::exchange(diagnostics_, {});
}

std::string Summary(const v1::Diagnostic& diagnostic) {
  std::string text;
  if (diagnostic.line() > 0) absl::StrAppend(&text, "line ", diagnostic.line(), ": ");
  if (!diagnostic.path().empty()) absl::StrAppend(&text, diagnostic.path(), ": ");
  absl::StrAppend(&text, diagnostic.message());
  if (!diagnostic.hint().empty()) absl::StrAppend(&text, " (", diagnostic.hint(), ")");
  return text;
}

std::string Quoted(absl::string_view text) {
  return absl::StrCat("\"", Printable(text, kMaxQuotedBytes), "\"");
}

}  // namespace jobglot
