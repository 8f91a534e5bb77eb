// A job's labels travel in its comment, as in "labels:run=7,team=vision", so that squeue and sacct
// show them.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_LABELS_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_LABELS_H_

#include <string>

#include "absl/strings/string_view.h"
#include "google/protobuf/map.h"

namespace jobglot::batch::slurm {

using Labels = google::protobuf::Map<std::string, std::string>;

// Slurm refuses a longer comment.
inline constexpr size_t kLongestComment = 1024;

// Sorted by key. Any byte that a label of Kubernetes cannot hold is written as in a URL.
std::string CommentOf(const Labels& labels);

// Empty unless CommentOf gives just this text.
Labels LabelsIn(absl::string_view comment);

}  // namespace jobglot::batch::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_LABELS_H_
