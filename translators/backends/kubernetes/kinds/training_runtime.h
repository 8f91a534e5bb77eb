// A TrainJob's runtime, which holds its pod templates as the spec of a JobSet.
//
// A job of another kind is written as a JobSet first, and that is then split into a TrainJob and a
// TrainingRuntime of the same name. Reading puts the two together again. Any other TrainJob is
// read as it stands, by train_job.cc, and has its runtime as a companion.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_TRAINING_RUNTIME_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_TRAINING_RUNTIME_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"
#include "translators/document/node.h"
#include "translators/kube/pod/manifest.h"

namespace jobglot::kubernetes {

// The job's spellings: its JobSet is written in that way, and with Trainer's policy for torchrun.
inline constexpr absl::string_view kOwnRuntime = "kubernetes:trainjob-own-runtime";
inline constexpr absl::string_view kTorchPolicy = "kubernetes:trainjob-torch";
// The job's spelling: its runtime came from the configuration, so the cluster has it already.
inline constexpr absl::string_view kSiteRuntime = "kubernetes:trainjob-site-runtime";

// What Trainer calls the replicated job and the container that do the training.
inline constexpr absl::string_view kTrainerName = "node";
inline constexpr absl::string_view kStepLabel = "trainer.kubeflow.org/trainjob-ancestor-step";

// Names the pods of a job with one group as Trainer expects.
void NameTrainerPods(v1::Job& job, Report& report);

// Turns `set` into the TrainJob, and returns its runtime.
document::Node SplitIntoTrainJob(const v1::Job& job, document::Node& set, Report& report);

// Turns each TrainJob that SplitIntoTrainJob could have made into the JobSet again, and consumes
// its runtime. Returns the spellings for the job of each such object.
absl::flat_hash_map<const pod::Object*, std::vector<std::string>> JoinOwnRuntimes(
    std::vector<pod::Object>& objects);

// The runtime that a TrainJob's native `spec` names, as `KIND "NAME"`.
std::string DescribeRuntime(const document::Node& spec);

// Reports what the API server would refuse or drop in a runtime's `spec`, whose template is `set`.
// Returns whether it can be read.
bool CheckRuntime(document::Node& spec, absl::string_view title, document::Node& set,
                  Report& report);

// Gives each TrainJob a copy of its runtime, from the file or else from the context's cluster.
void AttachRuntimes(std::vector<pod::Object>& objects, const Context& context,
                    absl::Span<ParsedJob> jobs, Report& report);

// The same for a job that is about to need its runtime, and came without it.
void AttachSiteRuntime(const Context& context, v1::Job& job, Report& report);

// The position of its runtime among a TrainJob's companions, or -1.
int FindRuntime(const v1::Job& job, const document::Node& spec);

}  // namespace jobglot::kubernetes

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_KUBERNETES_KINDS_TRAINING_RUNTIME_H_
