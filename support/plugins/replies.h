// Checks a plugin's replies, which are input like any other. A failure is a WrongReply, and
// leaves the report as it was.
#ifndef JOBGLOT_SUPPORT_PLUGINS_REPLIES_H_
#define JOBGLOT_SUPPORT_PLUGINS_REPLIES_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/backend_plugin.pb.h"
#include "support/plugins/dropped_fields.h"
#include "translators/core/backend.h"

namespace jobglot::plugins {

struct Description {
  // Its `unsupported` is empty: the engine would apply that before it adds to the job.
  BackendTraits traits;
  bool reads = false;
  bool writes = false;
  DroppedFields dropped;
};

absl::StatusOr<std::shared_ptr<const Description>> TakeDescription(const std::string& reply,
                                                                   const std::string& backend);

// These two give the report's status if the plugin has refused the file or the job.
absl::StatusOr<std::vector<ParsedJob>> TakeJobs(const std::string& reply, absl::string_view file,
                                                Report& report);
absl::StatusOr<std::vector<v1::Document>> TakeDocuments(const std::string& reply, Report& report);

}  // namespace jobglot::plugins

#endif  // JOBGLOT_SUPPORT_PLUGINS_REPLIES_H_
