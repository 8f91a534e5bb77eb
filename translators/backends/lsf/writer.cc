#include "translators/backends/lsf/writer.h"

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "translators/backends/lsf/options.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/values.h"
#include "translators/batch/log_names.h"
#include "translators/batch/node_request.h"
#include "translators/core/array.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"

namespace jobglot::batch::lsf {
namespace {

// How the job's CPUs are counted: as slots, or as the cores of fewer slots.
struct Slots {
  int64_t total = 1;
  int64_t per_host = 1;
  int64_t cores = 0;
};

Slots SlotsFor(const Writing& to, const NodeRequest& nodes) {
  const v1::TaskGroup& group = to.job.groups(0);
  const bool has_cores =
      nodes.cpus > nodes.tasks_per_node
          ? nodes.spreads || nodes.tasks_per_node > 1 || (to.is_own && group.has_tasks())
          : false;
  Slots slots = {.per_host = has_cores ? nodes.tasks_per_node : nodes.slots()};
  if (has_cores || (to.is_own && !group.containers(0).resources().cpu_per_task().empty()))
    slots.cores = DivideUp(nodes.cpus, nodes.tasks_per_node);
  const bool counts_tasks = to.job.written_for() == kManager && to.nodes.size() == 1 &&
                            group.has_tasks() && slots.per_host == nodes.tasks_per_node;
  slots.total = counts_tasks ? group.tasks() : SaturatingMultiply(nodes.nodes, slots.per_host);
  return slots;
}

std::string MemoryFor(const Writing& to, const NodeRequest& nodes, const Slots& slots) {
  const bool is_limit = to.Spelt("M");
  absl::string_view stated = to.SpeltAfter("per:");
  const bool is_per_task =
      nodes.spreads && to.job.groups(0).containers(0).resources().memory().empty();
  if (stated.empty() && is_per_task && to.site.Fact("memory_per", "host") == "host")
    stated = "task";
  const absl::string_view per = stated.empty() ? to.site.Fact("memory_per", "host") : stated;
  int64_t bytes = per == "host" ? nodes.memory : DivideUp(nodes.memory, slots.per_host);
  if (per == "job") bytes = SaturatingMultiply(bytes, slots.total);
  const bool is_bare =
      to.Spelt("bare-memory") || (!to.is_own && !to.site.Fact("memory_unit").empty());
  const int64_t unit = is_bare                        ? MemoryUnitOf(to.site, is_limit)
                       : bytes % BinaryUnit('g') == 0 ? BinaryUnit('g')
                                                      : kMebibyte;
  if (!to.is_own && (bytes % unit != 0 || per != "host"))
    to.report.Add(Code::kConverted, nodes.Field("memory"),
                  absl::StrCat("memory is asked for in whole units, for each ", per));
  if (!to.is_own && slots.total > 1 && to.site.Fact("memory_per").empty()) {
    to.report.Add(Code::kAssumed, nodes.Field("memory"),
                  "the site is taken to reserve this memory once on each host",
                  "set lsf.memory_per in the profile to task, host or job");
  }
  // Sharing out a whole job's memory has rounded it up.
  if (per == "job" && to.is_own && bytes > unit) bytes -= bytes % unit;
  return absl::StrCat(FormatUnits(bytes, unit),
                      is_bare             ? ""
                      : unit == kMebibyte ? "MB"
                                          : "GB",
                      stated.empty() ? "" : "/", stated);
}

void WriteGpus(const Writing& to, NodeRequest& nodes, std::vector<std::string>& usage) {
  if (nodes.gpus == 0) return;
  if (const absl::string_view name = to.SpeltAfter("gpus:"); !name.empty())
    return usage.push_back(absl::StrCat(name, "=", nodes.gpus));
  const bool per_task = to.job.written_for() == kManager &&
                        !to.job.groups(0).containers(0).resources().gpus_per_task().empty();
  std::vector<std::string> entries;
  if (!to.Spelt("default-gpus") || nodes.gpus != 1)
    entries.push_back(
        per_task ? absl::StrCat("num=", DivideUp(nodes.gpus, nodes.tasks_per_node), "/task")
                 : absl::StrCat("num=", nodes.gpus));
  if (IsPlainName(nodes.gpu_model))
    entries.push_back("gmodel=" + std::exchange(nodes.gpu_model, ""));
  if (std::string native = to.TakeNative("gpu"); !native.empty())
    entries.push_back(std::move(native));
  to.out.Set("gpu", entries.empty() ? "-" : absl::StrJoin(entries, ":"), nodes.Field("gpus"));
}

// Returns the section "span", or nothing.
std::string WriteSlots(const Writing& to, const NodeRequest& nodes, const Slots& slots) {
  const v1::TaskGroup& group = to.job.groups(0);
  const bool by_nodes = to.Spelt("nnodes") && nodes.exclusive && nodes.slots() == 1;
  if (nodes.exclusive && (!by_nodes || to.Spelt("x")))
    to.out.Set("x", std::nullopt, InGroup("placement.exclusive"));
  if (by_nodes) {
    to.out.Set("nnodes", absl::StrCat(nodes.nodes), InGroup("replicas"));
    return "";
  }
  const bool keeps_range =
      absl::StartsWith(to.natives.ValueOf("n"), absl::StrCat(slots.total, ","));
  const bool states_count = !to.is_own || (group.has_tasks() && !to.Spelt("no-count"));
  if (!keeps_range && (slots.total > 1 || states_count))
    to.out.Set("n", absl::StrCat(slots.total), InGroup("tasks"));
  if (nodes.nodes == 1 && ParseCount(to.SpeltAfter("tile:")) > slots.total)
    return absl::StrCat("span[ptile=", to.SpeltAfter("tile:"), "]");
  if (nodes.nodes == 1 && !(to.is_own && group.has_tasks_per_replica()))
    return slots.total > 1 || (to.is_own && group.has_replicas()) ? "span[hosts=1]" : "";
  return nodes.spreads ? "" : absl::StrCat("span[ptile=", slots.per_host, "]");
}

void WriteResources(Writing& to) {
  NodeRequest nodes = UniformRequest(to.nodes, to.report);
  const Slots slots = SlotsFor(to, nodes);
  std::vector<std::string> sections;
  if (!nodes.features.empty())
    sections.push_back(absl::StrCat("select[", absl::StrJoin(nodes.features, " && "), "]"));
  sections.push_back(WriteSlots(to, nodes, slots));
  if (slots.cores > 0) sections.push_back(absl::StrCat("affinity[core(", slots.cores, ")]"));
  std::vector<std::string> usage;
  if (nodes.memory > 0 && to.Spelt("M"))
    to.out.Set("M", MemoryFor(to, nodes, slots), nodes.Field("memory"));
  if (nodes.memory > 0 && !to.Spelt("M")) usage.push_back("mem=" + MemoryFor(to, nodes, slots));
  for (const auto& [name, count] : nodes.other) usage.push_back(absl::StrCat(name, "=", count));
  WriteGpus(to, nodes, usage);
  to.nodes[0].gpu_model = nodes.gpu_model;
  if (!usage.empty()) sections.push_back(absl::StrCat("rusage[", absl::StrJoin(usage, ":"), "]"));
  std::erase(sections, "");
  SetIfStated(to.out, "R", absl::StrJoin(sections, " "), nodes.resources_field);
}

void WriteTime(const Writing& to) {
  if (!to.time) return;
  const int64_t minutes = DivideUp(to.time->seconds, 60);
  if (minutes * 60 != to.time->seconds)
    to.report.Add(Code::kValueRounded, to.time->field, "this is rounded up, as LSF counts minutes");
  to.out.Set("W", absl::StrFormat("%d:%02d", minutes / 60, minutes % 60), to.time->field);
}

void WriteDependencies(const Writing& to) {
  std::vector<std::string> conditions;
  for (int i = 0; i < to.job.dependencies_size(); ++i) {
    const v1::Dependency& dependency = to.job.dependencies(i);
    const auto* known = absl::c_find_if(kConditions, [&](const ConditionName& each) {
      return each.condition == dependency.condition();
    });
    const std::string id = absl::StrCat(
        BracketedJobId(dependency.job()),
        dependency.condition() == v1::DEPENDENCY_CONDITION_ELEMENT_SUCCEEDED ? "[*]" : "");
    if (id.find_first_of("()|&!,\"' \\") != std::string::npos) {
      to.DropDependency(i, "LSF cannot take this as a job's name", "give the job's number");
    } else {
      const char* quote =
          absl::ascii_isdigit(id.front()) && !absl::c_any_of(id, absl::ascii_isalpha) ? "" : "\"";
      conditions.push_back(absl::StrCat(known == kConditions.end() ? "done" : known->name, "(",
                                        quote, id, quote, ")"));
    }
  }
  SetIfStated(to.out, "w", absl::StrJoin(conditions, " && "), "dependencies");
}

void WriteLogs(const Writing& to) {
  const v1::Logs& logs = to.job.logs();
  const bool appends = logs.append();
  // Without a file, LSF would mail the output.
  const std::string usual =
      to.is_own ? ""
                : absl::StrCat(to.out.Find("J") == nullptr
                                   ? "job"
                                   : to.out.ValueOf("J").substr(0, to.out.ValueOf("J").find('[')),
                               to.job.has_array() ? "-%J-%I.out" : "-%J.out");
  SetIfStated(to.out, appends ? "o" : "oo",
              logs.output().empty()
                  ? usual
                  : WriteLogName(logs.output(), "logs.output", kLogSigns, to.job, to.report),
              "logs.output");
  SetIfStated(to.out, appends != to.Spelt("error-differs") ? "e" : "eo",
              WriteLogName(logs.error(), "logs.error", kLogSigns, to.job, to.report), "logs.error");
}

}  // namespace

bool TakesArray(const Writing& to) {
  return HighestIndex(*to.array) <= kMaxArrayIndex &&
         absl::c_all_of(to.array->indices(),
                        [](const v1::IndexRange& range) { return range.first() > 0; });
}

void WriteOptions(Writing& to) {
  if (to.array) {
    const std::string cap =
        to.array->has_max_running() ? absl::StrCat("%", to.array->max_running()) : "";
    to.out.Set("J",
               absl::StrCat(to.out.ValueOf("J").empty() && !to.is_own ? "job" : to.out.ValueOf("J"),
                            "[", FormatIndices(*to.array), "]", cap),
               "array");
  }
  SetIfStated(to.out, "q", absl::StrReplaceAll(to.job.queue(), {{",", " "}}), "queue");
  if (!to.is_own && absl::StrContains(to.job.queue(), ','))
    to.report.Add(Code::kRenamed, "queue", "LSF lists queues with blanks between them");
  WriteResources(to);
  WriteTime(to);
  const v1::Retries& retries = to.job.retries();
  if (retries.has_count_lost_nodes() && !retries.count_lost_nodes()) {
    to.out.Set("r", std::nullopt, "retries.count_lost_nodes");
  } else if (to.Spelt("rn")) {
    to.out.Set("rn", std::nullopt, "retries.count_lost_nodes");
  }
  WriteDependencies(to);
  WriteLogs(to);
  // A list of variables would otherwise keep the submitter's own from the job.
  if (to.is_own && !to.Spelt("env") && !to.job.groups(0).containers(0).env().empty())
    to.out.Set("env.all", std::nullopt, "");
  for (const char* name : {"env.all", "env.none"}) {
    if (std::optional<Directive> first = to.natives.Remove(name)) to.out.Set(*std::move(first));
  }
  SetIfStated(to.out, "cwd", std::exchange(to.directory, ""),
              ContainerId().Field("working_directory"));
}

}  // namespace jobglot::batch::lsf
