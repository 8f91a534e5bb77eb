// Whether a partition could ever run a request.
#ifndef JOBGLOT_TRANSLATORS_BATCH_SITE_FIT_H_
#define JOBGLOT_TRANSLATORS_BATCH_SITE_FIT_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/queue.pb.h"
#include "translators/batch/site/cluster.h"
#include "translators/batch/site/request.h"

namespace jobglot::batch {

struct Fit {
  v1::AdmissionState state = v1::ADMISSION_STATE_FITS;
  std::string reason;
};

// Which of the partition's own limits the request breaks; empty if none.
std::string BrokenLimit(const Request& request, const Partition& partition);

struct NodesFit {
  Fit whole;
  // For each flavor, whether its nodes can be among the job's.
  std::vector<Fit> flavors;
};

// `only`, if it is not empty, names the one flavor that may serve.
NodesFit FitNodes(const Request& request, const Partition& partition, absl::string_view only);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_SITE_FIT_H_
