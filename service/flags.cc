#include "service/flags.h"

#include <algorithm>
#include <cstdint>
#include <map>

#include "CLI/App.hpp"
#include "CLI/Config.hpp"
#include "CLI/Formatter.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "support/policy_flags.h"

namespace jobglot::service {
namespace {

constexpr int kWrongCall = 2;

constexpr const char* kFooter = R"(Examples:
  jobglotd
  jobglotd --listen 0.0.0.0:50051 --metrics-listen 0.0.0.0:9464 --config /etc/jobglot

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

void AddAddress(CLI::App& app, const char* name, std::string& address, const char* help) {
  app.add_option(name, address, help)
      ->type_name("HOST:PORT")
      ->check(CheckAddress)
      ->capture_default_str();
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
  AddAddress(app, "--webhook-listen", flags.webhook_listen,
             "Where to serve the admission webhook (default: nowhere)");
  CLI::Option* listen = app.get_option("--webhook-listen");
  const auto add_file = [&](const char* name, std::string& path, const char* help) {
    listen->needs(app.add_option(name, path, help)->type_name("FILE")->needs(listen));
  };
  add_file("--webhook-cert", flags.webhook_cert, "Its certificate chain, in PEM");
  add_file("--webhook-key", flags.webhook_key, "Its private key, in PEM");
}

}  // namespace

std::variant<Flags, int> ParseFlags(int argc, const char* const* argv) {
  const std::map<std::string, LogLevel> levels = {{"debug", LogLevel::kDebug},
                                                  {"info", LogLevel::kInfo},
                                                  {"warning", LogLevel::kWarning},
                                                  {"error", LogLevel::kError}};
  Flags flags;
  std::string level = "info";
  CLI::App app("Serves Jobglot's translations over gRPC.", "jobglotd");
  app.set_version_flag("--version", "jobglotd " JOBGLOT_VERSION);
  AddAddress(app, "--listen", flags.listen, "Where to serve gRPC");
  AddAddress(app, "--metrics-listen", flags.metrics_listen, "Where to serve Prometheus metrics");
  AddWebhookFlags(app, flags);
  app.add_option("--config", flags.config_paths,
                 "A file or folder of profiles, backends and queues")
      ->type_name("PATH");
  app.add_option("--team-config", flags.team_config_paths,
                 "The same, but held to what teams are allowed")
      ->type_name("PATH");
  app.add_option("--cache-dir", flags.cache_dir, "Where last good versions outlast a restart")
      ->type_name("DIR");
  AddDiscoveryFlags(app, flags.discovery);
  support::AddPolicyFlags(app, flags.policy);
  app.add_option("--log-level", level, "The least that is logged; debug logs every call")
      ->type_name("LEVEL")
      ->check(CLI::IsMember(levels))
      ->capture_default_str();
  app.footer(kFooter);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongCall;
  }
  flags.log_level = levels.at(level);
  return flags;
}

}  // namespace jobglot::service
