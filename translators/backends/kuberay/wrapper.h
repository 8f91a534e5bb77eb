// Writes and parses the shell wrappers that start a Ray cluster on a manager that has none.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_WRAPPER_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_WRAPPER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::kuberay {

struct RayNode {
  bool head = false;
  // Shell text that runs before Ray starts.
  std::string prepare;
  // Arguments of `ray start`, as shell text.
  std::string options;
  // For the head: how many workers to wait for.
  int64_t workers = 0;
  // The seconds after which it stops the job and exits with 124. Zero: the manager counts them.
  int64_t time_limit = 0;
  // The Jobs API request, without its entrypoint.
  std::string request;
};

std::string WrapperFor(const RayNode& node);

// Whether the text has the marks that WrapperFor writes, edited or not.
bool LooksLikeWrapper(absl::string_view wrapper);

// The inverse of WrapperFor, in this or another release, if no block of `wrapper` is edited.
std::optional<RayNode> ParseWrapper(absl::string_view wrapper);

// The options of `ray start` for the group's rayStartParams, which stand at `field`, and for its
// resources. They are shell text, since KubeRay gives the values to a shell as they are.
std::string StartOptions(const v1::TaskGroup& group, document::Node params,
                         const std::string& field, Report& report);

// The rayStartParams that `options` stand for, less those that the group's resources imply.
document::Node StartParams(const v1::TaskGroup& group, absl::string_view options);

}  // namespace jobglot::kuberay

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERAY_WRAPPER_H_
