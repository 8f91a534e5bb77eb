// What LSF gives a script when it runs.

namespace jobglot::batch::lsf {

// See Environment::prepare.
RunTime PrepareRunTime(v1::Job& job, const Directives& natives, Report& report);

}  // namespace jobglot::batch::lsf
