// From a Job to a script with directives in its comments.

namespace jobglot::batch {

absl::StatusOr<std::string> WriteScript(const Dialect& dialect, const Launcher& launcher, const v1::Job& job, const Context& context, Report& report);

}  // namespace jobglot::batch
