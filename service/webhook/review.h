// Answers the API server's AdmissionReview. It changes nothing, so a dry run is like any other.
#ifndef JOBGLOT_SERVICE_WEBHOOK_REVIEW_H_
#define JOBGLOT_SERVICE_WEBHOOK_REVIEW_H_

#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "translators/config/configuration.h"

namespace jobglot::service {

// A review holds a ConfigMap of 1 MiB twice, and JSON may spell a byte with six.
inline constexpr size_t kMostReviewBytes = size_t{16} << 20;

// kSkipped is allowed without a look, since it brings no new configuration.
enum class ReviewResult : uint8_t { kAllowed, kRefused, kSkipped, kMalformed };

struct ReviewAnswer {
  ReviewResult result;
  // An AdmissionReview in JSON; for a malformed request, a sentence on what is wrong.
  std::string body;
};

ReviewAnswer AnswerReview(absl::string_view json, const config::Configuration& configuration);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_WEBHOOK_REVIEW_H_
