// From bsub's options to a job's fields.

namespace jobglot::batch::lsf {

// See Dialect::read.
void ReadOptions(const Reading& from);

}  // namespace jobglot::batch::lsf
