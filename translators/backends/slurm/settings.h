// The `slurm` section of a profile.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SETTINGS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SETTINGS_H_

#include <memory>

#include "translators/core/profile.h"
#include "translators/document/cursor.h"
#include "translators/launch/site.h"

namespace jobglot::slurm {

struct SlurmSettings : Settings {
  launch::Site site;
};

// Reports every problem through the cursor.
std::shared_ptr<const SlurmSettings> LoadSlurmSettings(const document::Cursor& section);

// The profile's settings, or the defaults. `profile` may be null.
const SlurmSettings& SettingsOf(const Profile* profile);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SETTINGS_H_
