// Turns srun's command line into a step, and finds a place for it.
#ifndef JOBGLOT_RUNTIME_SLURM_STEP_H_
#define JOBGLOT_RUNTIME_SLURM_STEP_H_

#include <iterator>
#include <span>
#include <string>

#include "runtime/base/environment.h"
#include "runtime/base/list.h"
#include "runtime/base/text.h"
#include "runtime/job/state.h"
#include "runtime/slurm/options.h"
#include "runtime/slurm/placement.h"

namespace jobglot::run::slurm {

// A step has one component, or several if it is heterogeneous.
struct Component {
  Options options;
  std::span<const std::string> command;
  std::string programs;      // With --multi-prog, the text of its file.
  std::string distribution;  // For SLURM_DISTRIBUTION.
  Request request;
  Placement placement;
};
using Step = List<Component>;

inline bool IsHeterogeneous(const Step& step) { return std::next(step.begin()) != step.end(); }

// Reads the options and commands. The step points into `arguments` and `environment`.
bool ReadStep(const Words& arguments, const Environment& environment, Step& step, Report& report);

// Checks the step against the job, and works out each component's request.
bool ResolveStep(const Environment& environment, const JobState& job, Step& step, Report& report);

// Places every component, as Place does. No two of them share a node. `cursor` moves on to where
// the next step starts to look.
const char* PlaceStep(const JobState& job, bool on_idle_job, int& cursor, Step& step);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_STEP_H_
