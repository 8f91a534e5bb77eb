// The kinds of object that the daemon can follow.
#ifndef JOBGLOT_SERVICE_DISCOVERY_KINDS_H_
#define JOBGLOT_SERVICE_DISCOVERY_KINDS_H_

#include <set>
#include <string>
#include <vector>

#include "jobglot/v1/config.pb.h"

namespace jobglot::service {

struct WatchedKind {
  std::string kind;
  std::string plural;
  // The API group. Empty for the core kinds, which every cluster has.
  std::string group;
  // The API versions that can be read, the preferred one first.
  std::vector<std::string> versions = {"v1"};
  std::string label_selector;
  v1::SourceKind source_kind = v1::SOURCE_KIND_CLUSTER_OBJECT;

  // "configmaps" or "localqueues.kueue.x-k8s.io", as in v1::ConfigWatch.
  std::string Resource() const;
  std::string ApiVersion(size_t version) const;
  // The URL path of its objects in all namespaces. `version` is an index into `versions`.
  std::string Path(size_t version) const;
};

std::vector<WatchedKind> KindsOf(const std::set<v1::SourceKind>& source_kinds);

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_DISCOVERY_KINDS_H_
