#include "service/discovery/kind_watcher.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "service/discovery/replies.h"
#include "service/log/log.h"
#include "translators/config/findings.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr int kPageObjects = 500;
// Of a page or an event. The server takes objects of up to 3 MiB, and JSON may spell a byte in six.
constexpr size_t kMostReplyBytes = size_t{32} << 20;

constexpr milliseconds kFirstPause{250};
constexpr int kMostDoublings = 7;
// A watch that ends sooner is no sign of health, and must not be renewed without a pause.
constexpr seconds kLastingWatch{1};
// How long after a watch should have ended it is given up as silent.
constexpr seconds kMostGrace{15};
constexpr milliseconds kBetweenInterrupts{5};

absl::Status AppendWithinBound(absl::string_view data, std::string& reply) {
  if (reply.size() + data.size() > kMostReplyBytes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("the API server sent more than ", kMostReplyBytes, " bytes in one piece"));
  }
  reply.append(data.data(), data.size());
  return absl::OkStatus();
}

}  // namespace

KindWatcher::KindWatcher(WatchedKind kind, Connection connection, seconds timeout, Feed& feed)
    : kind_(std::move(kind)),
      timeout_(timeout),
      feed_(feed),
      client_(std::move(connection)),
      thread_([this] { Run(); }) {}

KindWatcher::~KindWatcher() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  changed_.notify_all();
  // More than once, since a request may be just about to connect.
  while (!stopped_) {
    client_.Interrupt();
    changed_.wait_for(lock, kBetweenInterrupts);
  }
  lock.unlock();
  thread_.join();
}

void KindWatcher::AwaitFirstReport(Clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  if (changed_.wait_until(lock, deadline, [this] { return reported_; })) return;
  ReportLocked(v1::WATCH_STATE_DISCONNECTED, "the first list has not arrived yet");
}

void KindWatcher::Run() {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    lock.unlock();
    const absl::Status status = Follow();
    if (!status.ok()) Recover(status);
    const milliseconds most = std::min(kFirstPause * (1 << attempts_), milliseconds(timeout_) / 2);
    const milliseconds pause = status.ok() && attempts_ == 0 ? milliseconds(0) : Jittered(most);
    attempts_ = std::min(attempts_ + 1, kMostDoublings);
    lock.lock();
    changed_.wait_for(lock, pause, [this] { return stopping_; });
  }
  stopped_ = true;
  changed_.notify_all();
}

absl::Status KindWatcher::Follow() {
  if (resource_version_.empty() || IsBetterVersionServed()) {
    const absl::Status listed = ListBestVersion();
    if (absl::IsNotFound(listed) && !kind_.group.empty()) {
      Replace({});
      resource_version_.clear();
      Report(v1::WATCH_STATE_NOT_INSTALLED,
             absl::StrCat("the cluster has no ", kind_.kind, " of version ",
                          absl::StrJoin(kind_.versions, " or ")));
      attempts_ = std::max(attempts_, 1);
      return absl::OkStatus();
    }
    JOBGLOT_RETURN_IF_ERROR(listed);
  }
  return Watch();
}

void KindWatcher::Recover(const absl::Status& failure) {
  // One broken connection is resumed. After a longer outage the server may have been restored from
  // a backup, and a watch from a version that it has yet to reach would just stay empty.
  const bool is_first = attempts_ == 0;
  if (!absl::IsUnavailable(failure) || !is_first) resource_version_.clear();
  // Routine, unless it goes on: the version or the page has expired, or the kind has changed.
  const bool is_outdated = absl::IsOutOfRange(failure) || absl::IsNotFound(failure);
  if (is_outdated) {
    Log(LogLevel::kInfo, "config_relist",
        {{"resource", kind_.Resource()}, {"reason", failure.message()}});
  }
  if (!is_outdated || attempts_ > 1) Report(v1::WATCH_STATE_DISCONNECTED, failure.message());
}

absl::Status KindWatcher::ListBestVersion() {
  absl::Status status;
  for (size_t version = 0; version < kind_.versions.size(); ++version) {
    status = List(version);
    if (!absl::IsNotFound(status)) break;
  }
  return status;
}

