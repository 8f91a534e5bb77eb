// jobglot: translates job files, in this process or through a daemon.
#include <iostream>
#include <variant>

#include "clients/cli/commands.h"
#include "clients/cli/options.h"
#include "clients/cli/reporter.h"
#include "grpc/support/log.h"

namespace jobglot::cli {
namespace {

ExitCode Main(int argc, const char* const* argv) {
  const std::variant<Options, ExitCode> parsed = ParseOptions(argc, argv);
  const auto* options = std::get_if<Options>(&parsed);
  if (options == nullptr) return *std::get_if<ExitCode>(&parsed);

  // gRPC's own log is turned off. A failed call's status has the cause, in better words.
  gpr_set_log_function([](gpr_log_func_args* /*entry*/) {});
  const Reporter reporter(options->color);
  const absl::StatusOr<ExitCode> code = RunCommand(*options, reporter);
  if (code.ok() && std::cout.flush()) return *code;
  reporter.Say(code.ok() ? absl::DataLossError("cannot write to standard output") : code.status());
  return ExitCode::kRefused;
}

}  // namespace
}  // namespace jobglot::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a flag that is declared wrongly can throw.
int main(int argc, char** argv) { return static_cast<int>(jobglot::cli::Main(argc, argv)); }
