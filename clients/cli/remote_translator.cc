#include <chrono>
#include <string>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/translator.h"
#include "google/rpc/status.pb.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "jobglot/v1/translation_service.grpc.pb.h"
#include "support/files.h"
#include "translators/core/status_macros.h"

namespace jobglot::cli {
namespace {

using Stub = v1::TranslationService::Stub;

constexpr std::chrono::seconds kCallDeadline{30};
constexpr const char* kUnreachableHint =
    "start jobglotd there, match its TLS with the --tls flags, or leave out --server to translate "
    "in this process";

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> CredentialsFor(
    const ServerAccess& server) {
  if (!server.tls && server.ca_path.empty() && server.cert_path.empty())
    return grpc::InsecureChannelCredentials();
  grpc::SslCredentialsOptions tls;
  for (const auto& [path, pem] : {std::pair(&server.ca_path, &tls.pem_root_certs),
                                  {&server.cert_path, &tls.pem_cert_chain},
                                  {&server.key_path, &tls.pem_private_key}}) {
    if (path->empty()) continue;
    JOBGLOT_ASSIGN_OR_RETURN(*pem, support::ReadFile(*path));
    // gRPC would take an empty file to mean the system's authorities, or abort.
    if (!absl::StrContains(*pem, "-----BEGIN "))
      return absl::InvalidArgumentError(absl::StrCat(*path, " is not a PEM file"));
  }
  return grpc::SslCredentials(tls);
}

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const ServerAccess& server) {
  JOBGLOT_ASSIGN_OR_RETURN(const auto credentials, CredentialsFor(server));
  const std::string& address = server.address;
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  // gRPC would send even these to the proxy that the environment names.
  for (const char* loopback : {"localhost:", "127.", "[::1]"}) {
    if (absl::StartsWith(address, loopback)) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  }
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

void UnpackDetails(const grpc::Status& status, v1::DiagnosticList& list) {
  google::rpc::Status details;
  if (!details.ParseFromString(status.error_details())) return;
  for (const google::protobuf::Any& detail : details.details()) {
    if (detail.UnpackTo(&list)) return;
  }
}

v1::ValidateRequest AsValidateRequest(const v1::TranslateRequest& request) {
  v1::ValidateRequest same;
  *same.mutable_source() = request.source();
  same.set_source_profile(request.source_profile());
  same.set_image(request.image());
  same.set_strict(request.strict());
  *same.mutable_allow() = request.allow();
  *same.mutable_volumes() = request.volumes();
  if (request.has_submission()) *same.mutable_submission() = request.submission();
  if (request.has_overrides()) *same.mutable_overrides() = request.overrides();
  v1::Target& target = *same.add_targets();
  target.set_format(request.target());
  target.set_profile(request.profile());
  return same;
}

struct Daemon {
  // Moves a refusal's diagnostics from the status details into the response. `omitted` receives
  // the number of those that the details had no room for.
  template <typename Method, typename Request, typename Response>
  absl::Status Call(Method method, const Request& request, Response& response,
                    int* omitted = nullptr) const {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + kCallDeadline);
    const grpc::Status status = (*stub.*method)(&context, request, &response);
    if (status.ok()) return absl::OkStatus();
    v1::DiagnosticList details;
    UnpackDetails(status, details);
    if (omitted != nullptr) *omitted = details.omitted();
    if constexpr (requires { response.diagnostics(); })
      response.mutable_diagnostics()->Swap(details.mutable_diagnostics());
    const auto code = static_cast<absl::StatusCode>(status.error_code());
    // Only the daemon's own answers have details, as when it reports a plugin that is away.
    if (!status.error_details().empty()) return {code, status.error_message()};
    return Refusal(absl::StrCat("the call to ", address, " failed with ",
                                absl::StatusCodeToString(code), ": ", status.error_message()),
                   code == absl::StatusCode::kUnavailable ? kUnreachableHint : "", code);
  }

  absl::Status Translate(const v1::TranslateRequest& request,
                         v1::TranslateResponse& response) const {
    int omitted = 0;
    absl::Status status = Call(&Stub::Translate, request, response, &omitted);
    if (omitted == 0) return status;
    // Validate runs the same checks, and its response has room for all the diagnostics.
    v1::ValidateResponse all;
    JOBGLOT_RETURN_IF_ERROR(Call(&Stub::Validate, AsValidateRequest(request), all));
    response.mutable_diagnostics()->Swap(all.mutable_diagnostics());
    for (v1::Diagnostic& diagnostic : *response.mutable_diagnostics()) diagnostic.clear_target();
    return status;
  }

  std::string address;
  std::shared_ptr<Stub> stub;
};

}  // namespace

absl::StatusOr<Translator> MakeRemoteTranslator(const ServerAccess& server) {
  JOBGLOT_ASSIGN_OR_RETURN(const auto channel, OpenChannel(server));
  const Daemon daemon{server.address, v1::TranslationService::NewStub(channel)};
  const auto calling = [&daemon](auto method) {
    return [daemon, method](auto& in, auto& out) { return daemon.Call(method, in, out); };
  };
  return Translator{.translate = std::bind_front(&Daemon::Translate, daemon),
                    .detranslate = calling(&Stub::Detranslate),
                    .validate = calling(&Stub::Validate),
                    .list_backends = calling(&Stub::ListBackends),
                    .list_queues = calling(&Stub::ListQueues),
                    .list_profiles = calling(&Stub::ListProfiles),
                    .translate_status = calling(&Stub::TranslateStatus),
                    .get_config_status = calling(&Stub::GetConfigStatus)};
}

}  // namespace jobglot::cli
