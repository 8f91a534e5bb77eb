#include "service/config/reloader.h"

#include <chrono>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "service/config/status.h"
#include "service/log/log.h"

namespace jobglot::service {
namespace {

// So that a source that changes without end takes only a part of one core.
constexpr std::chrono::milliseconds kRestAfterReload{50};
constexpr std::chrono::seconds kLongestFlush{10};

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
      holders_before_start_(saved_.holders),
      input_{saved_.sources} {
  current_.Publish(
      std::make_shared<const Snapshot>(Snapshot{config::Configuration(options_.policy)}));
  Reload(teams_.accepted(), input_, {});
  if (!teams_.restoring()) RecordHolders(input_);
  offered_ = teams_.restoring() ? 1 : 0;
  thread_ = std::thread([this] { Run(); });
  Flush();
}

Reloader::~Reloader() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_all();
  thread_.join();
}

void Reloader::Offer(const std::string& origin, config::Sources sources) {
  const std::scoped_lock lock(mutex_);
  input_.sources[origin].swap(sources);
  input_.fed = true;
  ++offered_;
  changed_.notify_all();
}

void Reloader::Report(v1::ConfigWatch watch) {
  const std::scoped_lock lock(mutex_);
  v1::ConfigWatch& known = input_.watches[watch.resource()];
  if (known.state() == watch.state() && known.reason() == watch.reason()) return;
  known = std::move(watch);
  ++offered_;
  changed_.notify_all();
}

void Reloader::Flush() {
  std::unique_lock lock(mutex_);
  const int64_t wanted = offered_;
  changed_.wait(lock, [&] { return taken_ >= wanted; });
  changed_.wait_for(lock, kLongestFlush, [&] { return served_ >= wanted; });
}

void Reloader::Run() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return stopping_ || served_ < offered_; });
    if (stopping_) return;
    const Input input = input_;
    const int64_t taken = offered_;
    const bool has_news = taken > taken_;
    lock.unlock();
    const TeamQueue::Progress progress =
        teams_.Advance(input.sources, current_.Get()->configuration);
    if (has_news || progress.changed) {
      const SourcesByOrigin accepted = teams_.accepted();
      Reload(accepted, input, progress.prepared);
      if (!teams_.restoring()) Save(accepted, current_.Get()->configuration);
    }
    if (progress.complete) RecordHolders(input);
    lock.lock();
    taken_ = taken;
    if (progress.complete) served_ = taken;
    changed_.notify_all();
    changed_.wait_for(lock, kRestAfterReload, [this] { return stopping_; });
  }
}

void Reloader::Reload(const SourcesByOrigin& sources, const Input& input,
                      absl::Span<const config::Configuration> prepared) {
  const std::shared_ptr<const Snapshot> before = current_.Get();
  const config::Configuration base =
      holders_before_start_ ? before->configuration.WithFileHolders(*holders_before_start_)
                            : before->configuration;
  auto next = std::make_shared<Snapshot>(Snapshot{base.With(Flattened(sources), prepared)});
  next->engine = Engine(next->configuration.MakeCatalog(options_.connect), options_.limits);
  next->metrics = before->metrics.For(FormatNames(next->engine.catalog()));
  for (const auto& [resource, watch] : input.watches) {
    const auto objects = input.sources.find(resource);
    next->watches.emplace_back(watch).set_objects(
        objects == input.sources.end() ? 0 : static_cast<int>(objects->second.size()));
  }
  current_.Publish(next);
  LogChanges(*before, *next);
}

void Reloader::RecordHolders(const Input& input) {
  if (input.fed) {
    holders_before_start_.reset();
  } else {
    holders_before_start_ = current_.Get()->configuration.FileHolders();
  }
}

void Reloader::Save(const SourcesByOrigin& offered, const config::Configuration& configuration) {
  if (options_.cache_dir.empty()) return;
  absl::flat_hash_map<config::SourceKey, const std::string*> origins;
  for (const auto& [origin, sources] : offered) {
    for (const auto& source : sources) origins.emplace(source->key(), &origin);
  }
  Cache good = {.holders = configuration.FileHolders()};
  for (auto& source : configuration.served())
    good.sources[*origins.at(source->key())].push_back(std::move(source));
  if (good == saved_) return;
  const absl::Status status = WriteCache(options_.cache_dir, good);
  if (status.ok()) {
    saved_ = std::move(good);
  } else {
    WarnOfCache(status);
  }
}

}  // namespace jobglot::service
