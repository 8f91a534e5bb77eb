#include "service/config/team_queue.h"

#include <chrono>
#include <utility>

#include "absl/strings/str_cat.h"

namespace jobglot::service {
namespace {

constexpr const char* kOperatorsKey = "";
// A validation that ends within this time is served in the same reload as the other changes.
constexpr std::chrono::milliseconds kWaitForTeam{100};
constexpr size_t kMostSlowTeams = 8;

std::string TeamOf(const config::Source& source) {
  if (!source.from_team) return kOperatorsKey;
  return source.name_space.empty() ? absl::StrCat("file ", source.name) : source.name_space;
}

}  // namespace

TeamQueue::TeamQueue(const SourcesByOrigin& cached) : cached_(ByTeam(cached)) {
  accepted_.insert(cached_.extract(kOperatorsKey));
}

TeamQueue::Progress TeamQueue::Advance(const SourcesByOrigin& offered,
                                       const config::Configuration& served) {
  SourcesByTeam wanted = ByTeam(offered);
  Progress progress{.changed = accepted_[kOperatorsKey] != wanted[kOperatorsKey]};
  accepted_[kOperatorsKey] = wanted[kOperatorsKey];
  // Teams extend the operator's profiles, so they wait one round for those to be served. They never
  // wait two rounds in a row, or an operator's file that keeps changing would starve them.
  deferred_ = progress.changed && !deferred_;
  // A team's cached version is served first, so that a bad new version can fall back on it.
  for (const auto& [team, sources] : cached_) wanted[team] = sources;
  const bool was_restoring = restoring();
  AcceptFinished(progress);
  if (!deferred_) {
    const auto is_gone = [&](const auto& each) {
      return !wanted.contains(each.first) && !running_.contains(each.first);
    };
    progress.changed |= std::erase_if(accepted_, is_gone) > 0;
    for (const auto& [team, sources] : wanted) Validate(team, sources, served, progress);
  }
  progress.complete = !was_restoring && running_.empty() && accepted_ == wanted;
  return progress;
}

SourcesByOrigin TeamQueue::accepted() const {
  SourcesByOrigin all;
  for (const auto& [team, origins] : accepted_) {
    for (const auto& [origin, sources] : origins)
      all[origin].insert(all[origin].end(), sources.begin(), sources.end());
  }
  return all;
}

TeamQueue::SourcesByTeam TeamQueue::ByTeam(const SourcesByOrigin& all) {
  SourcesByTeam teams;
  for (const auto& [origin, sources] : all) {
    for (const auto& source : sources) teams[TeamOf(*source)][origin].push_back(source);
  }
  return teams;
}

void TeamQueue::Validate(const std::string& team, const SourcesByOrigin& sources,
                         const config::Configuration& served, Progress& progress) {
  const auto known = accepted_.find(team);
  const bool is_new = known == accepted_.end() || known->second != sources;
  if (!is_new || running_.contains(team) || running_.size() >= kMostSlowTeams) return;
  const Validation& validation = running_[team] = {
      sources, std::async(std::launch::async,
                          [served, own = Flattened(sources)] { return served.Prepare(own); })};
  validation.result.wait_for(kWaitForTeam);
  AcceptFinished(progress);
}

void TeamQueue::AcceptFinished(Progress& progress) {
  for (auto each = running_.begin(); each != running_.end();) {
    auto& [team, validation] = *each;
    if (validation.result.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      ++each;
      continue;
    }
    progress.changed = true;
    progress.prepared.push_back(validation.result.get());
    accepted_[team] = std::move(validation.sources);
    cached_.erase(team);
    each = running_.erase(each);
  }
}

config::Sources Flattened(const SourcesByOrigin& sources) {
  config::Sources all;
  for (const auto& [origin, own] : sources) all.insert(all.end(), own.begin(), own.end());
  return all;
}

}  // namespace jobglot::service
