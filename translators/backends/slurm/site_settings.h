// The `slurm` section of a profile.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_SETTINGS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_SETTINGS_H_

#include <cstdint>
#include <memory>

#include "translators/backends/slurm/syntax/forms.h"
#include "translators/batch/site/cluster.h"
#include "translators/batch/site/section.h"
#include "translators/core/backend.h"
#include "translators/core/profile.h"
#include "translators/document/cursor.h"

namespace jobglot::batch::slurm {

enum class GpuOption : uint8_t { kAsStated, kGres, kGpusPerNode };
enum class MemoryOption : uint8_t { kAsStated, kMem, kMemPerCpu, kNone };

struct SlurmSettings : Site {
  GpuOption gpu_option = GpuOption::kAsStated;
  MemoryOption memory_option = MemoryOption::kAsStated;
};

// Reports every problem through the cursor.
std::shared_ptr<const SlurmSettings> LoadSlurmSettings(const document::Cursor& section);

// The profile's settings, or the defaults. `profile` may be null.
const SlurmSettings& SettingsOf(const Profile* profile);

Partitions PartitionsOf(const Context& context);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_SETTINGS_H_
