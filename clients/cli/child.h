// Runs a manager's own commands. They are in process groups of their own, so Ctrl-C reaches only
// Jobglot.
#ifndef JOBGLOT_CLIENTS_CLI_CHILD_H_
#define JOBGLOT_CLIENTS_CLI_CHILD_H_

#include <sys/types.h>

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace jobglot::cli {

using Words = std::vector<std::string>;

// Returns its standard output. A failure has the command's own message, and is NOT_FOUND if there
// is no such program.
absl::StatusOr<std::string> OutputOf(const Words& command, absl::string_view input = "");

// A command that writes to Jobglot's own output. It is ended with this object.
class Follower {
 public:
  explicit Follower(const Words& command);
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;
  ~Follower();

  bool HasEnded();

 private:
  pid_t process_;
};

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_CHILD_H_
