// Runs the chosen command.
#ifndef JOBGLOT_CLIENTS_CLI_COMMANDS_H_
#define JOBGLOT_CLIENTS_CLI_COMMANDS_H_

#include "absl/status/statusor.h"
#include "clients/cli/options.h"
#include "clients/cli/reporter.h"

namespace jobglot::cli {

// A command reports what is wrong with a job itself. It fails only if it could not do its work.
absl::StatusOr<ExitCode> RunCommand(const Options& options, const Reporter& reporter);

// `config check` and `config status`, in config_commands.cc. Each reports what is wrong with a
// source itself.
absl::StatusOr<ExitCode> CheckConfig(const Options& options, const Reporter& reporter);
absl::StatusOr<ExitCode> ShowConfigStatus(const Options& options, const Reporter& reporter);

// `schema` and `profile init`, in setup_commands.cc.
absl::StatusOr<ExitCode> PrintSchema(const Options& options);
absl::StatusOr<ExitCode> InitProfile(const Options& options, const Reporter& reporter);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_COMMANDS_H_
