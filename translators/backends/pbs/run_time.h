// What PBS gives a script when it runs.

namespace jobglot::batch::pbs {

// See Environment::prepare.
RunTime PrepareRunTime(v1::Job& job, const Directives& natives, Report& report);

}  // namespace jobglot::batch::pbs
