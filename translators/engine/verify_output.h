// Native settings are applied last and can say anything, so they can spoil a sound document.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_VERIFY_OUTPUT_H_
#define JOBGLOT_TRANSLATORS_ENGINE_VERIFY_OUTPUT_H_

#include "absl/types/span.h"
#include "translators/core/backend.h"

namespace jobglot {

// If the job has a setting that the target's writer cannot vouch for, gives the documents to the
// target's reader, and reports at that setting whatever the reader refuses.
void VerifyOutput(const v1::Job& job, absl::Span<const v1::Document> documents,
                  const Backend& target, const Limits& limits, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_VERIFY_OUTPUT_H_
