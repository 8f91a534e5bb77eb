// The `slurm` section of a profile.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_SETTINGS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_SETTINGS_H_

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "translators/backends/slurm/partitions/cluster.h"
#include "translators/backends/slurm/syntax/directives.h"
#include "translators/core/backend.h"
#include "translators/core/profile.h"
#include "translators/document/cursor.h"
#include "translators/launch/container_settings.h"

namespace jobglot::slurm {

enum class GpuOption : uint8_t { kAsStated, kGres, kGpusPerNode };
enum class MemoryOption : uint8_t { kAsStated, kMem, kMemPerCpu, kNone };

// As a value of `gres`: the nodes have the resource, and Slurm does not count it.
inline constexpr absl::string_view kNoGres = "none";

struct SlurmSettings : Settings {
  // Also has the version and the limit on arrays.
  Cluster partitions;
  launch::ContainerSettings site;
  // Options for jobs that do not set them, and before those the ones for interruptible jobs.
  std::vector<Directive> defaults;
  std::vector<Directive> interruptible;
  // The "NAME" or "NAME:TYPE" of each resource that jobs name otherwise.
  std::map<std::string, std::string> gres;
  GpuOption gpu_option = GpuOption::kAsStated;
  MemoryOption memory_option = MemoryOption::kAsStated;
};

// Reports every problem through the cursor.
std::shared_ptr<const SlurmSettings> LoadSlurmSettings(const document::Cursor& section);

// The profile's settings, or the defaults. `profile` may be null.
const SlurmSettings& SettingsOf(const Profile* profile);

Partitions PartitionsOf(const Context& context);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SITE_SETTINGS_H_
