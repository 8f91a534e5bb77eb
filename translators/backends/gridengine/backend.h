// Scripts for the qsub of Grid Engine: Sun's, Son of Grid Engine, and Univa's or Altair's.

namespace jobglot::batch::gridengine {

Backend NewBackend();

}  // namespace jobglot::batch::gridengine
