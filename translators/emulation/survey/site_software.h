// Stands in for a cluster's modules and folders, as far as a profile maps them.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SITE_SOFTWARE_H_
#define JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SITE_SOFTWARE_H_

#include "jobglot/v1/job.pb.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/emulation/survey/source_manager.h"

namespace jobglot::emulation {

// A native option that may name paths.
struct OptionText {
  std::string field;
  std::string text;
};

// Gives the first container the image for its script's modules, and mounts the claims that hold the
// paths which the job or one of `options` names.
void MapSiteSoftware(v1::Job& job, const SourceManager& manager,
                     absl::Span<const OptionText> options, const Profile& profile, Report& report);

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SITE_SOFTWARE_H_
