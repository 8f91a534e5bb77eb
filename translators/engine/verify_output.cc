#include "translators/engine/verify_output.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/core/check_job.h"

namespace jobglot {

void VerifyOutput(const v1::Job& job, absl::Span<const v1::Document> documents,
                  const Backend& target, const Limits& limits, Report& report) {
  const std::string field = target.format.unchecked_field ? target.format.unchecked_field(job) : "";
  if (field.empty()) return;
  const std::string text = absl::StrJoin(
      documents, target.traits.document_separator,
      [](std::string* out, const v1::Document& document) { out->append(document.content()); });
  Report found(limits.diagnostics);
  absl::StatusOr<std::vector<ParsedJob>> jobs = target.format.read(text, {.limits = limits}, found);
  for (size_t i = 0; jobs.ok() && i < jobs->size(); ++i) {
    found.set_origins(&(*jobs)[i].origins);
    CheckJob((*jobs)[i].job, limits, found);
  }
  for (const v1::Diagnostic& each : found.diagnostics()) {
    if (!IsHardError(each)) continue;
    report.Add(Code::kInvalidValue, field,
               absl::StrCat("with the native settings, the result is not valid for ", target.name(),
                            each.path().empty() ? "" : " at ", each.path(), ": ", each.message()),
               each.hint());
  }
}

}  // namespace jobglot
