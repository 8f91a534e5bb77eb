#include "translators/config/findings.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "translators/core/encoding.h"

namespace jobglot::config {

Findings Capped(Findings all) {
  // A list that was capped before has one extra finding, and must not be capped again.
  if (std::ssize(all) <= kMostFindings + 1) return all;
  Report capped(kMostFindings);
  for (v1::Diagnostic& finding : all) capped.Adopt(std::move(finding));
  return capped.Release();
}

void Collect(Report& report, absl::string_view file, Findings& findings) {
  for (v1::Diagnostic& diagnostic : report.Release()) {
    diagnostic.set_file(AsText(file));
    diagnostic.clear_impact();  // An impact describes a job, and there is none here.
    findings.push_back(std::move(diagnostic));
  }
}

v1::Diagnostic Finding(Code code, absl::string_view file, const Place& place, std::string message,
                       std::string hint) {
  Report report;
  report.AddAt(code, place, std::move(message), std::move(hint));
  Findings one;
  Collect(report, file, one);
  return std::move(one.front());
}

bool IsError(const v1::Diagnostic& finding) { return finding.severity() == v1::SEVERITY_ERROR; }

bool HasErrors(const Findings& findings) { return absl::c_any_of(findings, IsError); }

std::string Describe(const v1::Diagnostic& finding) {
  return absl::StrCat(finding.file(), finding.file().empty() ? "" : ": ", Summary(finding));
}

std::string AsText(absl::string_view name) {
  return IsUtf8(name) ? std::string(name) : absl::CHexEscape(name);
}

}  // namespace jobglot::config
