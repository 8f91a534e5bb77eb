// On a Kubernetes cluster, SkyShift pastes a job's values into a template of YAML and parses that.
// It escapes nothing, and only `run` and the values of `envs` stand in quotes.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_PASTED_TEXT_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_PASTED_TEXT_H_

#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::skyshift {

// Whether the text is still the same text after it was pasted without quotes.
bool StaysText(absl::string_view text);

// A DNS label, derived from `name`, that stays text in this way.
std::string PlainLabel(absl::string_view name);

// Reports a name or a path that would not stay text.
void CheckUnquotedText(absl::string_view text, absl::string_view field, Report& report);

// Whether the text is still the same after it was pasted between double quotes.
bool SurvivesQuotes(absl::string_view text);

// Reports `run`, or a variable's value, if it would not survive those quotes or is too long.
void CheckQuotedText(const v1::Job& job, absl::string_view text, absl::string_view field,
                     Report& report);

// Reports each of the job's and its group's `labels` with which no pod could be made, or SkyShift
// would not find its pods. Removes these, unless the job was read from a SkyShift file.
void CheckLabels(const v1::Job& job, document::Node& labels, Report& report);

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_PASTED_TEXT_H_
