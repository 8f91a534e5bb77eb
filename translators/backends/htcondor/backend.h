// Submit descriptions for HTCondor's condor_submit.

namespace jobglot::batch::htcondor {

Backend NewBackend();

}  // namespace jobglot::batch::htcondor
