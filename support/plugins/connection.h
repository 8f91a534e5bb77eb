// Calls to a plugin's endpoint, in bytes. Only this knows gRPC.
#ifndef JOBGLOT_SUPPORT_PLUGINS_CONNECTION_H_
#define JOBGLOT_SUPPORT_PLUGINS_CONNECTION_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "translators/config/plugin_spec.h"
#include "translators/core/limits.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace jobglot::plugins {

// Room for the largest file, once it is quoted.
inline constexpr int kMostReplyBytes = 2 * Limits().document_bytes;

// Dials nothing until its first call.
std::shared_ptr<grpc::Channel> OpenChannel(const config::PluginSpec& spec);

// A name that did not resolve is otherwise asked for ever more rarely, up to two minutes apart.
void RetrySoon(grpc::Channel& channel);

// Calls that are under way together, for one thread.
class Calls {
 public:
  // A failure is DEADLINE_EXCEEDED, UNAVAILABLE, RESOURCE_EXHAUSTED or UNKNOWN. Its message is
  // printable, and reads on from the plugin's name: "did not answer Read within 5s".
  using Done = std::function<void(absl::StatusOr<std::string> reply)>;

  Calls();
  // Cancels those that are left, and does not call their `done`.
  ~Calls();

  // `method` is one of BackendPluginService.
  void Start(const std::shared_ptr<grpc::Channel>& channel, absl::string_view method,
             const std::string& request, absl::Duration timeout, Done done);

  // Waits until one ends, and calls its `done`, or until the time has passed.
  void Wait(absl::Duration longest);

  bool empty() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// The failure of a plugin whose reply to `method` breaks the protocol, in the same form.
absl::Status WrongReply(absl::string_view method, absl::string_view cause);

}  // namespace jobglot::plugins

#endif  // JOBGLOT_SUPPORT_PLUGINS_CONNECTION_H_
