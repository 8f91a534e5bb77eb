// jobglotd: serves translations over gRPC until it is told to stop.
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <variant>

#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "prometheus/text_serializer.h"
#include "service/config/file_watcher.h"
#include "service/config/reloader.h"
#include "service/config/snapshot.h"
#include "service/discovery/discovery.h"
#include "service/flags.h"
#include "service/http/server.h"
#include "service/log/log.h"
#include "service/metrics/metrics.h"
#include "service/rpc/server.h"
#include "service/webhook/webhook.h"
#include "support/config_files.h"
#include "support/plugins/pool.h"
#include "translators/core/status_macros.h"

namespace jobglot::service {
namespace {

// Threads inherit the mask, so this must come before the first of them starts.
sigset_t BlockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

std::string WithPort(absl::string_view address, int port) {
  if (address.empty()) return "";
  return absl::StrCat(address.substr(0, address.rfind(':')), ":", port);
}

void LogHealth(const v1::BackendInfo& plugin) {
  const bool up = plugin.health() == v1::BACKEND_HEALTH_SERVING;
  Log(up ? LogLevel::kInfo : LogLevel::kWarning, up ? "plugin_up" : "plugin_down",
      {{"backend", plugin.name()}, {"reason", plugin.health_reason()}});
}

ReloadOptions ReloadOptionsOf(const Flags& flags, plugins::Pool& pool) {
  ReloadOptions options{
      .policy = flags.policy, .limits = flags.limits, .cache_dir = flags.cache_dir};
  options.policy.environment = support::OwnVariable;
  options.kinds.merge(flags.discovery.SourceKinds());
  options.connect = pool.connector();
  return options;
}

// Balancers need a while to learn that this replica is leaving. Only SIGINT cuts that short.
void WaitForBalancers(int seconds) {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  const timespec delay = {.tv_sec = seconds};
  while (sigtimedwait(&interrupt, nullptr, &delay) < 0 && errno == EINTR) {
  }
}

// Ends the process unless it is destroyed in time. A translation or a validation cannot be
// interrupted, and nobody needs its result any more.
class ExitDeadline {
 public:
  explicit ExitDeadline(std::chrono::seconds limit)
      : watcher_(std::async(std::launch::async, [limit, met = met_.get_future()] {
          if (met.wait_for(limit) == std::future_status::ready) return;
          Log(LogLevel::kWarning, "work_abandoned");
          Log(LogLevel::kInfo, "stopped");
          std::_Exit(EXIT_SUCCESS);
        })) {}
  ~ExitDeadline() { met_.set_value(); }

 private:
  std::promise<void> met_;
  std::future<void> watcher_;
};

absl::Status Serve(const Flags& flags) {
  // First, so that it covers the end of all that follows.
  std::optional<ExitDeadline> deadline;
  const sigset_t stop_signals = BlockStopSignals();
  const Metrics metrics(JOBGLOT_VERSION);
  JOBGLOT_ASSIGN_OR_RETURN(const auto tls, Certificates::Open("grpc", flags.tls));
  JOBGLOT_ASSIGN_OR_RETURN(const auto webhook_tls,
                           Certificates::Open("webhook", flags.webhook_tls));
  plugins::Pool pool;
  CurrentSnapshot snapshot;
  Reloader reloader(ReloadOptionsOf(flags, pool), snapshot);
  const std::jthread files = WatchFiles(
      support::ConfigPaths(flags.config_paths, flags.team_config_paths), reloader,
      std::chrono::seconds(flags.removal_grace_seconds), snapshot.Get()->configuration.served());
  JOBGLOT_ASSIGN_OR_RETURN(const auto discovery, StartDiscovery(flags.discovery, reloader));
  reloader.Flush();

  const auto scrape = [&](const HttpRequest& /*request*/) {
    const prometheus::TextSerializer text;
    return HttpResponse{.body = text.Serialize(metrics.registry().Collect()) +
                                text.Serialize(MetricsOf(*snapshot.Get())) +
                                text.Serialize({ExpiryMetric({tls.get(), webhook_tls.get()})})};
  };
  JOBGLOT_ASSIGN_OR_RETURN(const auto metrics_server,
                           HttpServer::Start({.name = "metrics",
                                              .address = flags.metrics_listen,
                                              .routes = {{"/metrics", {"GET", scrape}}}}));
  std::unique_ptr<HttpServer> webhook;
  if (!flags.webhook_listen.empty()) {
    JOBGLOT_ASSIGN_OR_RETURN(webhook,
                             StartWebhook(flags.webhook_listen, *webhook_tls, snapshot, metrics));
  }
  // After the other ports, since it reports SERVING at once, and is the first to close.
  JOBGLOT_ASSIGN_OR_RETURN(const auto server,
                           Server::Start(flags.server, tls.get(), snapshot, metrics));
  // After the server, which brings what gRPC says of a failed connection into the log.
  const std::jthread monitor = plugins::MonitorPlugins(pool, LogHealth);
  Log(LogLevel::kInfo, "serving",
      {{"listen", WithPort(flags.server.listen, server->port())},
       {"probe_listen", WithPort(flags.server.probe_listen, server->probe_port())},
       {"http_listen", WithPort(flags.server.http_listen, server->http_port())},
       {"metrics_listen", WithPort(flags.metrics_listen, metrics_server->port())},
       {"webhook_listen", webhook ? WithPort(flags.webhook_listen, webhook->port()) : ""},
       {"version", JOBGLOT_VERSION},
       {"config_revision", snapshot.Get()->configuration.revision()}});

  int received = 0;
  sigwait(&stop_signals, &received);
  server->Drain();
  Log(LogLevel::kInfo, "stopping", {{"signal", received == SIGINT ? "SIGINT" : "SIGTERM"}});
  WaitForBalancers(flags.drain_delay_seconds);
  // One more second, to tell the callers whose calls outlast the grace.
  deadline.emplace(std::chrono::seconds(flags.server.shutdown_grace_seconds + 1));
  return absl::OkStatus();
}

int Main(int argc, const char* const* argv) {
  const std::variant<Flags, int> parsed = ParseFlags(argc, argv);
  const auto* flags = std::get_if<Flags>(&parsed);
  if (flags == nullptr) return *std::get_if<int>(&parsed);

  // Debian builds Abseil with a deadlock detector, which slows each of gRPC's locks.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  // Losing the reader of the log is no reason to stop serving.
  std::signal(SIGPIPE, SIG_IGN);
  StartLog(flags->log_level);
  if (const absl::Status status = Serve(*flags); !status.ok()) {
    Log(LogLevel::kError, "start_failed", {{"reason", status.message()}});
    return EXIT_FAILURE;
  }
  Log(LogLevel::kInfo, "stopped");
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace jobglot::service

// NOLINTNEXTLINE(bugprone-exception-escape): only a flag that is declared wrongly can throw.
int main(int argc, char** argv) { return jobglot::service::Main(argc, argv); }
