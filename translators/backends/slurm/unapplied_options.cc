#include "translators/backends/slurm/unapplied_options.h"

#include <array>

#include "absl/algorithm/container.h"
#include "absl/strings/string_view.h"
#include "translators/core/backend.h"
#include "translators/shell/words.h"

namespace jobglot::batch::slurm {
namespace {

struct UnappliedOptions {
  // With spaces between.
  absl::string_view names;
  v1::Impact impact;
  absl::string_view hint;
  absl::string_view topic;
};

constexpr absl::string_view kContainerOptions = "container container-image";

// Any other option changes how the job is placed, charged or announced.
constexpr auto kUnappliedOptions = std::to_array<UnappliedOptions>({
    {"dependency", v1::IMPACT_RESULT,
     "the job would start at once; submit it when the others have ended, or use a workflow engine"},
    {"begin", v1::IMPACT_RESULT,
     "the job would start at once; submit it later, set suspended, or give it a schedule"},
    {"test-only", v1::IMPACT_RESULT, "the job would really run; remove the option"},
    {kContainerOptions, v1::IMPACT_RESULT,
     "push the image to a registry, and give it with --image"},
    {"container-mounts", v1::IMPACT_RESULT,
     "give the claim that holds each folder with --volume CLAIM:PATH"},
    {"container-workdir", v1::IMPACT_RESULT, "use --chdir instead"},
    {"container-save", v1::IMPACT_RESULT, "build the image before the job, and push it"},
    {"bb bbf", v1::IMPACT_RESULT, "move data with data.inputs and data.outputs"},
    {"export-file", v1::IMPACT_RESULT, "list the variables in --export"},
    {"input", v1::IMPACT_RESULT, "redirect standard input in the script"},
    {"signal", v1::IMPACT_RESULT,
     "no signal comes ahead of the time limit; handle SIGTERM and set termination_grace"},
    {"uid gid", v1::IMPACT_RESULT, "choose the user in the image, or in the target's own settings"},
    {"ntasks-per-gpu ntasks-per-tres ntasks-per-socket tres-per-task", v1::IMPACT_RESULT,
     "state --ntasks-per-node, --cpus-per-task and --gpus-per-task instead"},

    {"export get-user-env container-env", v1::IMPACT_PREREQUISITE,
     "nothing of the submitter's environment travels; give the values, as in --export=ALL,A=1"},
    {"container-mount-home", v1::IMPACT_PREREQUISITE,
     "mount the home folder's claim with --volume CLAIM:PATH"},
    {"container-entrypoint container-remap-root container-name", v1::IMPACT_PREREQUISITE,
     "make sure that the script works in the image as it is"},
    {"gres", v1::IMPACT_PREREQUISITE,
     "state GPUs under resources.gpus, and the rest under resources.other"},
    {"gpus gpus-per-node gpus-per-socket gpus-per-task", v1::IMPACT_PREREQUISITE,
     "state the GPUs of one replica under resources.gpus"},
    {"licenses", v1::IMPACT_PREREQUISITE,
     "nothing counts the licences; model them as a quota of the target's queue"},

    {"mail-type mail-user", v1::IMPACT_HANDLING, "no mail is sent; alert on the job's status",
     "mail"},
    {"qos", v1::IMPACT_HANDLING,
     "set priority_class or queue to the target's counterpart of this quality of service"},
    {"reservation", v1::IMPACT_HANDLING,
     "ask for the reserved nodes with placement.node_selector and tolerations"},
    {"deadline", v1::IMPACT_HANDLING, "set deadline, which counts from the job's start"},
    {"constraint prefer", v1::IMPACT_HANDLING, "choose the nodes with placement.node_selector"},
    {"nodelist nodefile", v1::IMPACT_HANDLING,
     "choose the nodes with placement.node_selector, and their number with replicas"},
    {"nodes", v1::IMPACT_HANDLING, "set replicas to one of the sizes"},
    {"exclude", v1::IMPACT_HANDLING,
     "keep the job off those nodes with the target's own affinity rules"},
    {"exclusive", v1::IMPACT_HANDLING, "set placement.exclusive for a whole node"},
    {"partition", v1::IMPACT_HANDLING, "set queue; all groups share it"},
    {"nice", v1::IMPACT_HANDLING, "set priority_class"},
    {"mincpus cores-per-socket sockets-per-node extra-node-info", v1::IMPACT_HANDLING,
     "state the CPUs of one replica under resources.cpu"},

    {"hint threads-per-core ntasks-per-core", v1::IMPACT_NONE,
     "the target counts hardware threads as CPUs; ask for twice as many to get whole cores"},
    {"gres-flags gpu-bind mem-bind tres-bind", v1::IMPACT_NONE,
     "the target decides which CPUs, memory and GPUs go together"},
    {"time-min", v1::IMPACT_NONE, "the job keeps its full time limit"},
    {"comment", v1::IMPACT_NONE, "put it in annotations"},
    {"acctg-freq container-entrypoint-log container-writable contiguous core-spec cpu-freq "
     "delay-boot gpu-freq ignore-pbs kill-on-invalid-dep no-container-entrypoint "
     "no-container-mount-home no-container-remap-root oversubscribe parsable power profile quiet "
     "spread-job stepmgr thread-spec use-min-nodes verbose wait-all-nodes",
     v1::IMPACT_NONE},
});

UnappliedOptions RowOfOption(absl::string_view name) {
  const auto* found = absl::c_find_if(kUnappliedOptions, [&](const UnappliedOptions& row) {
    return shell::IsAmong(name, row.names);
  });
  return found == kUnappliedOptions.end() ? UnappliedOptions{name, v1::IMPACT_HANDLING} : *found;
}

}  // namespace

NativeLoss LossOfOption(absl::string_view name, const Context& context) {
  const UnappliedOptions row = RowOfOption(name);
  // The request's image stands in for the container that the option names.
  if (!context.image.empty() && shell::IsAmong(name, kContainerOptions))
    return {v1::IMPACT_PREREQUISITE, row.hint};
  return {row.impact, row.hint, row.topic};
}

}  // namespace jobglot::batch::slurm