absl::Status KindWatcher::List(size_t version) {
  Objects listed;
  std::string continue_token;
  for (int size = kPageObjects;;) {
    const absl::StatusOr<std::string> body = GetPage(version, size, continue_token);
    // One team's large objects must not keep the others' from being listed.
    if (absl::IsResourceExhausted(body.status()) && size > 1) {
      size = std::max(size / 10, 1);
      continue;
    }
    JOBGLOT_RETURN_IF_ERROR(body.status());
    JOBGLOT_ASSIGN_OR_RETURN(const ListPage page, ReadListPage(*body));
    for (const absl::string_view object : page.objects) {
      const auto source = Intern(SourceOfReply(object, kind_, version));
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
  Replace(std::move(listed));
  return absl::OkStatus();
}

absl::StatusOr<std::string> KindWatcher::GetPage(size_t version, int size,
                                                 const std::string& continue_token) {
  std::string body;
  ApiRequest request{.query = {{"limit", absl::StrCat(size)}},
                     .on_data = [&](auto data) { return AppendWithinBound(data, body); }};
  if (!continue_token.empty()) request.query.emplace("continue", continue_token);
  JOBGLOT_RETURN_IF_ERROR(Get("list", version, std::move(request)));
  return body;
}

// After an upgrade of Kueue, replicas old and new must read one version to agree on a revision.
bool KindWatcher::IsBetterVersionServed() {
  for (size_t version = 0; version < version_; ++version) {
    if (GetPage(version, 1, "").ok()) return true;
  }
  return false;
}

absl::Status KindWatcher::Watch() {
  std::optional<Clock::time_point> accepted;
  std::string line;
  const auto on_data = [&](absl::string_view data) -> absl::Status {
    for (size_t end = data.find('\n'); end != absl::string_view::npos; end = data.find('\n')) {
      JOBGLOT_RETURN_IF_ERROR(AppendWithinBound(data.substr(0, end), line));
      JOBGLOT_RETURN_IF_ERROR(Apply(std::exchange(line, {})));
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
                             .on_accepted =
                                 [&] {
                                   accepted = Clock::now();
                                   Report(v1::WATCH_STATE_SYNCED);
                                 },
                             .on_data = on_data});
  if (accepted && Clock::now() - *accepted >= kLastingWatch) attempts_ = 0;
  return status;
}

absl::Status KindWatcher::Apply(absl::string_view line) {
  JOBGLOT_ASSIGN_OR_RETURN(const WatchEvent event, ReadWatchEvent(line));
  resource_version_ = event.resource_version;
  if (event.type == WatchEvent::Type::kBookmark) return absl::OkStatus();
  const auto source = Intern(SourceOfReply(event.object, kind_, version_));
  // Most events are of a status, which changes nothing that is kept.
  const bool changed = event.type == WatchEvent::Type::kDeleted
                           ? objects_.erase(source->name) > 0
                           : std::exchange(objects_[source->name], source) != source;
  if (changed) Offer();
  return absl::OkStatus();
}

absl::Status KindWatcher::Get(absl::string_view verb, size_t version, ApiRequest request) {
  if (const std::scoped_lock lock(mutex_); stopping_) return absl::CancelledError();
  request.path = kind_.Path(version);
  request.patience = timeout_ + std::min(timeout_, kMostGrace);
  if (!kind_.label_selector.empty()) request.query.emplace("labelSelector", kind_.label_selector);
  absl::Status status = client_.Get(request);
  if (!absl::IsPermissionDenied(status)) return status;
  return absl::PermissionDeniedError(absl::StrCat("the daemon needs a ClusterRole that lets it ",
                                                  verb, " ", kind_.Resource(), "; ",
                                                  status.message()));
}

std::shared_ptr<const config::Source> KindWatcher::Intern(config::Source source) const {
  const auto held = objects_.find(source.name);
  if (held != objects_.end() && *held->second == source) return held->second;
  return std::make_shared<const config::Source>(std::move(source));
}

void KindWatcher::Replace(Objects objects) {
  if (offered_ && objects == objects_) return;
  objects_ = std::move(objects);
  Offer();
}

void KindWatcher::Offer() {
  config::Sources sources;
  sources.reserve(objects_.size());
  for (const auto& [name, source] : objects_) sources.push_back(source);
  feed_.Offer(kind_.Resource(), std::move(sources));
  offered_ = true;
}

void KindWatcher::Report(v1::WatchState state, absl::string_view reason) {
  const std::scoped_lock lock(mutex_);
  if (!stopping_) ReportLocked(state, reason);
}

void KindWatcher::ReportLocked(v1::WatchState state, absl::string_view reason) {
  v1::ConfigWatch watch;
  watch.set_resource(kind_.Resource());
  watch.set_state(state);
  watch.set_reason(config::AsText(reason));
  feed_.Report(std::move(watch));
  reported_ = true;
  changed_.notify_all();
}

milliseconds KindWatcher::Jittered(milliseconds most) {
  return milliseconds(std::uniform_int_distribution(most.count() / 2, most.count())(random_));
}

}  // namespace jobglot::service
