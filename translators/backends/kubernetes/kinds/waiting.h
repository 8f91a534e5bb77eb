// Tells a worker that only waits for others from one that has work of its own.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_WAITING_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_WAITING_H_

#include <string>

#include "jobglot/v1/job.pb.h"

namespace jobglot::kubernetes {

// What a container's command shows. Nothing is known of an image's entrypoint, or of a script that
// the command only names.
struct Conduct {
  // It does no more than sleep or serve ssh, so stopping it loses nothing.
  bool only_waits = false;
  // Whatever else it does, it then waits for ever.
  bool never_ends = false;
  bool serves_ssh = false;
};

// The container's command or script, to be scanned. Empty for a script in another language.
std::string ShellTextOf(const v1::Container& container);

Conduct ConductOf(const v1::Container& container);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_WAITING_H_
