#include "translators/backends/slurm/settings.h"

#include "translators/backends/slurm/forms.h"
#include "translators/launch/load_site.h"

namespace jobglot::slurm {

std::shared_ptr<const SlurmSettings> LoadSlurmSettings(const document::Cursor& section) {
  auto settings = std::make_shared<SlurmSettings>();
  section.RefuseUnknown(launch::kSiteKeys);
  launch::LoadSite(section, settings->site);
  return settings;
}

const SlurmSettings& SettingsOf(const Profile* profile) {
  static const auto* const kDefaults = new SlurmSettings();
  const auto* settings = SectionOf<SlurmSettings>(profile, kManager);
  return settings != nullptr ? *settings : *kDefaults;
}

}  // namespace jobglot::slurm
