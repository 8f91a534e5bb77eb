// What a script's directives said and its target has no place for. It is kept in the script's
// marked block, so that the job can be read back.
#ifndef JOBGLOT_TRANSLATORS_BATCH_STAND_IN_SCRIPT_NOTES_H_
#define JOBGLOT_TRANSLATORS_BATCH_STAND_IN_SCRIPT_NOTES_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/core/backend.h"
#include "translators/emulation/settings.h"

namespace jobglot::batch {

// For a job whose environment has not been prepared yet.
emulation::Words NotesOf(absl::string_view manager, const Environment& environment,
                         const v1::Job& job, const Directives& natives,
                         const BackendTraits& target);

// Gives the job what the notes say, unless it has been given something else since.
void RestoreFromNotes(absl::string_view manager, const Environment& environment,
                      const emulation::Words& notes, v1::Job& job);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_STAND_IN_SCRIPT_NOTES_H_
