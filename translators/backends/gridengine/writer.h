// From a job's fields to qsub's options.

namespace jobglot::batch::gridengine {

// See Dialect::takes_array and Dialect::write.
bool TakesArray(const Writing& to);
void WriteOptions(Writing& to);

}  // namespace jobglot::batch::gridengine
