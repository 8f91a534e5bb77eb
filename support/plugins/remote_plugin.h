// One entry of `backends`: its channel, its health and its cap on calls.
#ifndef JOBGLOT_SUPPORT_PLUGINS_REMOTE_PLUGIN_H_
#define JOBGLOT_SUPPORT_PLUGINS_REMOTE_PLUGIN_H_

#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "support/plugins/connection.h"
#include "support/plugins/replies.h"
#include "translators/config/plugin_spec.h"
#include "translators/engine/plugin.h"

namespace jobglot::plugins {

class RemotePlugin final : public Plugin {
 public:
  explicit RemotePlugin(config::PluginSpec spec);

  v1::BackendInfo Info() const override;
  absl::StatusOr<std::unique_ptr<const Backend>> Open(const Caller& caller) const override;

  // Asks for its description, outside the cap, and calls `done` once Info() has the outcome.
  void StartCheck(Calls& calls, std::function<void()> done) const;

  // Takes one place under the cap, and waits for the reply. It fails as Calls does, or with the
  // caller's own status.
  absl::StatusOr<std::string> Call(absl::string_view method, const std::string& request,
                                   const Caller& caller) const;

  // Puts the plugin's name before a failure of its own.
  absl::Status Blame(const absl::Status& failure, const Caller& caller) const;

 private:
  using Described = absl::StatusOr<std::shared_ptr<const Description>>;

  // Sets the health by a reply to Describe.
  Described Record(const absl::StatusOr<std::string>& reply) const;

  const config::PluginSpec spec_;
  const std::shared_ptr<grpc::Channel> channel_;

  mutable std::mutex mutex_;
  mutable int calls_ = 0;
  mutable v1::BackendHealth health_ = v1::BACKEND_HEALTH_UNSPECIFIED;
  mutable std::string health_reason_;
  // The last valid description, and the reply that it was parsed from.
  mutable std::shared_ptr<const Description> description_;
  mutable std::string described_by_;
};

}  // namespace jobglot::plugins

#endif  // JOBGLOT_SUPPORT_PLUGINS_REMOTE_PLUGIN_H_
