// A container's probes, as calls of the helper `probe`.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_PROBES_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_PROBES_H_

#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/launch/script_builder.h"

namespace jobglot::launch {

// Adds a statement for each probe. They must come directly before the container's command.
void WriteProbes(const ContainerContext& context, Lines& out);

// The inverse of WriteProbes, for one statement.
void ReadProbe(absl::Span<const Word> words, v1::Container& container);

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_PROBES_H_
