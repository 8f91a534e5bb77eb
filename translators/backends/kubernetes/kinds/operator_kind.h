// The kinds of workload whose pods an operator starts and gives variables to. To add one, write
// its OperatorKind in a file of this folder, and list it in operator_kind.cc and in
// kube/pod/kind_table.cc.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_OPERATOR_KIND_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_OPERATOR_KIND_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/backends/kubernetes/kinds/expectations.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::kubernetes {

// A job's spelling: the workload asks for all its pods to be scheduled together.
inline constexpr absl::string_view kGangSpelling = "kubernetes:gang";

// One workload that is being written.
struct Instance {
  std::string name;
  // Set if the workload runs one element of an array.
  std::optional<int32_t> element;
};

struct OperatorKind {
  // As in `kubernetes:KIND`, which is also the spelling of a job of this kind.
  absl::string_view choice;
  // Its row of pod::Kinds().
  absl::string_view type;
  // The downward API's path of a text that is unique to the workload. Empty: pods get none.
  absl::string_view id_path;
  // Brings other forms of the object into the one that the schema has. May be null.
  void (*upgrade)(document::Node& object, v1::Job& job);
  // Gives a checked object the templates or volumes that it lacks. `finish` undoes that. May be
  // null.
  void (*prepare)(document::Node& object);
  // Reads an object that has passed pod::CheckObject, and whose type and name are taken already.
  void (*read)(const document::Cursor& object, v1::Job& job, SourceMap& origins);
  // Completes an object that has its type and name.
  void (*write)(const v1::Job& job, const Instance& instance, document::Node& object,
                Report& report);
  // The last change to the object, once it has its native settings and defaults. May be null.
  void (*finish)(const v1::Job& job, document::Node& object, Report& report);
  // Adds the native settings that a job of another kind needs to become this one. May be null.
  void (*adopt)(v1::Job& job, document::Node& native_spec);
  // For a job that leaves the kind. Moves the operator's rules into the job's fields, erases from
  // `native_spec` what it has dealt with, and returns what the pods would have been given.
  Expectations (*expect)(v1::Job& job, document::Node& native_spec, Report& report);
};

const OperatorKind& PyTorchJobKind();
const OperatorKind& MpiJobKind();
const OperatorKind& TrainJobKind();
const OperatorKind& VolcanoJobKind();

// By its choice or its type. Null if that is no operator's kind.
const OperatorKind* FindOperatorKind(absl::string_view name);
// The kind that the job's spellings name, or null.
const OperatorKind* OperatorKindOf(const v1::Job& job);
std::string SpellingOf(const OperatorKind& kind);

// Removes the spellings of all these kinds from the job and its groups.
void RemoveKindSpellings(v1::Job& job);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_OPERATOR_KIND_H_
