// The command with which a container runs its program under the runtime, jobglot-run.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_RUNTIME_CALL_H_
#define JOBGLOT_TRANSLATORS_EMULATION_RUNTIME_CALL_H_

#include <optional>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/emulation/settings.h"

namespace jobglot::emulation {

// contract::kSlurmCommand or contract::kBatchCommand. Empty if the container does not run under the
// runtime.
absl::string_view RuntimeCommandOf(const v1::Container& container);

// Whether the container runs under the runtime, with either command.
bool RunsUnderRuntime(const v1::Container& container);
// Whether the job's first container does.
bool RunsUnderRuntime(const v1::Job& job);

// The settings in the command of a container that runs under the runtime, if they can be read.
std::optional<Words> RuntimeSettingsOf(const v1::Container& container);

// Makes the runtime the container's command. What the container ran before, if anything, becomes
// the program that the runtime starts. `command` is contract::kSlurmCommand or kBatchCommand.
void PutUnderRuntime(absl::string_view command, const Words& settings, v1::Container& container);

// The inverse. False, with the container unchanged, if its command has another form.
bool TakeFromRuntime(absl::string_view command, v1::Container& container);

// Turns a container's wrapper and script into its command, so that it can get another wrapper.
void FoldIntoCommand(v1::Container& container);

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_RUNTIME_CALL_H_
