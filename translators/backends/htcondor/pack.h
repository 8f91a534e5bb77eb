// Lets the jobs of a submit description run on another manager. A wrapper does what HTCondor would:
// it gives each job its own arguments, a scratch folder and its variables, and moves its files.

namespace jobglot::batch::htcondor {

// See Emulation::pack.
void PackJobs(v1::Job& job, const BackendTraits& target, const Context& context, Report& report);

}  // namespace jobglot::batch::htcondor
