// The values that Kubernetes' downward API would give a pod, as far as its manifest states them.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_DOWNWARD_API_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_DOWNWARD_API_H_

#include <cstddef>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::pod {

// A `source` is a mapping with a fieldRef or a resourceFieldRef: a variable's valueFrom, or an item
// of a volume.
class DownwardApi {
 public:
  // Each value is a copy, so a small job could ask for a huge result. Values spend the report's
  // budget, and none is given once that is exhausted.
  DownwardApi(const v1::Job& job, const v1::TaskGroup& group, Report& report);

  // Nothing if only a running cluster knows the value. `own` is the container that asks, or null.
  std::optional<std::string> TextOf(const document::Node& source, const v1::Container* own);

  // The fact that other managers have in its place, or FACT_UNSPECIFIED.
  v1::Fact FactOf(const document::Node& source) const;

  // For other text that is copied. False if the budget is exhausted.
  bool Spend(size_t bytes) { return report_.SpendOnCopy(bytes, ""); }

 private:
  using Entries = absl::flat_hash_map<absl::string_view, absl::string_view>;

  std::optional<std::string> Field(absl::string_view path) const;
  std::optional<std::string> Amount(const document::Node& reference,
                                    const v1::Container* own) const;

  const v1::Job& job_;
  const v1::TaskGroup& group_;
  Report& report_;
  Entries labels_;
  Entries annotations_;
  absl::flat_hash_map<absl::string_view, const v1::Container*> containers_;
};

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_DOWNWARD_API_H_
