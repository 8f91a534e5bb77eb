// Judges whether the site's partitions could ever start a job.
#ifndef JOBGLOT_TRANSLATORS_BATCH_SITE_ADMISSION_H_
#define JOBGLOT_TRANSLATORS_BATCH_SITE_ADMISSION_H_

#include <functional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/batch/site/cluster.h"
#include "translators/batch/site/request.h"
#include "translators/core/report.h"

namespace jobglot::batch {

// A job as it will be submitted. Each function takes the index of a group.
struct Applicant {
  // The partitions that it names, with commas between. May be empty.
  std::function<std::string(int group)> queue;
  std::function<Request(int group)> request;
  // Makes the group ask for nodes with these features, because of `field`.
  std::function<void(int group, const std::vector<absl::string_view>& features, std::string field)>
      require_features;
  // Why the partitions may say nothing about it, or empty. May be null.
  std::function<std::string(int group)> doubt;
  // A hint for when there is no verdict.
  absl::string_view how_to_ask;
};

// Turns each group's flavor into features and, if any partition is described, reports whether the
// job can ever start.
void AdmitToPartitions(const v1::Job& job, const Partitions& partitions, const Applicant& applicant,
                       Report& report);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_SITE_ADMISSION_H_
