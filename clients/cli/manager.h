// One job on its manager, reached through the manager's own commands.
#ifndef JOBGLOT_CLIENTS_CLI_MANAGER_H_
#define JOBGLOT_CLIENTS_CLI_MANAGER_H_

#include <map>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "clients/cli/child.h"
#include "clients/cli/reporter.h"
#include "jobglot/v1/translation_service.pb.h"

namespace jobglot::cli {

using Documents = google::protobuf::RepeatedPtrField<v1::Document>;

class Manager {
 public:
  virtual ~Manager() = default;

  // Returns the IDs that the statuses will have.
  virtual absl::StatusOr<Words> Submit(const Documents& documents) = 0;

  // What the manager says of the job, for TranslateStatus. `known` is what that gave last time.
  // With `in_full`, it also asks what is slow to ask, such as the history of jobs that have left
  // the queue. CANCELLED means that the job was removed, with all that was known of it.
  virtual absl::StatusOr<std::string> Describe(absl::Span<const v1::JobStatus> known,
                                               bool in_full) = 0;

  virtual absl::Status Cancel() = 0;

  // The commands that print the job's logs as they grow, by the log's name. Of those that are ever
  // given for a name, only the first is run. Without any, the status's logs are files.
  virtual std::map<std::string, Words> LogCommands(const v1::JobStatus& /*status*/) const {
    return {};
  }
};

// Refuses a format whose jobs cannot be followed.
absl::StatusOr<std::unique_ptr<Manager>> ManagerFor(absl::string_view format,
                                                    const Reporter& reporter);

// For ManagerFor, in kubectl.cc.
std::unique_ptr<Manager> NewKubectl(const Reporter& reporter);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_MANAGER_H_
