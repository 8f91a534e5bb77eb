// A file of Kubernetes objects: the workloads, and the config maps and companions beside them.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_MANIFEST_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_MANIFEST_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "jobglot/v1/translation_service.pb.h"
#include "translators/core/backend.h"
#include "translators/document/node.h"

namespace jobglot::pod {

struct Object {
  bool Is(absl::string_view api_version, absl::string_view kind) const {
    return node.TextAt("apiVersion") == api_version && node.TextAt("kind") == kind;
  }
  // The text at a key of its metadata, or empty.
  absl::string_view Metadata(absl::string_view key) const;

  document::Node node;
  // Empty, or "items[2]" in a list.
  std::string path;
  // Whether a job holds it. The rest become config maps and companions.
  bool lifted = false;
};

// Every object, with lists unpacked, and without what the API server added to them.
absl::StatusOr<std::vector<Object>> ReadObjects(absl::string_view text, const Context& context,
                                                Report& report);

// Where to report that none of the objects is a job.
Place PlaceOfFirstKind(const std::vector<Object>& objects);

// Gives the objects that are not lifted to the jobs: a config map to each job that uses it, another
// object to the job whose pods it selects, and what is left to the first job.
void AttachCompanions(std::vector<Object>& objects, absl::Span<ParsedJob> jobs, Report& report);

// The documents that precede the workload: namespaces, other companions, then config maps.
std::vector<v1::Document> WriteCompanions(const v1::Job& job, Report& report);

// An object with its type and name, in the job's namespace.
document::Node NewObject(absl::string_view api_version, absl::string_view kind,
                         absl::string_view name, const v1::Job& job);

// Named like "train.job.yaml".
v1::Document ToDocument(const document::Node& object, Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_MANIFEST_H_
