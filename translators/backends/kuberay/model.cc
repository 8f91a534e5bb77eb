#include "translators/backends/kuberay/model.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "translators/core/job_fields.h"
#include "translators/core/limits.h"
#include "translators/core/references.h"
#include "translators/core/shape.h"
#include "translators/document/parse.h"
#include "translators/ray_job/work.h"

namespace jobglot::kuberay {

using document::Node;

bool HasEntrypoint(const v1::Container& container) {
  return !container.command().empty() || !container.script().empty() ||
         (!container.wrapper().empty() && container.args().empty());
}

bool DescribesCluster(const v1::Job& job) {
  const auto is_workers = [](const v1::TaskGroup& group) {
    return group.auxiliary() && !HasEntrypoint(group.containers(0));
  };
  // Only the driver knows exit rules, and it would leave a Ray program no cluster.
  const bool needs_driver = !job.retries().exit_rules().empty() && job.groups_size() == 1 &&
                            job.written_for() != kKubeRay && job.written_for() != ray_job::kRay &&
                            !UsesExistingCluster(job);
  return job.kind() != v1::JOB_KIND_SERVICE && !job.has_array() && !needs_driver &&
         ShapeOf(job.groups(0)).replicas == 1 &&
         std::all_of(job.groups().begin() + 1, job.groups().end(), is_workers);
}

const google::protobuf::Value* OwnSetting(const v1::Job& job, absl::string_view key) {
  return pod::FindNative(job.native_configs(), {"spec", key}, kKubeRay);
}

bool UsesExistingCluster(const v1::Job& job) {
  return OwnSetting(job, "clusterSelector") != nullptr && job.groups_size() == 1 &&
         job.groups(0).containers(0).image().empty();
}

void MarkAsRayRequest(v1::Job& job) {
  if (IsReadFrom(job, kKubeRay)) job.set_read_from(std::string(ray_job::kRay));
  if (job.written_for() == kKubeRay) job.set_written_for(std::string(ray_job::kRay));
}

void MoveProgram(v1::Container& from, v1::Container& to) {
  to.mutable_command()->Swap(from.mutable_command());
  to.mutable_args()->Swap(from.mutable_args());
  to.mutable_script()->swap(*from.mutable_script());
  to.mutable_wrapper()->swap(*from.mutable_wrapper());
  for (const std::string& spelling : from.spellings()) {
    if (absl::StartsWith(spelling, "ray:") && !HasSpelling(to, spelling))
      to.add_spellings(spelling);
  }
}

void MakeSidecars(v1::TaskGroup& head) {
  for (int i = 1; i < head.containers_size(); ++i) {
    v1::Container& sidecar = *head.add_init_containers();
    sidecar.Swap(head.mutable_containers(i));
    sidecar.set_sidecar(true);
  }
  head.mutable_containers()->DeleteSubrange(1, head.containers_size() - 1);
}

void EscapeWords(v1::Container& container) {
  for (auto* list : {container.mutable_command(), container.mutable_args()}) {
    for (std::string& word : *list) word = EscapeReferences(word);
  }
}

Node ParseMapping(absl::string_view text) {
  Report ignored(/*capacity=*/0);
  // Text has about one node for each byte at most, unless aliases multiply them.
  constexpr int64_t kSpareNodes = 256;
  const Limits limits = {.nodes = std::min(Limits().nodes, std::ssize(text) + kSpareNodes)};
  auto documents = document::Parse(text, limits, ignored);
  if (!documents.ok() || documents->size() != 1 || !documents->front().is_map()) return {};
  return std::move(documents->front());
}

}  // namespace jobglot::kuberay
