// What Grid Engine gives a script when it runs.

namespace jobglot::batch::gridengine {

// See Environment::prepare.
RunTime PrepareRunTime(v1::Job& job, const Directives& natives, Report& report);

}  // namespace jobglot::batch::gridengine
