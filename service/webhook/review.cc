#include "service/webhook/review.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/config/config_map.h"
#include "translators/core/status_macros.h"
#include "translators/document/emit.h"
#include "translators/document/parse_json.h"

namespace jobglot::service {
namespace {

using document::Node;

constexpr absl::string_view kReviewVersion = "admission.k8s.io/v1";
constexpr absl::string_view kReviewKind = "AdmissionReview";

bool BringsObject(const Node& request) {
  return request.TextAt("operation") == "CREATE" || request.TextAt("operation") == "UPDATE";
}

absl::StatusOr<Node> RequestIn(absl::string_view json) {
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

// Nothing, if the request brings no new configuration.
std::optional<config::Source> ProposalOf(const Node& request) {
  if (!BringsObject(request)) return std::nullopt;
  std::optional<config::Source> proposed = SourceAt(request, "object");
  if (!proposed) return std::nullopt;
  if (request.TextAt("operation") == "CREATE") {
    // It is the youngest, even if another was made in the same second.
    proposed->created.clear();
    return proposed;
  }
  // Or a bad ConfigMap could never lose its finalizer.
  const std::optional<config::Source> stored = SourceAt(request, "oldObject");
  return stored && stored->files == proposed->files ? std::nullopt : proposed;
}

std::string ResponseTo(const Node& request, const config::Review& review) {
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
  return document::ToCompactJson(whole);
}

}  // namespace

ReviewAnswer AnswerReview(absl::string_view json, const config::Configuration& configuration) {
  const absl::StatusOr<Node> request = RequestIn(json);
  if (!request.ok()) return {ReviewResult::kMalformed, std::string(request.status().message())};
  const std::optional<config::Source> proposed = ProposalOf(*request);
  if (!proposed) return {ReviewResult::kSkipped, ResponseTo(*request, {})};
  const config::Review review = configuration.ReviewOf(*proposed);
  return {review.refusals.empty() ? ReviewResult::kAllowed : ReviewResult::kRefused,
          ResponseTo(*request, review)};
}

}  // namespace jobglot::service
