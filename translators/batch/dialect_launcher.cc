#include "translators/batch/dialect_launcher.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/embedded.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/shape.h"
#include "translators/launch/container_settings.h"
#include "translators/shell/blocks.h"

namespace jobglot::batch {
namespace {

int64_t NodesBefore(const v1::Job& job, int group) {
  int64_t nodes = 0;
  for (int i = 0; i < group; ++i) nodes += std::max<int64_t>(ShapeOf(job.groups(i)).replicas, 1);
  return nodes;
}

void DescribeNodes(const v1::Job& job, int group, launch::Manager& manager) {
  const int64_t first = NodesBefore(job, group);
  const int64_t end = NodesBefore(job, group + 1);
  const bool several = NodesBefore(job, job.groups_size()) > 1;
  auto& facts = manager.facts;
  facts[v1::FACT_RANK] = "${JOBGLOT_BATCH_RANK:-0}";
  facts[v1::FACT_SIZE] = absl::StrCat("$((", end - first, "))");
  facts[v1::FACT_NODE_NAME] = "$(uname -n)";
  facts[v1::FACT_ALL_HOSTS] = several ? "${JOBGLOT_BATCH_NODES}" : "$(uname -n)";
  facts[v1::FACT_HOSTS] = job.groups_size() == 1
                              ? facts[v1::FACT_ALL_HOSTS]
                              : absl::StrCat("$(echo \"${JOBGLOT_BATCH_NODES}\" | cut -d, -f",
                                             first + 1, "-", end, ")");
  facts[v1::FACT_ARRAY_INDEX] = "${JOBGLOT_BATCH_INDEX:-0}";
  facts[v1::FACT_JOB_ID] = "${JOBGLOT_BATCH_ID}";
  facts[v1::FACT_REPLICA_NAME] = absl::StrCat("job-${JOBGLOT_BATCH_ID}-${JOBGLOT_BATCH_INDEX:-0}-",
                                              group, "-${JOBGLOT_BATCH_RANK:-0}");
  facts[v1::FACT_ADDRESS] = "$(getent ahosts \"$(uname -n)\" | awk 'NR == 1 {print $1}')";
}

std::string OnEachNode(const v1::Job& job, int group) {
  const int64_t first = NodesBefore(job, group);
  return absl::StrCat("on_each_node ", first, " ", NodesBefore(job, group + 1) - first, " ",
                      HasIndependentReplicas(job) ? 0 : 1);
}

std::vector<std::string> HelpersFor(const Dialect& dialect, const v1::Job& job) {
  std::vector<std::string> blocks;
  if (HasSeveralNodes(job) && job.written_for() != dialect.name) {
    blocks.push_back(shell::MarkBlock(
        "on_each_node", absl::StrCat("remote_shell() {\n", dialect.start.nodes.remote_shell, "}\n",
                                     embedded::kOnEachNodeSh)));
  }
  if (NeedsStopJob(job))
    blocks.push_back(
        shell::MarkBlock("stop_job", absl::StrCat("stop_job() { ", dialect.start.cancel, "; }\n")));
  return blocks;
}

// The start block is shell, and goes after the first line.
bool TakesScript(const Dialect& dialect, const v1::Job& job, const std::string& script) {
  if (dialect.header.prefix.empty()) return false;
  if (IsReadFrom(job, dialect.name) && job.written_for() == dialect.name) return true;
  return IsShellScript(script) &&
         (dialect.start.shell_option.empty() || InterpreterOf(script).size() == 1);
}

}  // namespace

Launcher LauncherOf(const Dialect& dialect) {
  return {.manager = dialect.name,
          .title = dialect.title,
          .group_command = "the manager's launcher",
          .describe =
              [&dialect](const v1::Job& job, int group, launch::Manager& manager) {
                DescribeNodes(job, group, manager);
                manager.reserved_prefixes = absl::StrSplit(dialect.start.reserved_prefixes, ' ');
              },
          .on_each_node = OnEachNode,
          .start_replicas = OnEachNode,
          .stop_group = R"(kill "$pid")",
          .helpers = [&dialect](const v1::Job& job) { return HelpersFor(dialect, job); },
          .takes_script =
              [&dialect](const v1::Job& job, const std::string& script) {
                return TakesScript(dialect, job, script);
              },
          .stops_only_script = dialect.start.stops_only_script};
}

}  // namespace jobglot::batch
