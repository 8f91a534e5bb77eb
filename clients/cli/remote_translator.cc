#include <chrono>
#include <string>
#include <utility>

#include "absl/strings/cord.h"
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
  v1::Target& target = *same.add_targets();
  target.set_format(request.target());
  target.set_profile(request.profile());
  return same;
}

class RemoteTranslator final : public Translator {
 public:
  RemoteTranslator(std::string address, const std::shared_ptr<grpc::Channel>& channel)
      : address_(std::move(address)), stub_(v1::TranslationService::NewStub(channel)) {}

  absl::Status Translate(const v1::TranslateRequest& request,
                         v1::TranslateResponse& response) const override {
    v1::DiagnosticList details;
    absl::Status status = Call(&Stub::Translate, request, response, details);
    if (status.ok()) return status;
    if (details.omitted() == 0) {
      response.mutable_diagnostics()->Swap(details.mutable_diagnostics());
      return status;
    }
    // The details had no room for all, and Validate runs the same checks.
    v1::ValidateResponse all;
    JOBGLOT_RETURN_IF_ERROR(Validate(AsValidateRequest(request), all));
    response.mutable_diagnostics()->Swap(all.mutable_diagnostics());
    for (v1::Diagnostic& diagnostic : *response.mutable_diagnostics()) diagnostic.clear_target();
    return status;
  }

  absl::Status Detranslate(const v1::DetranslateRequest& request,
                           v1::DetranslateResponse& response) const override {
    return CallWithDiagnostics(&Stub::Detranslate, request, response);
  }

  absl::Status Validate(const v1::ValidateRequest& request,
                        v1::ValidateResponse& response) const override {
    return CallWithDiagnostics(&Stub::Validate, request, response);
  }

  absl::Status ListBackends(v1::ListBackendsResponse& response) const override {
    v1::DiagnosticList details;
    return Call(&Stub::ListBackends, v1::ListBackendsRequest(), response, details);
  }

  absl::Status ListQueues(const v1::ListQueuesRequest& request,
                          v1::ListQueuesResponse& response) const override {
    return CallWithDiagnostics(&Stub::ListQueues, request, response);
  }

  absl::Status GetConfigStatus(const v1::GetConfigStatusRequest& request,
                               v1::GetConfigStatusResponse& response) const {
    v1::DiagnosticList details;
    return Call(&Stub::GetConfigStatus, request, response, details);
  }

 private:
  template <typename Method, typename Request, typename Response>
  absl::Status Call(Method method, const Request& request, Response& response,
                    v1::DiagnosticList& details) const {
    grpc::ClientContext context;
    context.set_deadline(std::chrono::system_clock::now() + kCallDeadline);
    const grpc::Status status = (*stub_.*method)(&context, request, &response);
    if (status.ok()) return absl::OkStatus();
    UnpackDetails(status, details);
    const auto code = static_cast<absl::StatusCode>(status.error_code());
    // Only the daemon's own answers have details, as when it reports a plugin that is away.
    if (!status.error_details().empty()) return {code, status.error_message()};
    absl::Status failure(
        code, absl::StrCat("the call to ", address_, " failed with ",
                           absl::StatusCodeToString(code), ": ", status.error_message()));
    if (absl::IsUnavailable(failure)) {
      failure.SetPayload(kHintPayload,
                         absl::Cord("start jobglotd there, match its TLS with the --tls flags, or "
                                    "leave out --server to translate in this process"));
    }
    return failure;
  }

  template <typename Method, typename Request, typename Response>
  absl::Status CallWithDiagnostics(Method method, const Request& request,
                                   Response& response) const {
    v1::DiagnosticList details;
    absl::Status status = Call(method, request, response, details);
    if (!status.ok()) response.mutable_diagnostics()->Swap(details.mutable_diagnostics());
    return status;
  }

  std::string address_;
  std::unique_ptr<Stub> stub_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Translator>> MakeRemoteTranslator(const ServerAccess& server) {
  JOBGLOT_ASSIGN_OR_RETURN(const auto channel, OpenChannel(server));
  return std::make_unique<RemoteTranslator>(server.address, channel);
}

absl::Status GetConfigStatus(const ServerAccess& server, const v1::GetConfigStatusRequest& request,
                             v1::GetConfigStatusResponse& response) {
  JOBGLOT_ASSIGN_OR_RETURN(const auto channel, OpenChannel(server));
  return RemoteTranslator(server.address, channel).GetConfigStatus(request, response);
}

}  // namespace jobglot::cli
