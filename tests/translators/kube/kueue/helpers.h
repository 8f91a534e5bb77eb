// Small clusters and jobs, written in a line each.
#ifndef JOBGLOT_TESTS_TRANSLATORS_KUBE_KUEUE_HELPERS_H_
#define JOBGLOT_TESTS_TRANSLATORS_KUBE_KUEUE_HELPERS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "translators/engine/engine.h"

namespace jobglot::kueue {

// Each is one document of a stream, on two lines. `spec` is the inside of a flow mapping.
std::string Object(absl::string_view kind, absl::string_view name, absl::string_view spec = "",
                   absl::string_view version = "v1beta2");
std::string NamespaceObject(absl::string_view name, absl::string_view labels);

// The LocalQueue "q" of the default namespace, with its ClusterQueue "cq" that is open to all.
std::string QueueWith(absl::string_view spec);

// A resource group for one resource. Flavors are like "a 4; b 8, lendingLimit: 2".
std::string Group(absl::string_view resource, absl::string_view flavors);
// The entry resourceGroups, with one such group for CPUs.
std::string Cpus(absl::string_view flavors);

Engine EngineFor(const std::string& cluster);

// `job` is the inside of a flow mapping.
v1::TranslateResponse Translated(const std::string& cluster, absl::string_view job,
                                 const std::string& target = "kubernetes");

// Like "FITS a:NEVER b:FITS", then the code of each warning and error.
std::string Summary(const v1::TranslateResponse& response);

}  // namespace jobglot::kueue

#endif  // JOBGLOT_TESTS_TRANSLATORS_KUBE_KUEUE_HELPERS_H_
