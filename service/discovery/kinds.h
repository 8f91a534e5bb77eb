// The kinds of object that the daemon can follow, and the API server's lists, events and errors
// about them. Each object is parsed by itself, and only in the parts that are needed, so that one
// odd object cannot spoil a whole list.
#ifndef JOBGLOT_SERVICE_DISCOVERY_KINDS_H_
#define JOBGLOT_SERVICE_DISCOVERY_KINDS_H_

#include <set>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/config.pb.h"
#include "translators/config/source.h"

namespace jobglot::service {

struct WatchedKind {
  std::string kind;
  std::string plural;
  // The API group. Empty for the core kinds, which every cluster has.
  std::string group;
  // The API versions that can be read, the preferred one first.
  std::vector<std::string> versions = {"v1"};
  std::string label_selector;
  v1::SourceKind source_kind = v1::SOURCE_KIND_CLUSTER_OBJECT;

  // "configmaps" or "localqueues.kueue.x-k8s.io", as in v1::ConfigWatch.
  std::string Resource() const;
  std::string ApiVersion(size_t version) const;
  // The URL path of its objects in all namespaces. `version` is an index into `versions`.
  std::string Path(size_t version) const;
};

std::vector<WatchedKind> KindsOf(const std::set<v1::SourceKind>& source_kinds);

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

#endif  // JOBGLOT_SERVICE_DISCOVERY_KINDS_H_
