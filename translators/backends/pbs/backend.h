// Scripts for the qsub of PBS Professional, OpenPBS and Torque.

namespace jobglot::batch::pbs {

Backend NewBackend();

}  // namespace jobglot::batch::pbs
