// Names, labels and annotations, and the labels through which Kueue queues a workload.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_METADATA_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_METADATA_H_

#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/fields.h"

namespace jobglot::pod {

inline constexpr absl::string_view kQueueLabel = "kueue.x-k8s.io/queue-name";
inline constexpr absl::string_view kAdmissionGate = "kueue.x-k8s.io/admission-gated-by";

// Spellings of a job that was read with a generateName, which did or did not end in a hyphen.
inline constexpr absl::string_view kGenerateName = "kubernetes:generate-name";
inline constexpr absl::string_view kGenerateNameJoined = "kubernetes:generate-name-joined";

bool GeneratesName(const v1::Job& job);

// Takes the name, or the generateName, and the namespace.
void ReadName(const document::Cursor& metadata, v1::Job& job);

// Reports that the job's workload is called `written`, if the job is not. Refuses a bad namespace.
void CheckName(const v1::Job& job, const std::string& written, Report& report);

// Takes the labels and annotations of `metadata` into a job or a group.
template <typename Message>
void ReadLabels(const document::Cursor& metadata, Message& owner) {
  TakeEntries(metadata, "labels", "labels", *owner.mutable_labels());
  TakeEntries(metadata, "annotations", "annotations", *owner.mutable_annotations());
}

// Whether `labels` has this entry of a selector.
bool HasLabel(const StringMap& labels, const document::Node& entry);

// Adds the labels and annotations of the Job's `field` to `metadata`, made valid. Entries that
// `metadata` already has stay.
void WriteLabels(const StringMap& labels, const StringMap& annotations, absl::string_view field,
                 document::Node& metadata, Report& report);

// Takes the queue from `metadata`. Takes the priority class from there too or, if all of
// `pod_specs` name the same one, from those.
void ReadQueueing(const document::Cursor& metadata, absl::Span<const document::Cursor> pod_specs,
                  v1::Job& job);
void WriteQueueing(const v1::Job& job, document::Node& metadata, document::Node& pod_spec,
                   Report& report);

// Takes `suspend` from a workload's spec, once the job has its queue. Kueue suspends every workload
// of a queue and starts it when there is room, so there `suspend: true` is only a spelling.
void ReadSuspend(const document::Cursor& spec, v1::Job& job);
void WriteSuspend(const v1::Job& job, document::Node& spec);

// Whether the job has the annotation with which Kueue keeps it from being admitted.
bool HasAdmissionGate(const v1::Job& job);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_METADATA_H_
