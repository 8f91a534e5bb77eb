// Follows one kind of object by list and watch, on a thread of its own.
#ifndef JOBGLOT_SERVICE_DISCOVERY_KIND_WATCHER_H_
#define JOBGLOT_SERVICE_DISCOVERY_KIND_WATCHER_H_

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <thread>

#include "absl/status/statusor.h"
#include "service/config/feed.h"
#include "service/discovery/api_client.h"
#include "service/discovery/kinds.h"

namespace jobglot::service {

class KindWatcher {
 public:
  using Clock = std::chrono::steady_clock;

  // No watch is asked to last longer than `timeout`. `feed` must outlive this.
  KindWatcher(WatchedKind kind, Connection connection, std::chrono::seconds timeout, Feed& feed);
  ~KindWatcher();

  // Waits until the first attempt has succeeded or failed. Either way the feed then has a report.
  void AwaitFirstReport(Clock::time_point deadline);

 private:
  // By name.
  using Objects = std::map<std::string, std::shared_ptr<const config::Source>>;

  void Run();
  // Lists if need be, and watches until the server ends the watch. A missing kind is no error.
  absl::Status Follow();
  absl::Status ListBestVersion();
  absl::Status List(size_t version);
  absl::StatusOr<std::string> GetPage(size_t version, int size, const std::string& continue_token);
  bool IsBetterVersionServed();
  absl::Status Watch();
  absl::Status Apply(absl::string_view line);
  absl::Status Get(absl::string_view verb, size_t version, ApiRequest request);
  void Recover(const absl::Status& failure);

  // What is held already if that is the same, so that the reloader need not compare them.
  std::shared_ptr<const config::Source> Intern(config::Source source) const;
  void Replace(Objects objects);
  void Offer();
  void Report(v1::WatchState state, absl::string_view reason = "");
  void ReportLocked(v1::WatchState state, absl::string_view reason);
  // Between half of `most` and all of it, so that replicas fall out of step.
  std::chrono::milliseconds Jittered(std::chrono::milliseconds most);

  const WatchedKind kind_;
  const std::chrono::seconds timeout_;
  Feed& feed_;
  ApiClient client_;

  // Only the thread uses these.
  Objects objects_;
  bool offered_ = false;
  size_t version_ = 0;
  // Where the next watch starts. Empty: a list must come first.
  std::string resource_version_;
  // Attempts since the last watch that lasted.
  int attempts_ = 0;
  std::minstd_rand random_{std::random_device()()};

  std::mutex mutex_;
  std::condition_variable changed_;
  bool reported_ = false;
  bool stopping_ = false;
  bool stopped_ = false;
  std::thread thread_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_KIND_WATCHER_H_
