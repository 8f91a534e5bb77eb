// Reads a batch script once, and tells its user what will not work the same on another manager.
#ifndef JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SURVEY_H_
#define JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SURVEY_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/emulation/survey/source_manager.h"

namespace jobglot::emulation {

// What a script may call on. Each is true in case of doubt.
struct ScriptUses {
  // It names one of its manager's launchers or an MPI launcher, or calls a script that cannot be
  // seen.
  bool launcher = false;
  // It runs `module` or `ml`.
  bool modules = false;
  // It reads how often it was restarted, or requeues itself.
  bool restart_count = false;
};

struct SurveyTarget {
  // The script will run in a container, rather than on the node itself.
  bool in_image = true;
  // The target's section of the profile, or null.
  const Settings* site = nullptr;
  // The target is a batch manager too, so the script keeps its folders and its submitter's
  // variables.
  bool on_batch_nodes = false;
};

// Scans the first container's script or command, and the shell scripts among the job's files.
ScriptUses SurveyScript(const v1::Job& job, const SourceManager& manager,
                        const SurveyTarget& target, Report& report);

}  // namespace jobglot::emulation

#endif  // JOBGLOT_TRANSLATORS_EMULATION_SURVEY_SURVEY_H_
