#include "service/flags.h"

#include <algorithm>
#include <cstdint>
#include <map>

#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "support/shared_flags.h"

namespace jobglot::service {
namespace {

constexpr const char* kFooter = R"(Examples:
  jobglotd
  jobglotd --listen 0.0.0.0:50051 --metrics-listen 0.0.0.0:9464 --config /etc/jobglot

Each flag is also a variable, as JOBGLOTD_LOG_LEVEL, and a key of the --settings file, as log-level.
A flag beats a variable, which beats the file.
Port 0 picks a free port; the log's "serving" line has the addresses.)";

// Left to themselves, the servers take a missing or oversized port to mean some other port.
std::string CheckAddress(const std::string& address) {
  const size_t colon = address.rfind(':');
  const std::string digits = address.substr(colon + 1);
  uint32_t port = 0;
  const bool sound = colon != std::string::npos && colon > 0 &&
                     std::all_of(digits.begin(), digits.end(), absl::ascii_isdigit) &&
                     absl::SimpleAtoi(digits, &port) && port <= UINT16_MAX;
  return sound ? "" : "expected HOST:PORT, such as 127.0.0.1:50051, 0.0.0.0:50051 or [::1]:50051";
}

CLI::Option* AddAddress(CLI::App& app, const char* name, std::string& address, const char* help) {
  return app.add_option(name, address, help)
      ->type_name("HOST:PORT")
      ->check(CheckAddress)
      ->capture_default_str();
}

// An empty path, as an unset shell variable gives, must not turn TLS off.
CLI::Option* AddFile(CLI::App& app, const char* name, std::string& path, const char* help) {
  return app.add_option(name, path, help)
      ->type_name("FILE")
      ->check([](const std::string& text) -> std::string {
        return text.empty() ? "the path is empty" : "";
      });
}

void AddTlsFlags(CLI::App& app, Flags& flags) {
  constexpr const char* kGroup = "TLS";
  CLI::Option* cert = AddFile(app, "--tls-cert", flags.tls.cert,
                              "The certificate chain, in PEM; reloaded when it changes")
                          ->group(kGroup);
  cert->needs(
      AddFile(app, "--tls-key", flags.tls.key, "Its private key")->needs(cert)->group(kGroup));
  AddFile(app, "--tls-client-ca", flags.tls.client_ca,
          "Take only clients whose certificates these authorities have signed")
      ->needs(cert)
      ->group(kGroup);
  AddAddress(app, "--probe-listen", flags.server.probe_listen,
             "Where to serve only health checks, in plain text (default: nowhere)")
      ->group(kGroup);
}

void AddLifeCycleFlags(CLI::App& app, Flags& flags) {
  const auto add = [&](const char* name, int& seconds, const char* help) {
    constexpr int kWeek = 7 * 24 * 3600;
    app.add_option(name, seconds, help)
        ->type_name("SECONDS")
        ->check(CLI::Range(0, kWeek).description(""))
        ->capture_default_str()
        ->group("Life cycle");
  };
  add("--drain-delay", flags.drain_delay_seconds,
      "How long to go on answering after SIGTERM, as NOT_SERVING");
  add("--shutdown-grace", flags.server.shutdown_grace_seconds,
      "How long calls in flight may then take");
  add("--max-connection-age", flags.server.max_connection_age_seconds,
      "When a client is asked to connect anew; 0 is never");
}

void AddCapacityFlags(CLI::App& app, Capacity& capacity) {
  const auto add = [&](const char* name, int& limit, const char* help) {
    return support::AddLimitFlag(app, name, limit, help)->group(support::kLimitsGroup);
  };
  add("--max-request-bytes", capacity.request_bytes, "The size of a request");
  add("--max-calls-in-flight", capacity.calls, "The calls that are being worked on or wait");
  add("--max-connections", capacity.connections, "The open connections to the gRPC port");
  add("--max-memory-mib", capacity.memory_mib, "Drop all connections at three quarters of this")
      ->default_str("");
  add("--threads", capacity.threads, "The threads that translate (default: one for each core)")
      ->default_str("");
}

void AddDiscoveryFlags(CLI::App& app, DiscoveryOptions& options) {
  constexpr const char* kGroup = "On Kubernetes";
  app.add_flag("--watch-config-maps", options.config_maps,
               "Serve the ConfigMaps labelled jobglot.io/config=true")
      ->group(kGroup);
  app.add_flag("--watch-queues", options.queues, "Serve Kueue's queues as the default cluster's")
      ->group(kGroup);
  app.add_option("--kubeconfig", options.kubeconfig, "Connect by this file, rather than as the pod")
      ->type_name("FILE")
      ->group(kGroup);
  support::AddLimitFlag(app, "--watch-timeout", options.watch_timeout_seconds,
                        "Renew each watch within this many seconds")
      ->group(kGroup);
}

void AddWebhookFlags(CLI::App& app, Flags& flags) {
  constexpr const char* kGroup = "On Kubernetes";
  CLI::Option* listen = AddAddress(app, "--webhook-listen", flags.webhook_listen,
                                   "Where to serve the admission webhook (default: nowhere)")
                            ->group(kGroup);
  const auto add_file = [&](const char* name, std::string& path, const char* help) {
    listen->needs(AddFile(app, name, path, help)->needs(listen)->group(kGroup));
  };
  add_file("--webhook-cert", flags.webhook_tls.cert, "Its certificate chain, in PEM");
  add_file("--webhook-key", flags.webhook_tls.key, "Its private key, in PEM");
}

void AddSourceFlags(CLI::App& app, Flags& flags) {
  app.add_option("--config", flags.config_paths,
                 "A file or folder of profiles, backends and queues")
      ->type_name("PATH");
  app.add_option("--team-config", flags.team_config_paths,
                 "The same, but held to what teams are allowed")
      ->type_name("PATH");
  app.add_option("--cache-dir", flags.cache_dir, "Where last good versions outlast a restart")
      ->type_name("DIR");
  constexpr int kDay = 24 * 3600;
  app.add_option("--removal-grace", flags.removal_grace_seconds,
                 "How long a file or folder that is gone is still served")
      ->type_name("SECONDS")
      ->check(CLI::Range(0, kDay).description(""))
      ->capture_default_str();
}

void AddLogFlag(CLI::App& app, LogLevel& level) {
  const std::map<std::string, LogLevel> levels = {{"debug", LogLevel::kDebug},
                                                  {"info", LogLevel::kInfo},
                                                  {"warning", LogLevel::kWarning},
                                                  {"error", LogLevel::kError}};
  app.add_option_function<std::string>(
         "--log-level", [&level, levels](const std::string& name) { level = levels.at(name); },
         "The least that is logged; debug logs every call")
      ->type_name("LEVEL")
      ->check(CLI::IsMember(levels))
      ->default_str("info");
}

}  // namespace

std::variant<Flags, int> ParseFlags(int argc, const char* const* argv) {
  Flags flags;
  CLI::App app("Serves Jobglot's translations over gRPC.", "jobglotd");
  app.set_version_flag("--version", "jobglotd " JOBGLOT_VERSION);
  app.get_formatter()->column_width(44);
  AddAddress(app, "--listen", flags.server.listen, "Where to serve gRPC");
  AddAddress(app, "--http-listen", flags.server.http_listen,
             "Where to serve JSON over HTTP (default: nowhere)");
  AddAddress(app, "--metrics-listen", flags.metrics_listen, "Where to serve Prometheus metrics");
  AddSourceFlags(app, flags);
  AddLogFlag(app, flags.log_level);
  AddTlsFlags(app, flags);
  AddLifeCycleFlags(app, flags);
  AddDiscoveryFlags(app, flags.discovery);
  AddWebhookFlags(app, flags);
  support::AddLimitFlags(app, flags.limits);
  support::AddBatchLimitFlags(app, flags.limits);
  AddCapacityFlags(app, flags.server.capacity);
  support::AddPolicyFlags(app, flags.policy);
  app.footer(kFooter);
  if (const std::optional<int> status = ParseWithSettings(app, argc, argv)) return *status;
  return flags;
}

}  // namespace jobglot::service
