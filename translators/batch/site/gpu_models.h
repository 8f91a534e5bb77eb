// A site's names for GPU models.

namespace jobglot::batch {

// For a group that has just been read: names the model that its GPUs' type or its features stand for.
void RecognizeGpuModel(v1::TaskGroup& group, int index, const Profile& profile, Report& report);

}  // namespace jobglot::batch
