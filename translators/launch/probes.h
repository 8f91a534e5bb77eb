// A container's probes, as calls of the helper `probe`.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_PROBES_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_PROBES_H_

#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/launch/script_builder.h"
#include "translators/launch/shell_text.h"

namespace jobglot::launch {

// Adds statements for the container's function, which must come last before its command.
void WriteProbes(const Subject& subject, Lines& out);

// The inverse, for one such statement. False if its text is not UTF-8.
bool ReadProbe(absl::Span<const Word> words, v1::Container& container);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_PROBES_H_
