#include "clients/cli/queue_text.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/time.h"
#include "translators/core/job_fields.h"

namespace jobglot::cli {
namespace {

std::string DetailLine(absl::string_view title, const std::vector<std::string>& items) {
  return items.empty() ? "" : absl::StrCat("    ", title, ": ", absl::StrJoin(items, ", "), "\n");
}

std::vector<std::string> PairsOf(const google::protobuf::Map<std::string, std::string>& map) {
  std::vector<std::string> pairs;
  for (const auto* entry : SortedEntries(map))
    pairs.push_back(absl::StrCat(entry->first, "=", entry->second));
  return pairs;
}

std::string FlavorText(const v1::Flavor& flavor) {
  std::vector<std::string> quota;
  for (const auto* entry : SortedEntries(flavor.quota())) {
    const std::string& borrowed = entry->second.borrowing_limit();
    quota.push_back(
        absl::StrCat(entry->first, "=", entry->second.nominal(),
                     borrowed.empty() ? "" : absl::StrCat(" (may borrow ", borrowed, ")")));
  }
  std::vector<std::string> taints;
  for (const v1::Taint& taint : flavor.taints()) {
    taints.push_back(absl::StrCat(taint.key(), taint.value().empty() ? "" : "=", taint.value(), ":",
                                  taint.effect()));
  }
  return absl::StrCat("  ", flavor.name(), flavor.missing() ? " (missing)" : "",
                      flavor.has_nodes() ? absl::StrCat(" (nodes: ", flavor.nodes(), ")") : "",
                      "\n", DetailLine("quota", quota),
                      DetailLine("each node", PairsOf(flavor.node_size())),
                      DetailLine("node labels", PairsOf(flavor.node_labels())),
                      DetailLine("features", {flavor.features().begin(), flavor.features().end()}),
                      DetailLine("taints", taints));
}

absl::string_view WordFor(v1::AdmissionState state) {
  if (state == v1::ADMISSION_STATE_FITS) return "fits";
  return state == v1::ADMISSION_STATE_NEVER ? "does not fit" : "unknown";
}

}  // namespace

std::string QueueText(const v1::Queue& queue) {
  std::vector<std::string> facts = {queue.manager()};
  if (queue.is_default()) facts.emplace_back("default");
  if (!queue.cluster_queue().empty()) facts.push_back("cluster queue " + queue.cluster_queue());
  if (queue.has_max_time()) {
    facts.push_back("at most " + absl::FormatDuration(absl::Seconds(queue.max_time().seconds())));
  }
  if (queue.has_max_replicas())
    facts.push_back(absl::StrCat("at most ", queue.max_replicas(), " nodes"));
  std::string text = absl::StrCat(
      queue.namespace_(), queue.namespace_().empty() ? "" : "/", queue.name(), " (",
      absl::StrJoin(facts, ", "), "): ",
      queue.active() ? "active" : absl::StrCat("inactive, ", queue.reason(), ": ", queue.message()),
      "\n");
  for (const v1::Flavor& flavor : queue.flavors()) text += FlavorText(flavor);
  return text;
}

std::string AdmissionText(const v1::Admission& admission) {
  std::string text =
      absl::StrCat("  queue ", admission.queue(), ": ", WordFor(admission.state()), "\n");
  for (const v1::FlavorFit& flavor : admission.flavors()) {
    absl::StrAppend(&text, "    flavor ", flavor.name(), flavor.group().empty() ? "" : " for ",
                    flavor.group(), ": ", WordFor(flavor.state()),
                    flavor.reason().empty() ? "" : ": ", flavor.reason(), "\n");
  }
  return text;
}

}  // namespace jobglot::cli
