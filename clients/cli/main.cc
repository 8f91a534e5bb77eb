// jobglot: translates job files, in this process or through a daemon.
#include <iostream>
#include <memory>
#include <string>
#include <variant>

#include "absl/strings/cord.h"
#include "clients/cli/commands.h"
#include "clients/cli/config_commands.h"
#include "clients/cli/options.h"
#include "clients/cli/reporter.h"
#include "clients/cli/translator.h"
#include "grpc/support/log.h"
#include "translators/core/status_macros.h"

namespace jobglot::cli {
namespace {

absl::StatusOr<ExitCode> Dispatch(const Options& options, const Reporter& reporter) {
  if (options.command == Command::kConfigCheck) return CheckConfig(options, reporter);
  if (options.command == Command::kConfigStatus) return ShowConfigStatus(options, reporter);
  JOBGLOT_ASSIGN_OR_RETURN(const std::unique_ptr<Translator> translator,
                           options.server.address.empty()
                               ? MakeLocalTranslator(options.config_paths, options.limits, reporter)
                               : MakeRemoteTranslator(options.server));
  return RunCommand(options, *translator, reporter);
}

absl::StatusOr<ExitCode> Run(const Options& options, const Reporter& reporter) {
  JOBGLOT_ASSIGN_OR_RETURN(const ExitCode code, Dispatch(options, reporter));
  if (!std::cout.flush()) return absl::DataLossError("cannot write to standard output");
  return code;
}

ExitCode Main(int argc, const char* const* argv) {
  const std::variant<Options, ExitCode> parsed = ParseOptions(argc, argv);
  const auto* options = std::get_if<Options>(&parsed);
  if (options == nullptr) return *std::get_if<ExitCode>(&parsed);

  // A failed call's status has the cause, in better words.
  gpr_set_log_function([](gpr_log_func_args* /*entry*/) {});
  const Reporter reporter(options->color);
  const absl::StatusOr<ExitCode> code = Run(*options, reporter);
  if (code.ok()) return *code;
  reporter.Say(v1::SEVERITY_ERROR, code.status().message(),
               std::string(code.status().GetPayload(kHintPayload).value_or(absl::Cord())));
  return ExitCode::kRefused;
}

}  // namespace
}  // namespace jobglot::cli

// NOLINTNEXTLINE(bugprone-exception-escape): only a flag that is declared wrongly can throw.
int main(int argc, char** argv) { return static_cast<int>(jobglot::cli::Main(argc, argv)); }
