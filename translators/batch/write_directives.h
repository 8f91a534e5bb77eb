// From a Job to a dialect's directives and body, however its files state them.

namespace jobglot::batch {

struct Written {
  Directives directives;
  // Empty if the directives say what to run.
  Body body;
};

// The job's variables and logs may be in either. `with_body` is false for a job whose program the
// dialect states itself.
Written WriteDirectives(const Dialect& dialect, const Launcher& launcher, const v1::Job& job, bool with_body, const Context& context, Report& report);

}  // namespace jobglot::batch
