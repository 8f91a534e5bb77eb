#include "service/discovery/discovery.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <stop_token>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "service/discovery/api_client.h"
#include "service/discovery/connection.h"
#include "service/discovery/kinds.h"
#include "service/log/log.h"
#include "support/sleep.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;
using std::chrono::steady_clock;

constexpr int kPageObjects = 500;
// The size of one page of a list, or one event. The server stores objects of up to 3 MiB, and JSON
// may spell a byte in six.
constexpr size_t kMostReplyBytes = size_t{32} << 20;

constexpr milliseconds kFirstBackoff{250};
constexpr int kMostDoublings = 7;
// A watch that lasts this long resets the backoff. A shorter one is renewed only after a pause.
constexpr seconds kHealthyWatch{1};
// How long after the server should have ended a watch it is given up as dead, at most.
constexpr seconds kMostGrace{15};

absl::Status AppendWithinBound(absl::string_view data, std::string& reply) {
  if (reply.size() + data.size() > kMostReplyBytes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the API server sent more than ", kMostReplyBytes, " bytes in one piece"));
  }
  reply.append(data.data(), data.size());
  return absl::OkStatus();
}

// Follows one kind of object: lists the objects, then watches for changes. Offers them to
// `reloader` and reports the watch's state, until `stop` is requested. Each watch is renewed within
// `timeout`. In its methods, `version` is an index into the kind's API versions.
class KindWatcher {
 public:
  KindWatcher(const std::stop_token& stop, const WatchedKind& kind, const Connection& connection,
              seconds timeout, Reloader& reloader)
      : stop_(stop), kind_(kind), connection_(connection), timeout_(timeout), reloader_(reloader) {}

  void Run() {
    for (milliseconds pause{0}; support::SleepFor(stop_, pause);) {
      const absl::Status status = ListAndWatch();
      if (stop_.stop_requested()) return;
      if (!status.ok()) HandleFailure(status);
      const milliseconds backoff =
          std::min(kFirstBackoff * (1 << attempts_), milliseconds(timeout_) / 2);
      pause = status.ok() && attempts_ == 0 ? milliseconds(0) : Jittered(backoff);
      attempts_ = std::min(attempts_ + 1, kMostDoublings);
    }
  }

 private:
  using ObjectsByName = std::map<std::string, std::shared_ptr<const config::Source>>;

  // Lists if need be, and watches until the server ends the watch. A missing CRD is no error.
  absl::Status ListAndWatch() {
    if (!resource_version_.empty() && !IsBetterVersionServed()) return Watch();
    absl::Status listed = List(0);
    for (size_t version = 1; version < kind_.versions.size() && absl::IsNotFound(listed); ++version)
      listed = List(version);
    if (listed.ok()) return Watch();
    if (!absl::IsNotFound(listed) || kind_.group.empty()) return listed;
    ReplaceObjects({});
    resource_version_.clear();
    reloader_.Report(kind_.Resource(), v1::WATCH_STATE_NOT_INSTALLED,
                     absl::StrCat("the cluster has no ", kind_.kind, " of version ",
                                  absl::StrJoin(kind_.versions, " or ")));
    attempts_ = std::max(attempts_, 1);
    return absl::OkStatus();
  }

  void HandleFailure(const absl::Status& failure) {
    // After one broken connection the watch is resumed. After a longer outage the objects are
    // listed again: the server may have been restored from a backup, and a watch from a
    // resourceVersion that it has yet to reach would stay empty.
    if (!absl::IsUnavailable(failure) || attempts_ > 0) resource_version_.clear();
    // An expired resourceVersion or page, or a changed CRD, is routine unless it keeps happening.
    const bool is_outdated = absl::IsOutOfRange(failure) || absl::IsNotFound(failure);
    if (is_outdated) {
      Log(LogLevel::kInfo, "config_relist",
          {{"resource", kind_.Resource()}, {"reason", failure.message()}});
    }
    if (!is_outdated || attempts_ > 1)
      reloader_.Report(kind_.Resource(), v1::WATCH_STATE_DISCONNECTED, failure.message());
  }

