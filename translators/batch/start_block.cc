#include "translators/batch/start_block.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "runtime/contract.h"
#include "translators/batch/body/body.h"
#include "translators/batch/body/launch_script.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/native_values.h"
#include "translators/batch/header/values.h"
#include "translators/batch/node_request.h"
#include "translators/batch/site/section.h"
#include "translators/core/array.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/limits.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/emulation/settings.h"
#include "translators/launch/read_back.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"

namespace jobglot::batch {
namespace {

using emulation::FindSetting;
using emulation::Words;

constexpr absl::string_view kStartBlock = "start";
// The job was not written for this manager. Or its script runs once all the same.
constexpr absl::string_view kForeignNote = "--foreign";
constexpr absl::string_view kPortedNote = "--ported";
// The group of this number has GPUs only because all nodes get the same.
constexpr absl::string_view kNoGpusNote = "--no-gpus=";

std::string IndexOfElement(const JobStart& start, const v1::Array& array) {
  const std::string indices =
      absl::StrJoin(array.indices(), " ", [](std::string* out, const v1::IndexRange& range) {
        absl::StrAppend(out,
                        range.has_last() ? absl::StrCat("seq ", range.first(), " ", StepOf(range),
                                                        " ", range.last())
                                         : absl::StrCat("echo ", range.first()),
                        ";");
      });
  return absl::StrCat("$({ ", indices, " } | sed -n \"$((", start.nodes.array_index, " + ",
                      1 - start.first_index, "))p\")");
}

// If the manager has put several replicas' slots on one host, the hosts are taken in turn.
std::string NodesLine(const JobStart& start, int64_t nodes) {
  return absl::StrCat(
      "JOBGLOT_BATCH_NODES=$(", start.nodes.hosts,
      " | awk '{ host[NR] = $0 } END { for (i = 0; i < ", nodes,
      "; i++) print host[i % NR + 1] }' | paste -sd,) && export JOBGLOT_BATCH_NODES\n");
}

// A manager that counts slots has one group for all. Gives each of the job's groups its replicas
// and their amounts.
void RestoreGroups(absl::string_view sizes, const Limits& limits, v1::Job& job) {
  std::vector<int32_t> replicas;
  for (const absl::string_view size : absl::StrSplit(sizes, ','))
    replicas.push_back(std::max(ParseCount(size).value_or(1), 1));
  const int64_t nodes = absl::c_accumulate(replicas, int64_t{0});
  if (job.groups_size() > 1 || std::ssize(replicas) > kMostGroups || nodes > limits.replicas)
    return;
  v1::TaskGroup& group = *job.mutable_groups(0);
  if (!group.has_tasks() && !group.has_tasks_per_replica() && replicas.size() == 1 &&
      nodes == ShapeOf(group).replicas)
    return;
  const int64_t slots = DivideUp(ShapeOf(group).tasks, nodes);
  const Amounts amounts = AmountsOf(group.containers(0), {nodes, slots, slots * nodes});
  v1::Resources& resources = *group.mutable_containers(0)->mutable_resources();
  if (slots > 1 || amounts.millicores)
    resources.set_cpu(FormatMillis(amounts.millicores.value_or(slots * kMilli)));
  if (amounts.memory_bytes) resources.set_memory(FormatBytes(*amounts.memory_bytes));
  if (amounts.milligpus) resources.set_gpus(absl::StrCat(DivideUp(*amounts.milligpus, kMilli)));
  resources.clear_cpu_per_task();
  resources.clear_memory_per_cpu();
  resources.clear_gpus_per_task();
  group.clear_tasks();
  group.clear_tasks_per_replica();
  group.clear_replicas();
  v1::TaskGroup other = group;
  other.mutable_containers(0)->clear_script();
  other.mutable_containers(0)->clear_working_directory();
  for (size_t i = 1; i < replicas.size(); ++i) *job.add_groups() = other;
  for (int i = 0; nodes > 1 && i < job.groups_size(); ++i)
    job.mutable_groups(i)->set_replicas(replicas[i]);
}

void ApplyNotes(const Dialect& dialect, const Words& notes, const Limits& limits, v1::Job& job) {
  if (const auto indices = FindSetting(notes, contract::kArrayOption)) {
    const absl::StatusOr<v1::Array> array = ParseIndices(*indices);
    if (array.ok() && SizeOf(*array) <= limits.array_size)
      *job.mutable_array()->mutable_indices() = array->indices();
  }
  if (const auto directory = FindSetting(notes, "--directory="))
    job.mutable_groups(0)->mutable_containers(0)->set_working_directory(std::string(*directory));
  const bool is_foreign = absl::c_linear_search(notes, kForeignNote);
  if (is_foreign)
    RestoreGroups(FindSetting(notes, contract::kNodesOption).value_or("1"), limits, job);
  for (int i = 0; i < job.groups_size(); ++i) {
    if (!absl::c_linear_search(notes, absl::StrCat(kNoGpusNote, i))) continue;
    v1::Resources& resources = *job.mutable_groups(i)->mutable_containers(0)->mutable_resources();
    resources.clear_gpus();
    resources.clear_gpu_models();
  }
  if (!is_foreign && !absl::c_linear_search(notes, kPortedNote)) return;
  for (const absl::string_view name : absl::StrSplit(dialect.bindings.generated, ' '))
    EraseNative(job, dialect.name, name);
}

}  // namespace

void AddStartBlock(const Dialect& dialect, const Writing& writing, bool renumbers, Body& body) {
  if (body.text.empty() ||
      (writing.is_own && !body.is_launch && !renumbers && writing.directory.empty()))
    return;
  const v1::Job& job = writing.job;
  if (!IsShellScript(body.text)) {
    return writing.report.Add(
        Code::kUnsupported, renumbers ? "array" : ContainerId().Field("working_directory"),
        absl::StrCat(
            dialect.title,
            " has no directive for this, and only a shell script can be given lines that do it"),
        "start the program from a shell script");
  }
  const JobStart& start = dialect.start;
  Words notes;
  if (!writing.is_own)
    notes.emplace_back(job.written_for() == dialect.name ? kPortedNote : kForeignNote);
  std::string lines;
  if (!writing.is_own && !start.guard.empty())
    lines =
        absl::StrCat("_shell=", shell::Quote(InterpreterOf(body.text).front()), "\n", start.guard);
  if (!writing.is_own) absl::StrAppend(&lines, start.lines);
  if (!writing.directory.empty()) {
    notes.push_back("--directory=" + writing.directory);
    absl::StrAppend(&lines, "cd -- ", shell::Quote(writing.directory), " || exit\n");
  }
  absl::StrAppend(&lines, "export JOBGLOT_BATCH_ID=\"", start.nodes.job_id, "\"\n");
  if (renumbers) notes.push_back(contract::kArrayOption + FormatIndices(job.array()));
  if (job.has_array()) {
    absl::StrAppend(&lines, "JOBGLOT_BATCH_INDEX=",
                    renumbers ? IndexOfElement(start, job.array()) : start.nodes.array_index,
                    " && export JOBGLOT_BATCH_INDEX\n");
  }
  if (HasSeveralNodes(job) && body.is_launch) {
    int64_t nodes = 0;
    notes.push_back(
        contract::kNodesOption +
        absl::StrJoin(writing.nodes, ",", [&](std::string* out, const NodeRequest& group) {
          absl::StrAppend(out, group.nodes);
          nodes += group.nodes;
        }));
    lines += NodesLine(start, nodes);
    const bool has_gpus =
        absl::c_any_of(writing.nodes, [](const NodeRequest& group) { return group.gpus > 0; });
    for (size_t i = 0; has_gpus && i < writing.nodes.size(); ++i) {
      if (writing.nodes[i].gpus == 0) notes.push_back(absl::StrCat(kNoGpusNote, i));
    }
  }
  body.text.insert(body.text.find('\n') + 1,
                   shell::MarkBlock(kStartBlock, emulation::FormatSettings(notes, ": ") + lines));
}

void ReadBackBody(const Dialect& dialect, const Launcher& launcher, const Site& site,
                  const Limits& limits, ParsedJob& parsed, Report& report) {
  const absl::string_view script = parsed.job.groups(0).containers(0).script();
  if (!absl::StrContains(script, "# jobglot: ")) return;
  // Only the first block matters here, and the others are long.
  const std::vector<shell::Block> blocks = shell::FindBlocks(script, /*most_ends=*/1);
  if (blocks.empty() || blocks[0].name != kStartBlock) {
    if (launch::IsLaunchScript(script)) shell::ReportNotReadBack(script, "", report);
    return;
  }
  const size_t start = blocks[0].whole.data() - script.data();
  if (blocks[0].edited || !shell::CodeOf(script.substr(0, start)).empty())
    return shell::ReportNotReadBackAt(script, parsed.origins.Find(ContainerId().Field("script")),
                                      report);
  const Words notes = emulation::NotesIn(blocks[0]);
  ParsedJob bare = parsed;
  bare.job.mutable_groups(0)->mutable_containers(0)->mutable_script()->erase(
      start, blocks[0].whole.size());
  ApplyNotes(dialect, notes, limits, bare.job);
  if (!LiftBody(bare, launcher, site.containers, limits, report)) {
    if (launch::IsLaunchScript(script)) return;
    if (absl::c_linear_search(notes, kForeignNote)) {
      bare.job.clear_written_for();
    } else if (const auto all = shell::FindBlocks(script, /*most_ends=*/2);
               all.size() < 2 || all[1].edited) {
      // The script stays one for this manager, and still needs the block.
      return;
    }
  }
  parsed = std::move(bare);
}

}  // namespace jobglot::batch
