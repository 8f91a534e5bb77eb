#include "runtime/job/launch.h"

#include <sys/resource.h>
#include <sys/stat.h>

#include "runtime/base/system.h"

namespace jobglot::run {

void Launch::InheritFromCaller() {
  folder = CurrentFolder();
  umask = ::umask(0);
  ::umask(umask);
  for (const int resource : {RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_CORE,
                             RLIMIT_RSS, RLIMIT_NPROC, RLIMIT_NOFILE, RLIMIT_MEMLOCK, RLIMIT_AS}) {
    rlimit limit;
    if (getrlimit(resource, &limit) == 0) limits.push_back({resource, limit.rlim_cur});
  }
}

}  // namespace jobglot::run