  absl::Status List(size_t version) {
    ObjectsByName listed;
    std::string continue_token;
    for (int size = kPageObjects;;) {
      const absl::StatusOr<std::string> body = GetPage(version, size, continue_token);
      // Pages shrink, so that one team's large objects cannot keep the others' from being listed.
      if (absl::IsResourceExhausted(body.status()) && size > 1) {
        size = std::max(size / 10, 1);
        continue;
      }
      JOBGLOT_RETURN_IF_ERROR(body.status());
      JOBGLOT_ASSIGN_OR_RETURN(const ListPage page, ReadListPage(*body));
      for (const absl::string_view object : page.objects) {
        const auto source = ReadObject(object, version);
        listed[source->name] = source;
      }
      continue_token = page.continue_token;
      if (continue_token.empty()) {
        resource_version_ = page.resource_version;
        break;
      }
      if (body->size() < kMostReplyBytes / 8) size = std::min(size * 2, kPageObjects);
    }
    version_ = version;
    ReplaceObjects(std::move(listed));
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> GetPage(size_t version, int size, const std::string& continue_token) {
    std::string body;
    ApiRequest request{.query = {{"limit", absl::StrCat(size)}},
                       .on_data = [&](auto data) { return AppendWithinBound(data, body); }};
    if (!continue_token.empty()) request.query.emplace("continue", continue_token);
    JOBGLOT_RETURN_IF_ERROR(Get("list", version, std::move(request)));
    return body;
  }

  // After Kueue is upgraded, old and new replicas of the daemon must read the same API version, or
  // their config revisions would differ.
  bool IsBetterVersionServed() {
    for (size_t version = 0; version < version_; ++version) {
      if (GetPage(version, 1, "").ok()) return true;
    }
    return false;
  }

  absl::Status Watch() {
    std::optional<steady_clock::time_point> accepted;
    const auto on_accepted = [&] {
      accepted = steady_clock::now();
      reloader_.Report(kind_.Resource(), v1::WATCH_STATE_SYNCED, "");
    };
    std::string line;
    const auto on_data = [&](absl::string_view data) -> absl::Status {
      for (size_t end = data.find('\n'); end != absl::string_view::npos; end = data.find('\n')) {
        JOBGLOT_RETURN_IF_ERROR(AppendWithinBound(data.substr(0, end), line));
        JOBGLOT_RETURN_IF_ERROR(ApplyEvent(std::exchange(line, {})));
        data.remove_prefix(end + 1);
      }
      return AppendWithinBound(data, line);
    };
    const seconds duration = std::chrono::ceil<seconds>(Jittered(timeout_));
    absl::Status status = Get("watch", version_,
                              {.query = {{"watch", "true"},
                                         {"allowWatchBookmarks", "true"},
                                         {"resourceVersion", resource_version_},
                                         {"timeoutSeconds", absl::StrCat(duration.count())}},
                               .on_accepted = on_accepted,
                               .on_data = on_data});
    if (accepted && steady_clock::now() - *accepted >= kHealthyWatch) attempts_ = 0;
    return status;
  }

  absl::Status ApplyEvent(absl::string_view line) {
    JOBGLOT_ASSIGN_OR_RETURN(const WatchEvent event, ReadWatchEvent(line));
    resource_version_ = event.resource_version;
    if (event.type == WatchEvent::Type::kBookmark) return absl::OkStatus();
    const auto source = ReadObject(event.object, version_);
    // Most events change only an object's status, which is no part of its source.
    const bool changed = event.type == WatchEvent::Type::kDeleted
                             ? objects_.erase(source->name) > 0
                             : std::exchange(objects_[source->name], source) != source;
    if (changed) OfferObjects();
    return absl::OkStatus();
  }

  // `verb` is the RBAC verb that the request needs.
  absl::Status Get(absl::string_view verb, size_t version, ApiRequest request) {
    request.path = kind_.Path(version);
    request.idle_timeout = timeout_ + std::min(timeout_, kMostGrace);
    if (!kind_.label_selector.empty()) request.query.emplace("labelSelector", kind_.label_selector);
    absl::Status status = GetFromApiServer(connection_, request, next_request_, stop_);
    if (!absl::IsPermissionDenied(status)) return status;
    return absl::PermissionDeniedError(absl::StrCat("the daemon needs a ClusterRole that lets it ",
                                                    verb, " ", kind_.Resource(), "; ",
                                                    status.message()));
  }

  // An unchanged object keeps its pointer, so that the reloader need not compare its contents.
  std::shared_ptr<const config::Source> ReadObject(absl::string_view json, size_t version) const {
    config::Source source = SourceOfReply(json, kind_, version);
    const auto known = objects_.find(source.name);
    if (known != objects_.end() && *known->second == source) return known->second;
    return std::make_shared<const config::Source>(std::move(source));
  }

  void ReplaceObjects(ObjectsByName objects) {
    // The first list is offered even if it is empty, since it replaces the cached sources.
    if (std::exchange(has_listed_, true) && objects == objects_) return;
    objects_ = std::move(objects);
    OfferObjects();
  }

  void OfferObjects() {
    config::Sources sources;
    sources.reserve(objects_.size());
    for (const auto& [name, source] : objects_) sources.push_back(source);
    reloader_.Offer(kind_.Resource(), std::move(sources));
  }

  // Between half of `most` and all of it, so that replicas do not ask at the same moment.
  milliseconds Jittered(milliseconds most) {
    return milliseconds(std::uniform_int_distribution(most.count() / 2, most.count())(random_));
  }

  const std::stop_token& stop_;
  const WatchedKind& kind_;
  const Connection& connection_;
  const seconds timeout_;
  Reloader& reloader_;

  ObjectsByName objects_;
  bool has_listed_ = false;
  size_t version_ = 0;
  // Where the next watch starts. Empty: a list must come first.
  std::string resource_version_;
  // How many attempts have been made since the last healthy watch.
  int attempts_ = 0;
  // The earliest time for a request, by the server's last Retry-After.
  steady_clock::time_point next_request_;
  std::minstd_rand random_{std::random_device()()};
};

// How long the start waits, so that a new replica knows the teams' profiles before it takes calls.
constexpr std::chrono::seconds kTimeForFirstLists{5};

}  // namespace

