// The kinds of object that the daemon can follow.
#ifndef JOBGLOT_SERVICE_DISCOVERY_KINDS_H_
#define JOBGLOT_SERVICE_DISCOVERY_KINDS_H_

#include <string>
#include <vector>

#include "jobglot/v1/config.pb.h"

namespace jobglot::service {

struct WatchedKind {
  std::string kind;
  std::string plural;
  // Empty for Kubernetes' own kinds, which are always there.
  std::string group;
  // The best first.
  std::vector<std::string> versions = {"v1"};
  std::string label_selector;
  v1::SourceKind source_kind = v1::SOURCE_KIND_CLUSTER_OBJECT;

  // As in v1::ConfigWatch.
  std::string Resource() const;
  std::string ApiVersion(size_t version) const;
  // Of its objects in all namespaces.
  std::string Path(size_t version) const;
};

std::vector<WatchedKind> KindsOf(v1::SourceKind source_kind);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_KINDS_H_
