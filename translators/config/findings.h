// Diagnostics about configuration, each of which names its file.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_FINDINGS_H_
#define JOBGLOT_TRANSLATORS_CONFIG_FINDINGS_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/core/report.h"

namespace jobglot::config {

using Findings = std::vector<v1::Diagnostic>;

// Enough to act on, and few enough that one source cannot make the status too large to send.
inline constexpr int kMostFindings = 50;

// Keeps kMostFindings, errors first, and adds one that says how many were left out.
Findings Capped(Findings all);

// Moves the report's diagnostics to `findings`.
void Collect(Report& report, absl::string_view file, Findings& findings);

v1::Diagnostic Finding(Code code, absl::string_view file, const Place& place, std::string message,
                       std::string hint);

bool IsError(const v1::Diagnostic& finding);
bool HasErrors(const Findings& findings);

// "FILE: line 3: PATH: MESSAGE (HINT)", without what the finding lacks.
std::string Describe(const v1::Diagnostic& finding);

// The bytes as valid UTF-8, which a file's name need not be.
std::string AsText(absl::string_view name);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_FINDINGS_H_