std::set<v1::SourceKind> DiscoveryOptions::SourceKinds() const {
  std::set<v1::SourceKind> kinds;
  if (config_maps) kinds.insert(v1::SOURCE_KIND_CONFIG_MAP);
  if (queues) kinds.insert(v1::SOURCE_KIND_CLUSTER_OBJECT);
  return kinds;
}

absl::StatusOr<std::vector<std::jthread>> StartDiscovery(const DiscoveryOptions& options,
                                                         Reloader& reloader) {
  std::vector<std::jthread> threads;
  const std::vector<WatchedKind> kinds = KindsOf(options.SourceKinds());
  if (kinds.empty()) return threads;
  JOBGLOT_ASSIGN_OR_RETURN(const Connection connection,
                           options.kubeconfig.empty() ? ConnectionInCluster()
                                                      : ConnectionOfKubeconfig(options.kubeconfig));
  threads.reserve(kinds.size());
  for (const WatchedKind& kind : kinds) {
    threads.emplace_back([kind, connection, timeout = seconds(options.watch_timeout_seconds),
                          &reloader](const std::stop_token& stop) {
      KindWatcher(stop, kind, connection, timeout, reloader).Run();
    });
  }
  const auto deadline = std::chrono::steady_clock::now() + kTimeForFirstLists;
  for (const WatchedKind& kind : kinds) reloader.AwaitFirstReport(kind.Resource(), deadline);
  return threads;
}

}  // namespace jobglot::service
