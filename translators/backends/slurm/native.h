// The entries of native_configs.slurm, which are sbatch options.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_NATIVE_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_NATIVE_H_

#include <optional>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/directives.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {

// One entry, checked as sbatch would. Nothing if it is refused, or only removes an option.
std::optional<Directive> CheckedOption(absl::string_view key, const google::protobuf::Value& value,
                                       Report& report);

// Whether the job or the group has an entry for any of these options.
bool HasNativeOption(const v1::Job& job, const v1::TaskGroup& group,
                     absl::Span<const absl::string_view> names);

// Applies the entries of the job, then of the group, then of its containers. `components` holds the
// directives of each group.
void ApplyNativeOptions(const v1::Job& job, std::vector<Directives>& components, Report& report);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_NATIVE_H_
