// The names of a job's nodes. Each must be distinct, resolve on every replica, and be what its own
// tasks take for their host's name.
#ifndef JOBGLOT_RUNTIME_REPLICA_NAMING_H_
#define JOBGLOT_RUNTIME_REPLICA_NAMING_H_

#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/text.h"
#include "runtime/job/state.h"
#include "runtime/wire/records.h"

namespace jobglot::run {

// The means that a pod has to make its peers' short names resolve.
struct PodNames {
  // `host` is the name by which others reach this replica, as in "train-0.train".
  static PodNames Find(std::string_view host);

  // Makes the short names in `hosts` resolve. Returns a value for LOCALDOMAIN if that is needed.
  std::string Apply(std::string_view hosts) const;

  bool can_write_hosts = false;
  std::string search_list;  // Empty if LOCALDOMAIN would not help.
};

struct NamingResult {
  std::string hosts;       // For Naming::hosts.
  bool needs_dns = false;  // Some replica's programs will have to ask DNS for the names.
};

// Sets each node's name and address, from the host that it was given and from what it said.
NamingResult NameNodes(const Words& hosts, const std::vector<const Introduction*>& replicas,
                       std::vector<Node>& nodes);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_REPLICA_NAMING_H_
