// A file of Kubernetes objects: the workloads, and the config maps and companions beside them.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_MANIFEST_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_MANIFEST_H_

#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/kind_table.h"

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
  // Whether a reader has made it part of a job. The other objects become config maps and
  // companions.
  bool consumed = false;
};

// Every object, with lists unpacked, and without what the API server added to them.
absl::StatusOr<std::vector<Object>> ReadObjects(absl::string_view text, const Context& context,
                                                Report& report);

// Calls `read` for each unconsumed workload of `format`, and marks it as consumed. Reports a
// file that has none, with the kinds that it has and those that can be read.
void ForEachWorkload(std::vector<Object>& objects, absl::string_view format, Report& report,
                     absl::FunctionRef<void(Object&, const Kind&)> read);

// Makes a job of each workload among the objects, and marks the objects that it consumes. Returns
// no jobs if they are too broken to be given companions.
using WorkloadReader = std::vector<ParsedJob> (*)(std::vector<Object>&, const Context&, Report&);

// The jobs that `read` finds in a manifest. Its other objects become their config maps and
// companions.
absl::StatusOr<std::vector<ParsedJob>> ReadJobs(WorkloadReader read, absl::string_view text,
                                                const Context& context, Report& report);

// Adds the object to the job's companions. Findings about it will point at `place`.
void AddCompanion(const document::Cursor& object, absl::string_view manager, const Place& place,
                  ParsedJob& owner);

// The documents that precede the workload: namespaces, other companions, then config maps.
std::vector<v1::Document> WriteCompanions(const v1::Job& job, Report& report);

// An object with its type and name, in the job's namespace.
document::Node NewObject(absl::string_view api_version, absl::string_view kind,
                         absl::string_view name, const v1::Job& job);

// The same for the job's workload, which has a generateName if the job was read with one.
document::Node NewWorkload(absl::string_view api_version, absl::string_view kind,
                           const std::string& name, const v1::Job& job);

// The object as YAML, in a document that is named like "train.job.yaml".
v1::Document ToDocument(const document::Node& object, Report& report,
                        absl::string_view extension = ".yaml");

// Adds `object` to the job's config maps. It has passed CheckObject, and stands at `path` in its
// file.
void ReadConfigMap(document::Node object, const std::string& path, ParsedJob& parsed,
                   Report& report);

document::Node WriteConfigMap(const v1::Job& job, int index, Report& report);

// What a config map is called in the output. Only one that travels with the job can be renamed.
std::string ConfigMapName(const v1::Job& job, const std::string& name);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_MANIFEST_H_
