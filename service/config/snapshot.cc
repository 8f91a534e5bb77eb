#include "service/config/snapshot.h"

#include <map>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "service/log/log.h"

namespace jobglot::service {
namespace {

// "SOURCE_KIND_CONFIG_MAP" gives "config_map".
std::string ShortName(absl::string_view value) {
  return absl::AsciiStrToLower(value.substr(value.find('_', value.find('_') + 1) + 1));
}

// A cluster may have thousands of Kueue objects, so only those with a finding are listed.
bool IsWorthListing(const v1::ConfigSource& source) {
  return source.kind() != v1::SOURCE_KIND_CLUSTER_OBJECT || !source.diagnostics().empty();
}

void LogSource(const v1::ConfigSource& source) {
  const bool current = source.state() == v1::SOURCE_STATE_CURRENT;
  Log(current ? LogLevel::kInfo : LogLevel::kWarning, "config_source",
      {{"source", source.name()},
       {"kind", ShortName(v1::SourceKind_Name(source.kind()))},
       {"state", ShortName(v1::SourceState_Name(source.state()))},
       {"revision", source.revision()},
       {"reason", source.reason()}});
  if (!current) return;
  for (const v1::Diagnostic& finding : source.diagnostics()) {
    Log(LogLevel::kWarning, "config_finding",
        {{"source", source.name()},
         {"file", finding.file()},
         {"line", finding.line()},
         {"code", finding.code()},
         {"message", finding.message()}});
  }
}

void LogWatches(const Snapshot& before, const Snapshot& after) {
  for (const v1::ConfigWatch& watch : after.watches) {
    if (absl::c_any_of(before.watches, [&](const v1::ConfigWatch& old) {
          return old.resource() == watch.resource() && old.state() == watch.state();
        })) {
      continue;
    }
    Log(watch.state() == v1::WATCH_STATE_DISCONNECTED ? LogLevel::kWarning : LogLevel::kInfo,
        "config_watch",
        {{"resource", watch.resource()},
         {"state", ShortName(v1::WatchState_Name(watch.state()))},
         {"reason", watch.reason()}});
  }
}

prometheus::MetricFamily Gauges(const char* name, const char* help) {
  return {name, help, prometheus::MetricType::Gauge, {}};
}

void AddGauge(prometheus::MetricFamily& family, std::vector<prometheus::ClientMetric::Label> labels,
              double value = 1) {
  family.metric.push_back({.label = std::move(labels), .gauge = {value}});
}

}  // namespace

void FillStatus(const Snapshot& snapshot, const v1::GetConfigStatusRequest& request,
                v1::GetConfigStatusResponse& response) {
  response.set_config_revision(snapshot.configuration.revision());
  response.mutable_watches()->Add(snapshot.watches.begin(), snapshot.watches.end());
  const std::string prefix = absl::StrCat(request.namespace_(), "/");
  for (const v1::ConfigSource& source : snapshot.configuration.statuses()) {
    const bool wanted =
        request.namespace_().empty() ||
        (source.kind() == v1::SOURCE_KIND_CONFIG_MAP && absl::StartsWith(source.name(), prefix));
    if (wanted && IsWorthListing(source)) *response.add_sources() = source;
  }
}

void LogChanges(const Snapshot& before, const Snapshot& after) {
  std::map<config::SourceKey, const v1::ConfigSource*> gone;
  for (const v1::ConfigSource& source : before.configuration.statuses()) {
    if (IsWorthListing(source)) gone[{source.kind(), source.name()}] = &source;
  }
  for (const v1::ConfigSource& source : after.configuration.statuses()) {
    const auto old = gone.extract({source.kind(), source.name()});
    const bool changed = old ? old.mapped()->latest_revision() != source.latest_revision() ||
                                   old.mapped()->reason() != source.reason()
                             : IsWorthListing(source);
    if (changed) LogSource(source);
  }
  for (const auto& [key, source] : gone)
    Log(LogLevel::kInfo, "config_source_removed", {{"source", key.second}});
  LogWatches(before, after);
  if (before.configuration.revision() == after.configuration.revision()) return;
  const Catalog& catalog = after.engine.catalog();
  Log(LogLevel::kInfo, "config_changed",
      {{"config_revision", catalog.revision},
       {"profiles", std::ssize(catalog.profiles)},
       {"plugins", std::ssize(catalog.plugins)}});
}

std::vector<prometheus::MetricFamily> MetricsOf(const Snapshot& snapshot) {
  auto info = Gauges("jobglot_config_info", "Always 1; the label is a hash of what is served.");
  AddGauge(info, {{"revision", snapshot.configuration.revision()}});

  auto sources = Gauges("jobglot_config_source",
                        "Always 1; the labels say what is served of a source, and why.");
  for (const v1::ConfigSource& source : snapshot.configuration.statuses()) {
    if (!IsWorthListing(source)) continue;
    AddGauge(sources, {{"kind", ShortName(v1::SourceKind_Name(source.kind()))},
                       {"reason", source.reason().empty() ? "" : source.diagnostics(0).code()},
                       {"source", source.name()},
                       {"state", ShortName(v1::SourceState_Name(source.state()))}});
  }
  auto watches = Gauges("jobglot_config_watch",
                        "Always 1; the labels say whether changes to a kind of object arrive.");
  for (const v1::ConfigWatch& watch : snapshot.watches) {
    AddGauge(watches, {{"resource", watch.resource()},
                       {"state", ShortName(v1::WatchState_Name(watch.state()))}});
  }
  auto plugins = Gauges("jobglot_plugin_up", "Whether a plugin answered its last health check.");
  for (const auto& [name, plugin] : snapshot.engine.catalog().plugins) {
    AddGauge(plugins, {{"backend", name}},
             plugin->Info().health() == v1::BACKEND_HEALTH_SERVING ? 1 : 0);
  }
  std::vector<prometheus::MetricFamily> families = snapshot.metrics.Collect();
  for (prometheus::MetricFamily* family : {&info, &sources, &watches, &plugins}) {
    if (!family->metric.empty()) families.push_back(std::move(*family));
  }
  return families;
}

}  // namespace jobglot::service
