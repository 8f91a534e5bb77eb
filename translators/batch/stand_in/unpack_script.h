// Finds the script again in a job that PackScript has prepared for another manager.

namespace jobglot::batch {

// See Emulation::unpack.
bool UnpackScript(absl::string_view manager, const Environment& environment, v1::Job& job, Report& report);

}  // namespace jobglot::batch
