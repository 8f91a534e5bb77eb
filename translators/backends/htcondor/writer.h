// From a Job to a submit description.

namespace jobglot::batch::htcondor {

// Whether commands can say all about the job, so that it needs no generated script.
bool NeedsNoScript(const v1::Job& job);

// See Dialect::write.
void WriteCommands(Writing& to);

absl::StatusOr<std::string> WriteDescription(const Dialect& dialect, const Launcher& launcher, const v1::Job& job, const Context& context, Report& report);

}  // namespace jobglot::batch::htcondor
