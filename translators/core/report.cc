#include "translators/core/report.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "translators/core/printable.h"

namespace jobglot {
namespace {

constexpr size_t kMaxQuotedBytes = 80;
constexpr size_t kMaxPathBytes = 400;
constexpr int kErrorsInStatus = 3;
constexpr int kMostCounted = 1 << 30;

// Paths hold keys from the input, so they get the same care as any text of a user's.
std::string PrintablePath(absl::string_view path) {
  const bool plain =
      path.size() <= kMaxPathBytes &&
      std::all_of(path.begin(), path.end(), [](char c) { return c >= ' ' && c <= '~'; });
  return plain ? std::string(path) : Printable(path, kMaxPathBytes);
}

void Locate(const Place& place, v1::Diagnostic& diagnostic) {
  diagnostic.set_path(PrintablePath(place.path));
  diagnostic.set_line(place.line);
}

}  // namespace

void Report::Add(Finding finding, absl::string_view field, std::string message, std::string hint) {
  AddAtLine(finding, field, 0, std::move(message), std::move(hint));
}

void Report::AddAtLine(Finding finding, absl::string_view field, int text_line, std::string message,
                       std::string hint) {
  if (origins_ == nullptr && text_line > 0)
    absl::StrAppend(&message, " (its line ", text_line, ")");
  v1::Diagnostic* diagnostic = Append(finding, std::move(message), std::move(hint));
  if (diagnostic == nullptr) return;
  diagnostic->set_field(PrintablePath(field));
  if (origins_ == nullptr) {
    diagnostic->set_path(diagnostic->field());
  } else {
    Locate(origins_->Find(field, text_line), *diagnostic);
  }
}

void Report::AddAt(Finding finding, const Place& place, std::string message, std::string hint) {
  if (v1::Diagnostic* diagnostic = Append(finding, std::move(message), std::move(hint))) {
    Locate(place, *diagnostic);
  }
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

void Report::Adopt(v1::Diagnostic diagnostic) {
  // Another report's count joins this one's. Its message starts with the number.
  const absl::string_view message = diagnostic.message();
  if (int count = 0; diagnostic.code() == InfoOf(Code::kMoreDiagnostics).name &&
                     absl::SimpleAtoi(message.substr(0, message.find(' ')), &count) && count > 0) {
    if (diagnostic.severity() == v1::SEVERITY_ERROR) ++errors_;
    Omit(diagnostic.severity());
    omitted_ += std::min(count - 1, kMostCounted - omitted_);
    return;
  }
  if (Admit(diagnostic.severity())) diagnostics_.push_back(std::move(diagnostic));
}

bool Report::Admit(v1::Severity severity) {
  const bool is_error = severity == v1::SEVERITY_ERROR;
  if (is_error) ++errors_;
  if (std::ssize(diagnostics_) >= capacity_) {
    if (!is_error || lesser_kept_ == 0) {
      Omit(severity);
      return false;
    }
    const auto lesser = std::find_if(diagnostics_.rbegin(), diagnostics_.rend(), [](auto& kept) {
      return kept.severity() != v1::SEVERITY_ERROR;
    });
    Omit(lesser->severity());
    diagnostics_.erase(std::next(lesser).base());
    --lesser_kept_;
  }
  if (!is_error) ++lesser_kept_;
  return true;
}

v1::Diagnostic* Report::Append(Finding finding, std::string message, std::string hint) {
  const CodeInfo& info = InfoOf(finding.code);
  if (!Admit(info.severity)) return nullptr;
  v1::Diagnostic& diagnostic = diagnostics_.emplace_back();
  diagnostic.set_severity(info.severity);
  diagnostic.set_impact(finding.impact);
  diagnostic.set_code(info.name.data(), info.name.size());
  diagnostic.set_message(std::move(message));
  diagnostic.set_hint(std::move(hint));
  return &diagnostic;
}

void Report::Omit(v1::Severity severity) {
  ++omitted_;
  worst_omitted_ = std::max(worst_omitted_, severity);
}

void Report::RefuseLoss() {
  for (v1::Diagnostic& diagnostic : diagnostics_) {
    if (diagnostic.severity() != v1::SEVERITY_WARNING) continue;
    diagnostic.set_severity(v1::SEVERITY_ERROR);
    ++errors_;
    --lesser_kept_;
  }
  if (worst_omitted_ == v1::SEVERITY_WARNING) {
    worst_omitted_ = v1::SEVERITY_ERROR;
    ++errors_;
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
    rest.set_code(std::string(InfoOf(Code::kMoreDiagnostics).name));
    rest.set_message(absl::StrCat(omitted_, " more diagnostics are left out"));
    rest.set_hint("deal with those above, and try again");
  }
  omitted_ = lesser_kept_ = 0;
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
