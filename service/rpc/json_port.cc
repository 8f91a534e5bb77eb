#include "service/rpc/json_port.h"

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "google/protobuf/util/json_util.h"
#include "service/rpc/exchange.h"
#include "support/schema/messages.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"
#include "translators/core/status_macros.h"
#include "translators/document/bind.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"
#include "translators/document/parse_json.h"
#include "translators/document/tree_builder.h"

namespace jobglot::service {
namespace {

namespace json = google::protobuf::util;
using document::Node;

constexpr const char* kJsonType = "application/json";

// By the number of the gRPC status.
constexpr auto kHttpStatuses = std::to_array(
    {200, 499, 500, 400, 504, 404, 409, 403, 429, 400, 409, 400, 501, 500, 503, 500, 401});

HttpResponse FailureOf(const absl::Status& status, const Diagnostics& diagnostics = {}) {
  Node error;
  error.Add("code", absl::IsCancelled(status)
                        ? "canceled"
                        : absl::AsciiStrToLower(absl::StatusCodeToString(status.code())));
  error.Add("message", status.message());
  v1::DiagnosticList list;
  *list.mutable_diagnostics() = diagnostics;
  if (std::string readable;
      !diagnostics.empty() && json::MessageToJsonString(list, &readable).ok()) {
    Node& detail = error.At("details").Append(Node());
    detail.Add("type", list.GetTypeName());
    std::string bytes = absl::Base64Escape(list.SerializeAsString());
    detail.Add("value", bytes.erase(bytes.find_last_not_of('=') + 1));
    detail.Add("debug", document::ParseWritten(readable));
  }
  return {kHttpStatuses.at(status.raw_code()), document::ToCompactJson(error), kJsonType};
}

// Protobuf's own parser is not used, since it drops nulls from lists, takes any escape, and has no
// limit on the depth of lists.
absl::Status ReadJson(absl::string_view body, int64_t most_fields,
                      google::protobuf::Message& request) {
  constexpr int kDeepest = 100;  // As in a message.
  // JSON also has keys and default values, and the body's size has a limit of its own.
  constexpr int kValuesPerField = 5;
  const Limits limits = {
      .nesting = kDeepest,
      .nodes = kValuesPerField * most_fields + document::Budget::CostOfText(body.size())};
  Report report;
  const auto documents = document::ParseJson(body, limits, report);
  if (!documents) return absl::InvalidArgumentError(document::WhyNotJson(body, limits));
  if (!documents->ok()) {
    return absl::InvalidArgumentError(absl::StrCat("it nests deeper than ", kDeepest,
                                                   " levels, or has more fields than the limit of ",
                                                   most_fields));
  }
  if ((*documents)->size() > 1) return absl::InvalidArgumentError("it has more than one object");
  document::Bind((*documents)->front(), "", request, report);
  if (report.diagnostics().empty()) return absl::OkStatus();
  return absl::InvalidArgumentError(Summary(report.diagnostics().front()));
}

class JsonExchange final : public Exchange {
 public:
  JsonExchange(HttpRequest request, HttpResponder respond)
      : request_(std::move(request)), respond_(std::move(respond)) {
    if (uint32_t millis = 0; absl::SimpleAtoi(request_.header("connect-timeout-ms"), &millis))
      deadline_ = absl::Now() + absl::Milliseconds(millis);
  }

  size_t request_bytes() const override { return request_.body.value_or("").size(); }
  absl::string_view request_id() const override { return request_.header(kRequestIdHeader); }

  Caller caller() const override {
    return {deadline_, [deadline = deadline_] {
              return absl::Now() < deadline
                         ? absl::OkStatus()
                         : absl::DeadlineExceededError("the call's deadline has passed");
            }};
  }

  // By way of the bytes that gRPC would carry, so that the same limits hold.
  absl::Status Parse(int64_t most_fields, google::protobuf::Message& request) const override {
    JOBGLOT_RETURN_IF_ERROR(request_.body.status());
    const absl::string_view body = request_.body->empty() ? "{}" : *request_.body;
    const std::unique_ptr<google::protobuf::Message> read(request.New());
    if (const absl::Status status = ReadJson(body, most_fields, *read); !status.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("the body is not the JSON of a ",
                                                     request.GetTypeName(), ": ", status.message(),
                                                     " (GET /openapi.json describes it)"));
    }
    const std::string bytes = read->SerializeAsString();
    const grpc::Slice slice(bytes.data(), bytes.size(), grpc::Slice::STATIC_SLICE);
    return ParseRequest(grpc::ByteBuffer(&slice, 1), most_fields, request);
  }

  absl::Status SetReply(const google::protobuf::Message& response) override {
    return json::MessageToJsonString(response, &reply_).ok()
               ? absl::OkStatus()
               : absl::InternalError("the reply cannot be written as JSON");
  }

  void Finish(const absl::Status& status, const Diagnostics& diagnostics) override {
    respond_(status.ok() ? HttpResponse{.body = std::move(reply_), .content_type = kJsonType}
                         : FailureOf(status, diagnostics));
  }

 private:
  const HttpRequest request_;
  const HttpResponder respond_;
  absl::Time deadline_ = absl::InfiniteFuture();
  std::string reply_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> StartJsonPort(HttpOptions options,
                                                          TranslationService& service) {
  options.name = "http";
  options.keeps_connections = true;
  options.routes["/openapi.json"] = {"GET", [](const HttpRequest& /*request*/) {
                                       return HttpResponse{
                                           .body = document::ToJson(schema::OfService()),
                                           .content_type = kJsonType};
                                     }};
  for (size_t i = 0; i < kMethodNames.size(); ++i) {
    const auto start = [&service, i](HttpRequest request, HttpResponder respond) {
      if (absl::StartsWithIgnoreCase(request.header("content-type"), kJsonType))
        return service.Start(static_cast<Method>(i), std::make_shared<JsonExchange>(
                                                         std::move(request), std::move(respond)));
      HttpResponse refusal = FailureOf(absl::InvalidArgumentError(
          "the body must be JSON (send the header Content-Type: application/json)"));
      refusal.status = 415;
      respond(std::move(refusal));
    };
    options.routes[absl::StrCat("/", v1::TranslationService::service_full_name(), "/",
                                kMethodNames.at(i))] = {.method = "POST", .start = start};
  }
  return HttpServer::Start(std::move(options));
}

}  // namespace jobglot::service
