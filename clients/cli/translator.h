// The engine in this process or in a daemon, behind one interface.
#ifndef JOBGLOT_CLIENTS_CLI_TRANSLATOR_H_
#define JOBGLOT_CLIENTS_CLI_TRANSLATOR_H_

#include <functional>

#include "absl/status/statusor.h"
#include "clients/cli/options.h"
#include "clients/cli/reporter.h"
#include "jobglot/v1/translation_service.pb.h"

namespace jobglot::cli {

// Each method is as Engine's: after a refusal, the response holds the diagnostics.
struct Translator {
  template <typename Request, typename Response>
  using Method = std::function<absl::Status(const Request&, Response&)>;

  Method<v1::TranslateRequest, v1::TranslateResponse> translate;
  Method<v1::DetranslateRequest, v1::DetranslateResponse> detranslate;
  Method<v1::ValidateRequest, v1::ValidateResponse> validate;
  Method<v1::ListBackendsRequest, v1::ListBackendsResponse> list_backends;
  Method<v1::ListQueuesRequest, v1::ListQueuesResponse> list_queues;
  Method<v1::ListProfilesRequest, v1::ListProfilesResponse> list_profiles;
  Method<v1::TranslateStatusRequest, v1::TranslateStatusResponse> translate_status;
  // Only a daemon has this one.
  Method<v1::GetConfigStatusRequest, v1::GetConfigStatusResponse> get_config_status;
};

// Loads the files of --config, and shows their warnings.
absl::StatusOr<Translator> MakeLocalTranslator(const Options& options, const Reporter& reporter);

absl::StatusOr<Translator> MakeRemoteTranslator(const ServerAccess& server);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_TRANSLATOR_H_
