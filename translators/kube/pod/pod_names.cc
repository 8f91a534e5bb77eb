#include "translators/kube/pod/pod_names.h"

#include "absl/algorithm/container.h"
#include "translators/core/chars.h"
#include "translators/core/job_fields.h"
#include "translators/core/source_map.h"

namespace jobglot::pod {
namespace {

bool NamesPod(absl::string_view text, absl::string_view prefix) {
  for (size_t at = text.find(prefix); at != absl::string_view::npos;
       at = text.find(prefix, at + 1)) {
    if (StartsWithIndex(text.substr(at + prefix.size()))) return true;
  }
  return false;
}

}  // namespace

bool StartsWithIndex(absl::string_view text) {
  static constexpr CharSet kStarts("0123456789${[%");
  return kStarts.HasAny(text.substr(0, 1));
}

std::vector<std::string> FieldsThatNamePods(const v1::Job& job, absl::string_view prefix) {
  const auto names_pod = [&](absl::string_view text) { return NamesPod(text, prefix); };
  std::vector<std::string> fields;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    if (AnyText(container, names_pod)) fields.push_back(id.Field());
  });
  for (int i = 0; i < job.config_maps_size(); ++i) {
    if (absl::c_any_of(job.config_maps(i).data(),
                       [&](auto& each) { return names_pod(each.second); }))
      fields.push_back(JoinPath("", "config_maps", i));
  }
  return fields;
}

}  // namespace jobglot::pod
