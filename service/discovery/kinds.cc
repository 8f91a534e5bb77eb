#include "service/discovery/kinds.h"

#include "absl/strings/str_cat.h"
#include "translators/config/source.h"

namespace jobglot::service {

std::string WatchedKind::Resource() const {
  return group.empty() ? plural : absl::StrCat(plural, ".", group);
}

std::string WatchedKind::ApiVersion(size_t version) const {
  return group.empty() ? versions[version] : absl::StrCat(group, "/", versions[version]);
}

std::string WatchedKind::Path(size_t version) const {
  return absl::StrCat(group.empty() ? "/api/" : "/apis/", ApiVersion(version), "/", plural);
}

std::vector<WatchedKind> KindsOf(const std::set<v1::SourceKind>& source_kinds) {
  constexpr const char* kKueue = "kueue.x-k8s.io";
  // The versions are those that translators/kube/kueue/read.cc reads.
  std::vector<WatchedKind> kinds = {
      {.kind = "ConfigMap",
       .plural = "configmaps",
       .label_selector = absl::StrCat(config::kLabel, "=true"),
       .source_kind = v1::SOURCE_KIND_CONFIG_MAP},
      {"Namespace", "namespaces"},
      {"LocalQueue", "localqueues", kKueue, {"v1beta2", "v1beta1"}},
      {"ClusterQueue", "clusterqueues", kKueue, {"v1beta2", "v1beta1"}},
      {"ResourceFlavor", "resourceflavors", kKueue, {"v1beta2", "v1beta1"}},
      {"Cohort", "cohorts", kKueue, {"v1beta2", "v1beta1", "v1alpha1"}},
  };
  std::erase_if(kinds,
                [&](const WatchedKind& each) { return !source_kinds.contains(each.source_kind); });
  return kinds;
}

}  // namespace jobglot::service
