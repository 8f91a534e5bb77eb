// The engine in this process or in a daemon, behind one interface.
#ifndef JOBGLOT_CLIENTS_CLI_TRANSLATOR_H_
#define JOBGLOT_CLIENTS_CLI_TRANSLATOR_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "clients/cli/options.h"
#include "clients/cli/reporter.h"
#include "jobglot/v1/translation_service.pb.h"

namespace jobglot::cli {

// The payload of a failure that says what to do about it.
inline constexpr absl::string_view kHintPayload = "jobglot/hint";

// Each call is as Engine's: after a refusal, the response holds the diagnostics.
class Translator {
 public:
  virtual ~Translator() = default;

  virtual absl::Status Translate(const v1::TranslateRequest& request,
                                 v1::TranslateResponse& response) const = 0;
  virtual absl::Status Detranslate(const v1::DetranslateRequest& request,
                                   v1::DetranslateResponse& response) const = 0;
  virtual absl::Status Validate(const v1::ValidateRequest& request,
                                v1::ValidateResponse& response) const = 0;
  // So that ListBackends knows their health. A daemon checks its own.
  virtual void CheckPlugins() const {}
  virtual absl::Status ListBackends(v1::ListBackendsResponse& response) const = 0;
  virtual absl::Status ListQueues(const v1::ListQueuesRequest& request,
                                  v1::ListQueuesResponse& response) const = 0;
};

// Shows what loading the configuration finds.
absl::StatusOr<std::unique_ptr<Translator>> MakeLocalTranslator(
    absl::Span<const std::string> config_paths, const Limits& limits, const Reporter& reporter);

absl::StatusOr<std::unique_ptr<Translator>> MakeRemoteTranslator(const ServerAccess& server);

absl::Status GetConfigStatus(const ServerAccess& server, const v1::GetConfigStatusRequest& request,
                             v1::GetConfigStatusResponse& response);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_TRANSLATOR_H_
