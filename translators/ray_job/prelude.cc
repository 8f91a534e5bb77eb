#include "translators/ray_job/prelude.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/ray_job/embedded.h"
#include "translators/ray_job/work.h"
#include "translators/shell/blocks.h"

namespace jobglot::ray_job {
namespace {

constexpr absl::string_view kPreludeBlock = "ray_prelude";

}  // namespace

absl::string_view PreludeFor(const v1::Job& job) {
  const bool from_elsewhere = !job.written_for().empty() && job.written_for() != kRay;
  if (!from_elsewhere && !HasSpelling(job.groups(0).containers(0), kPreludeSpelling)) return "";
  return shell::MarkedOnce<embedded::kPreludeSh>(kPreludeBlock);
}

absl::string_view WithoutPrelude(absl::string_view entrypoint) {
  if (!absl::StrContains(entrypoint, kPreludeBlock)) return entrypoint;
  for (const shell::Block& block : shell::FindBlocks(entrypoint)) {
    if (block.name != kPreludeBlock) continue;
    const size_t end = block.whole.data() - entrypoint.data() + block.whole.size();
    const bool leads = end < entrypoint.size() && shell::IsOnlyBlocks(entrypoint.substr(0, end));
    return leads ? entrypoint.substr(end) : entrypoint;
  }
  return entrypoint;
}

void ReportEditedPrelude(absl::string_view entrypoint, const Place& place, Report& report) {
  if (shell::HasMark(WithoutPrelude(entrypoint), kPreludeBlock)) {
    shell::ReportNotReadBackAt(entrypoint, place, report);
  }
}

bool TakesRaysThreadCount(const v1::Container& container) {
  return !HasSpelling(container, kPreludeSpelling) && container.env_from().empty() &&
         !HasNamed(container.env(), kThreadsVariable);
}

int64_t RaysThreadCount(const v1::TaskGroup& group) {
  return std::max<int64_t>(AmountsOf(group).millicores.value_or(0) / kMilli, 1);
}

}  // namespace jobglot::ray_job
