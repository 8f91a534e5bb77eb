// From a job's fields to bsub's options.

namespace jobglot::batch::lsf {

// See Dialect::takes_array and Dialect::write.
bool TakesArray(const Writing& to);
void WriteOptions(Writing& to);

}  // namespace jobglot::batch::lsf
