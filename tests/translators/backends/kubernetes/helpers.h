// Translates through the engine, and picks values out of the result.
#ifndef JOBGLOT_TESTS_TRANSLATORS_BACKENDS_KUBERNETES_HELPERS_H_
#define JOBGLOT_TESTS_TRANSLATORS_BACKENDS_KUBERNETES_HELPERS_H_

#include <map>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/diagnostic.pb.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

struct Translated {
  // The compact JSON at a path such as "spec.template.spec.containers.0" of the last document, or
  // "unset".
  std::string At(absl::string_view path) const;
  // The same, below the first container of a Job or Deployment.
  std::string Container(absl::string_view path) const;

  // All documents as one file.
  std::string text;
  std::vector<std::string> names;
  std::vector<document::Node> documents;
  // "CODE path:line"
  std::vector<std::string> diagnostics;
  // The worst at each path.
  std::map<std::string, v1::Impact> impacts;
};

// Containers without an image get one.
Translated Convert(absl::string_view text, absl::string_view target = "kubernetes");

// Out to the neutral file and back.
void ExpectRoundTrip(const std::string& manifest);

// A neutral job called "j" with one container. Each argument is entries of a flow mapping.
std::string NeutralJob(absl::string_view job, absl::string_view group = "",
                       absl::string_view container = "");

// The same as a Job manifest; the arguments go to its spec, the pod's spec and the container.
std::string JobManifest(absl::string_view spec, absl::string_view pod = "",
                        absl::string_view container = "");

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TESTS_TRANSLATORS_BACKENDS_KUBERNETES_HELPERS_H_
