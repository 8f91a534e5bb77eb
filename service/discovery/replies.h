// Parses the API server's lists, events and errors. Each object is parsed by itself, and only in
// the parts that are needed, so that one odd object cannot spoil a whole list.
#ifndef JOBGLOT_SERVICE_DISCOVERY_REPLIES_H_
#define JOBGLOT_SERVICE_DISCOVERY_REPLIES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "service/discovery/kinds.h"
#include "translators/config/source.h"

namespace jobglot::service {

// The views in a ListPage or a WatchEvent point into the text that was parsed.
struct ListPage {
  std::vector<absl::string_view> objects;
  std::string resource_version;
  // Empty on the last page.
  std::string continue_token;
};

struct WatchEvent {
  enum class Type : uint8_t { kChanged, kDeleted, kBookmark };

  Type type = Type::kChanged;
  absl::string_view object;
  std::string resource_version;
};

// `body` may be a Status object, whose code counts if `http_code` is 0. 401 is UNAUTHENTICATED,
// 403 PERMISSION_DENIED, 404 NOT_FOUND, 410 OUT_OF_RANGE, and any other UNAVAILABLE.
absl::Status StatusOfFailure(absl::string_view body, int http_code = 0);

absl::StatusOr<ListPage> ReadListPage(absl::string_view body);

// An ERROR event gives its StatusOfFailure.
absl::StatusOr<WatchEvent> ReadWatchEvent(absl::string_view line);

// An object that cannot be parsed gives a source with a read_error.
config::Source SourceOfReply(absl::string_view object, const WatchedKind& kind, size_t version);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_REPLIES_H_
