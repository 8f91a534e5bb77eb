// What the daemon is told: by flags, variables or a file.
#ifndef JOBGLOT_SERVICE_FLAGS_H_
#define JOBGLOT_SERVICE_FLAGS_H_

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "CLI/App.hpp"
#include "service/discovery/discovery.h"
#include "service/log/log.h"
#include "service/rpc/server.h"
#include "translators/config/source.h"

namespace jobglot::service {

struct Flags {
  ServerOptions server;
  PemFiles tls;
  int drain_delay_seconds = 0;
  std::string metrics_listen = "127.0.0.1:9464";
  // Empty: there is no webhook.
  std::string webhook_listen;
  PemFiles webhook_tls;
  std::vector<std::string> config_paths;
  std::vector<std::string> team_config_paths;
  std::string cache_dir;
  int removal_grace_seconds = 5;
  DiscoveryOptions discovery;
  config::Policy policy;
  Limits limits;
  LogLevel log_level = LogLevel::kInfo;
};

// A number is the exit status: help, the version or a usage error has been printed.
std::variant<Flags, int> ParseFlags(int argc, const char* const* argv);

// For ParseFlags, in settings.cc. Adds --settings to `app` and parses. A flag beats a variable,
// which beats the file; lists are replaced, not joined. An unknown key or variable is refused, so
// that a misspelling cannot turn TLS off unnoticed. Returns the exit status, unless the daemon is
// to start.
std::optional<int> ParseWithSettings(CLI::App& app, int argc, const char* const* argv);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_FLAGS_H_
