#include "service/config/reloader.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "service/log/log.h"
#include "support/sleep.h"
#include "translators/config/findings.h"

namespace jobglot::service {
namespace {

// Keeps a source that changes all the time from taking a whole core.
constexpr std::chrono::milliseconds kPauseAfterReload{50};
constexpr std::chrono::seconds kLongestFlush{10};
constexpr std::chrono::seconds kFirstSaveRetry{1};
constexpr std::chrono::seconds kLongestSaveRetry{60};

void WarnOfCache(const absl::Status& status) {
  Log(LogLevel::kWarning, "cache_failed", {{"reason", status.message()}});
}

Cache CacheOf(const ReloadOptions& options) {
  if (options.cache_dir.empty()) return {};
  absl::StatusOr<Cache> cached = ReadCache(options.cache_dir);
  if (!cached.ok()) {
    WarnOfCache(cached.status());
    return {};
  }
  for (auto& [origin, sources] : cached->sources) {
    std::erase_if(sources, [&](const auto& each) { return !options.kinds.contains(each->kind); });
  }
  return *std::move(cached);
}

}  // namespace

Reloader::Reloader(ReloadOptions options, CurrentSnapshot& current)
    : options_(std::move(options)),
      current_(current),
      saved_(CacheOf(options_)),
      teams_(saved_.sources),
      owners_at_start_(saved_.owners),
      input_{saved_.sources} {
  current_.Publish(
      std::make_shared<const Snapshot>(Snapshot{config::Configuration(options_.policy)}));
  Reload(input_, {});
  if (!teams_.restoring()) UpdateOwnersAtStart(input_);
  offered_ = teams_.restoring() ? 1 : 0;
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
  Flush();
}

void Reloader::Offer(const std::string& origin, config::Sources sources) {
  const std::scoped_lock lock(mutex_);
  input_.sources[origin].swap(sources);
  input_.has_offer = true;
  ++offered_;
  changed_.notify_all();
}

void Reloader::Report(const std::string& resource, v1::WatchState state, absl::string_view reason) {
  const std::scoped_lock lock(mutex_);
  ReportLocked(resource, state, reason);
}

void Reloader::AwaitFirstReport(const std::string& resource,
                                std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  if (!changed_.wait_until(lock, deadline, [&] { return input_.watches.contains(resource); }))
    ReportLocked(resource, v1::WATCH_STATE_DISCONNECTED, "the first list has not arrived yet");
}

void Reloader::ReportLocked(const std::string& resource, v1::WatchState state,
                            absl::string_view reason) {
  v1::ConfigWatch& watch = input_.watches[resource];
  if (watch.state() == state && watch.reason() == config::AsText(reason)) return;
  watch.set_resource(resource);
  watch.set_state(state);
  watch.set_reason(config::AsText(reason));
  ++offered_;
  changed_.notify_all();
}

void Reloader::Flush() {
  std::unique_lock lock(mutex_);
  const int64_t wanted = offered_;
  changed_.wait(lock, [&] { return operator_served_ >= wanted; });
  changed_.wait_for(lock, kLongestFlush, [&] { return served_ >= wanted; });
}

void Reloader::Run(const std::stop_token& stop) {
  const auto has_work = [this] { return served_ < offered_; };
  do {
    std::unique_lock lock(mutex_);
    const bool retry_is_due = save_retry_delay_.count() == 0
                                  ? !changed_.wait(lock, stop, has_work)
                                  : !changed_.wait_for(lock, stop, save_retry_delay_, has_work);
    if (stop.stop_requested()) return;
    const Input input = input_;
    const int64_t offered = offered_;
    const bool has_news = offered > operator_served_;
    lock.unlock();
    const TeamQueue::Progress progress =
        teams_.Advance(input.sources, current_.Get()->configuration);
    if (has_news || progress.changed) Reload(input, progress.prepared);
    if (has_news || progress.changed || retry_is_due) SaveCache();
    if (progress.complete) UpdateOwnersAtStart(input);
    lock.lock();
    operator_served_ = offered;
    if (progress.complete) served_ = offered;
    changed_.notify_all();
  } while (support::SleepFor(stop, kPauseAfterReload));
}

void Reloader::Reload(const Input& input, absl::Span<const config::Configuration> prepared) {
  const std::shared_ptr<const Snapshot> before = current_.Get();
  const config::Configuration base = owners_at_start_
                                         ? before->configuration.WithFileOwners(*owners_at_start_)
                                         : before->configuration;
  auto next =
      std::make_shared<Snapshot>(Snapshot{base.With(Flattened(teams_.accepted()), prepared)});
  next->engine = Engine(next->configuration.MakeCatalog(options_.connect), options_.limits);
  const Catalog& catalog = next->engine.catalog();
  next->metrics = before->metrics.For(FormatNames(catalog), [&](const std::string& name) {
    return catalog.profiles.contains(name);
  });
  for (const auto& [resource, watch] : input.watches) {
    const auto objects = input.sources.find(resource);
    next->watches.emplace_back(watch).set_objects(
        objects == input.sources.end() ? 0 : static_cast<int>(objects->second.size()));
  }
  current_.Publish(next);
  LogChanges(*before, *next);
}

// Called whenever all known sources are served. Once those include an offer, the start is over.
void Reloader::UpdateOwnersAtStart(const Input& input) {
  owners_at_start_.reset();
  if (!input.has_offer) owners_at_start_ = current_.Get()->configuration.FileOwners();
}

void Reloader::SaveCache() {
  if (options_.cache_dir.empty() || teams_.restoring()) return;
  const config::Configuration configuration = current_.Get()->configuration;
  const SourcesByOrigin accepted = teams_.accepted();
  absl::flat_hash_map<config::SourceKey, const std::string*> origins;
  for (const auto& [origin, sources] : accepted) {
    for (const auto& source : sources) origins.emplace(source->key(), &origin);
  }
  Cache good = {.owners = configuration.FileOwners()};
  for (auto& source : configuration.served())
    good.sources[*origins.at(source->key())].push_back(std::move(source));
  const absl::Status status =
      good == saved_ ? absl::OkStatus() : WriteCache(options_.cache_dir, good);
  if (status.ok()) {
    saved_ = std::move(good);
    save_retry_delay_ = {};
  } else {
    WarnOfCache(status);
    save_retry_delay_ = std::clamp(2 * save_retry_delay_, kFirstSaveRetry, kLongestSaveRetry);
  }
}

}  // namespace jobglot::service
