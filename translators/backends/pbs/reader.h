// From qsub's options to a job's fields.

namespace jobglot::batch::pbs {

// See Dialect::read.
void ReadOptions(const Reading& from);

}  // namespace jobglot::batch::pbs
