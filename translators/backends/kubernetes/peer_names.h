// Carries variables such as MASTER_ADDR=train-0.train to a manager where that name means nothing.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_PEER_NAMES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_PEER_NAMES_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"

namespace jobglot::kubernetes {

// For each place where the container mentions `start`, the rest of that word, value or script.
std::vector<absl::string_view> TextsAfter(const v1::Container& container, absl::string_view start);

// Gives the container a wrapper that sets each such variable with the replicas' real hosts, and
// returns their positions in `env`. It cannot go before an entrypoint, and comes too late for a
// variable that a $(NAME) refers to.
std::vector<int> RepointPeerVariables(const std::string& job_name, absl::string_view subdomain,
                                      int replicas, v1::Container& container);

// Format::is_host_list. A pod's host is "JOB-RANK.SERVICE", or "JOB-GROUP-RANK.SERVICE" in a job of
// several groups.
bool IsHostList(absl::string_view hosts, absl::string_view job_name);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_PEER_NAMES_H_
