// Scripts for the bsub of IBM Spectrum LSF, and of OpenLava and volclava.

namespace jobglot::batch::lsf {

Backend NewBackend();

}  // namespace jobglot::batch::lsf
