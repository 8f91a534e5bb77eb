// Shows a submitted job's progress and logs until it ends.
#ifndef JOBGLOT_CLIENTS_CLI_FOLLOW_H_
#define JOBGLOT_CLIENTS_CLI_FOLLOW_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "clients/cli/manager.h"
#include "clients/cli/options.h"
#include "clients/cli/translator.h"

namespace jobglot::cli {

using FileTime = std::filesystem::file_time_type;

// From now on, SIGINT and SIGTERM only ask for the job to be cancelled.
void CatchInterrupts();
bool WasInterrupted();

// "failed (time limit), exit code 143"
std::string ProgressText(const v1::JobStatus& status);

// Gives the job's own exit code, or 130 if it was interrupted and has been cancelled.
absl::StatusOr<ExitCode> Follow(Manager& manager, absl::string_view format, const Words& ids,
                                FileTime submitted, const Translator& translator,
                                const Reporter& reporter);

}  // namespace jobglot::cli

#endif  // JOBGLOT_CLIENTS_CLI_FOLLOW_H_
