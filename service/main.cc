// jobglotd: serves translations over gRPC until it is told to stop.
#include <csignal>
#include <cstdlib>
#include <string>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "service/flags.h"
#include "service/log/log.h"
#include "service/metrics/endpoint.h"
#include "service/metrics/metrics.h"
#include "service/rpc/server.h"
#include "service/rpc/snapshot.h"
#include "support/files.h"
#include "translators/core/status_macros.h"
#include "translators/engine/config.h"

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
  return absl::StrCat(address.substr(0, address.rfind(':')), ":", port);
}

absl::Status Serve(const Flags& flags) {
  std::vector<ConfigFinding> findings;
  JOBGLOT_ASSIGN_OR_RETURN(const auto catalog, support::LoadConfig(flags.config_paths, findings));
  for (const auto& [file, finding] : findings) {
    Log(LogLevel::kWarning, "config_finding",
        {{"file", file},
         {"line", finding.line()},
         {"code", finding.code()},
         {"message", finding.message()}});
  }
  const Metrics metrics(JOBGLOT_VERSION);
  const CurrentSnapshot snapshot(Engine(catalog), metrics);

  const sigset_t stop_signals = BlockStopSignals();
  JOBGLOT_ASSIGN_OR_RETURN(const auto server, Server::Start(flags.listen, snapshot, metrics));
  JOBGLOT_ASSIGN_OR_RETURN(const auto exposer, ExposeMetrics(metrics, flags.metrics_listen));
  Log(LogLevel::kInfo, "serving",
      {{"listen", WithPort(flags.listen, server->port())},
       {"metrics_listen", WithPort(flags.metrics_listen, exposer->GetListeningPorts().front())},
       {"version", JOBGLOT_VERSION},
       {"config_revision", catalog->revision},
       {"profiles", std::ssize(catalog->profiles)}});

  int received = 0;
  sigwait(&stop_signals, &received);
  Log(LogLevel::kInfo, "stopping", {{"signal", received == SIGINT ? "SIGINT" : "SIGTERM"}});
  return absl::OkStatus();
}

int Main(int argc, const char* const* argv) {
  const std::variant<Flags, int> parsed = ParseFlags(argc, argv);
  const auto* flags = std::get_if<Flags>(&parsed);
  if (flags == nullptr) return *std::get_if<int>(&parsed);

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
