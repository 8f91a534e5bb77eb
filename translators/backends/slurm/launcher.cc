#include "translators/backends/slurm/launcher.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "translators/backends/slurm/embedded.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/batch/body/launcher.h"
#include "translators/launch/container_settings.h"
#include "translators/shell/blocks.h"

namespace jobglot::batch::slurm {
namespace {

// In a heterogeneous job, Slurm's variables end in this for each component.
std::string ComponentSuffix(const v1::Job& job, int group) {
  return job.groups_size() == 1 ? "" : absl::StrCat("_HET_GROUP_", group);
}

std::string ComponentOption(const v1::Job& job, int group) {
  return job.groups_size() == 1 ? "" : absl::StrCat(" --het-group=", group);
}

std::string HostsOf(const v1::Job& job, int first, int last) {
  std::string lists;
  for (int i = first; i <= last; ++i)
    absl::StrAppend(&lists, i == first ? "" : ",", "${SLURM_JOB_NODELIST", ComponentSuffix(job, i),
                    "}");
  return absl::StrCat("$(scontrol show hostnames \"", lists, "\" | paste -sd,)");
}

// A step's one task stands for the whole replica, so it takes all that the job has on its node.
// Slurm 22.05 and 23.02 do not pass the job's --cpus-per-task on to srun.
std::string StepResources(const v1::Job& job, int group) {
  const std::string cpus = absl::StrCat("SLURM_CPUS_PER_TASK", ComponentSuffix(job, group));
  return absl::StrCat(" --mem=0 ${", cpus, ":+\"--cpus-per-task=$((", cpus,
                      " * ${SLURM_NTASKS_PER_NODE", ComponentSuffix(job, group), ":-1}))\"}");
}

// Starts one task on each node of the group. srun would inherit the job's --export=NONE.
std::string SrunFor(const v1::Job& job, int group) {
  return absl::StrCat("srun", ComponentOption(job, group), " --ntasks=\"${SLURM_JOB_NUM_NODES",
                      ComponentSuffix(job, group),
                      "}\" --ntasks-per-node=1 --export=ALL --kill-on-bad-exit=",
                      HasIndependentReplicas(job) ? 0 : 1);
}

void DescribeSlurm(const v1::Job& job, int index, launch::Manager& manager) {
  auto& facts = manager.facts;
  facts[v1::FACT_RANK] = "${SLURM_NODEID}";
  facts[v1::FACT_SIZE] = absl::StrCat("${SLURM_JOB_NUM_NODES", ComponentSuffix(job, index), "}");
  facts[v1::FACT_HOSTS] = HostsOf(job, index, index);
  facts[v1::FACT_ALL_HOSTS] = HostsOf(job, 0, job.groups_size() - 1);
  facts[v1::FACT_ARRAY_INDEX] = "${SLURM_ARRAY_TASK_ID:-0}";
  facts[v1::FACT_JOB_ID] = job.groups_size() == 1 ? "${SLURM_ARRAY_JOB_ID:-${SLURM_JOB_ID}}"
                                                  : "${SLURM_JOB_ID_HET_GROUP_0}";
  facts[v1::FACT_REPLICA_NAME] = absl::StrCat("${SLURM_JOB_NAME}-${SLURM_JOB_ID",
                                              ComponentSuffix(job, index), "}-${SLURM_NODEID}");
  facts[v1::FACT_ADDRESS] = "$(getent ahosts \"${SLURMD_NODENAME}\" | awk 'NR == 1 {print $1}')";
  facts[v1::FACT_NODE_NAME] = "${SLURMD_NODENAME}";
  manager.reserved_prefixes = {"SLURM", "SRUN_"};
  manager.pyxis_step =
      absl::StrCat("srun", ComponentOption(job, index),
                   " --export=ALL --overlap --nodes=1 --ntasks=1 --nodelist=\"${SLURMD_NODENAME}\"",
                   StepResources(job, index));

  if (StartsOwnTasks(job)) manager.inherited_prefix = "SLURM";
}

std::string StartReplicas(const v1::Job& job, int group) {
  return absl::StrCat("exec ", SrunFor(job, group), " \\\n   ", StepResources(job, group));
}

std::vector<std::string> HelpersFor(const v1::Job& job) {
  if (!NeedsStopJob(job)) return {};
  return {shell::MarkedOnce<jobglot::slurm::embedded::kStopJobSh>("stop_job")};
}

// The options by which steps take the job's resources state nothing of their own, and stored
// scripts may lack them.
std::string WithoutStepResources(absl::string_view body, const v1::Job& job) {
  std::vector<std::pair<std::string, std::string>> cuts;
  for (int i = 0; i < job.groups_size() && std::cmp_less(i, kMaxComponents); ++i) {
    const std::string options = StepResources(job, i);
    cuts.emplace_back(options, "");
    cuts.emplace_back(absl::StrCat("\n", options.substr(1), " "), "\n");
  }
  return absl::StrReplaceAll(body, cuts);
}

}  // namespace

const Launcher& SrunLauncher() {
  static const auto* const kLauncher =
      new Launcher{.manager = kManager,
                   .title = kTitle,
                   .group_command = "srun --het-group",
                   .describe = DescribeSlurm,
                   .on_each_node = SrunFor,
                   .start_replicas = StartReplicas,
                   .stop_group = R"(scancel --quiet --signal=TERM "$SLURM_JOB_ID")",
                   .helpers = HelpersFor,
                   .without_options = WithoutStepResources};
  return *kLauncher;
}

}  // namespace jobglot::batch::slurm
