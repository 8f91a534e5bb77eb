// From bsub's options for slots, memory and GPUs to a job's resources.

namespace jobglot::batch::lsf {

void ReadResources(const Reading& from);

}  // namespace jobglot::batch::lsf
