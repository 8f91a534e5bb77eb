// From a dialect's directives to a Job, however its files state them.

namespace jobglot::batch {

// Gives the job its first group and container.
void StartJob(const Dialect& dialect, v1::Job& job);

// Lifts what fields can hold, and makes the rest native. Reads a generated body back.
void ReadDirectives(const Dialect& dialect, const Launcher& launcher, Directives directives, bool lacks_interpreter, const Context& context, ParsedJob& parsed, Report& report);

}  // namespace jobglot::batch
