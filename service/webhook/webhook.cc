#include "service/webhook/webhook.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "service/log/log.h"
#include "translators/core/status_macros.h"
#include "translators/document/emit.h"
#include "translators/document/parse_json.h"

namespace jobglot::service {
namespace {

using document::Node;

constexpr absl::string_view kReviewVersion = "admission.k8s.io/v1";
constexpr absl::string_view kReviewKind = "AdmissionReview";
// A review holds a ConfigMap of 1 MiB twice, and JSON may spell a byte with six.
constexpr size_t kMostReviewBytes = size_t{16} << 20;
constexpr size_t kReviewThreads = 16;

bool BringsObject(const Node& request) {
  return request.TextAt("operation") == "CREATE" || request.TextAt("operation") == "UPDATE";
}

absl::StatusOr<Node> RequestIn(const HttpRequest& http) {
  if (!absl::StartsWithIgnoreCase(http.header("content-type"), "application/json"))
    return absl::InvalidArgumentError("the Content-Type is not application/json");
  JOBGLOT_ASSIGN_OR_RETURN(const absl::string_view json, http.body);
  Report ignored;
  auto parsed = document::ParseJson(json, {.document_bytes = kMostReviewBytes}, ignored);
  if (!parsed) return absl::InvalidArgumentError("the body is not a JSON object");
  JOBGLOT_ASSIGN_OR_RETURN(std::vector<Node> documents, *std::move(parsed));
  if (documents.size() != 1 || documents.front().TextAt("apiVersion") != kReviewVersion ||
      documents.front().TextAt("kind") != kReviewKind) {
    return absl::InvalidArgumentError(
        absl::StrCat("the body is not one ", kReviewKind, " of ", kReviewVersion));
  }
  Node& request = documents.front().At("request");
  for (const char* key : {"uid", "operation"}) {
    const Node* value = request.Find(key);
    if (value == nullptr || !value->is_string() || value->text().empty())
      return absl::InvalidArgumentError(absl::StrCat("the review has no request.", key));
  }
  if (BringsObject(request) && !request.At("object").is_map())
    return absl::InvalidArgumentError("the review has no request.object");
  return std::move(request);
}

std::optional<config::Source> SourceAt(const Node& request, absl::string_view key) {
  const Node* object = request.Find(key);
  if (object == nullptr || !config::IsConfigMap(*object) || !config::ConfigLabelOf(*object))
    return std::nullopt;
  return config::SourceOfConfigMap(*object, request.TextAt("namespace"));
}

// The source that the request would store, or nothing if it brings no new configuration.
std::optional<config::Source> ProposalOf(const Node& request) {
  if (!BringsObject(request)) return std::nullopt;
  std::optional<config::Source> proposed = SourceAt(request, "object");
  if (!proposed) return std::nullopt;
  if (request.TextAt("operation") == "CREATE") {
    // With no creation time it ranks as the youngest, even beside one made in the same second.
    proposed->created.clear();
    return proposed;
  }
  // An update that keeps the data is let through, or a bad ConfigMap could never lose a finalizer.
  const std::optional<config::Source> stored = SourceAt(request, "oldObject");
  return stored && stored->files == proposed->files ? std::nullopt : proposed;
}

HttpResponse ResponseTo(const Node& request, const config::Review& review) {
  Node whole;
  whole.Add("apiVersion", kReviewVersion);
  whole.Add("kind", kReviewKind);
  Node& response = whole.At("response");
  response.Add("uid", request.TextAt("uid"));
  response.Add("allowed", Node::Bool(review.refusals.empty()));
  if (!review.warnings.empty()) response.Add("warnings", Node::StringList(review.warnings));
  if (!review.refusals.empty()) {
    Node& status = response.At("status");
    // Not 422, on which `kubectl apply --force` deletes the good version and tries again.
    status.Add("code", Node::Int(400));
    status.Add("message", absl::StrCat("Jobglot cannot serve this configuration:\n  ",
                                       absl::StrJoin(review.refusals, "\n  ")));
  }
  return {.body = document::ToCompactJson(whole), .content_type = "application/json"};
}

// The first of the pair is the result's label in the log and the metrics.
std::pair<const char*, HttpResponse> AnswerReview(const HttpRequest& http,
                                                  const config::Configuration& configuration) {
  const absl::StatusOr<Node> request = RequestIn(http);
  if (!request.ok()) return {"malformed", {400, absl::StrCat(request.status().message(), "\n")}};
  const std::optional<config::Source> proposed = ProposalOf(*request);
  if (!proposed) return {"skipped", ResponseTo(*request, {})};
  const config::Review review = configuration.ReviewOf(*proposed);
  return {review.refusals.empty() ? "allowed" : "refused", ResponseTo(*request, review)};
}

}  // namespace

absl::StatusOr<std::unique_ptr<HttpServer>> StartWebhook(const std::string& address,
                                                         Certificates& certificates,
                                                         const CurrentSnapshot& snapshot,
                                                         const Metrics& metrics) {
  auto& reviews = prometheus::BuildCounter()
                      .Name("jobglot_webhook_reviews_total")
                      .Help("Requests to the admission webhook, by result.")
                      .Register(metrics.registry());
  for (const char* result : {"allowed", "refused", "skipped", "malformed"})
    reviews.Add({{"result", result}});
  const auto review = [&](const HttpRequest& request) {
    auto [result, response] = AnswerReview(request, snapshot.Get()->configuration);
    reviews.Add({{"result", result}}).Increment();
    Log(LogLevel::kDebug, "webhook_review", {{"result", result}});
    return response;
  };
  return HttpServer::Start({.name = "webhook",
                            .address = address,
                            .certificates = &certificates,
                            .most_body_bytes = kMostReviewBytes,
                            .handler_threads = kReviewThreads,
                            .routes = {{"/validate", {"POST", review}}}});
}

}  // namespace jobglot::service
