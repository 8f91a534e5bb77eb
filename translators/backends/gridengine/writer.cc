#include "translators/backends/gridengine/writer.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "translators/backends/gridengine/options.h"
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
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/emulation/runtime_call.h"

namespace jobglot::batch::gridengine {
namespace {

void WriteSlots(const Writing& to, const NodeRequest& nodes, int64_t slots) {
  std::string name = to.TakeNative("environment");
  const bool spans = nodes.nodes > 1;
  if (spans && !nodes.spreads) {
    to.report.Add(
        Code::kBehaviorDiffers, InGroup("replicas"),
        absl::StrCat(
            "the parallel environment decides how the slots are spread, so a replica may not get ",
            nodes.slots(), " on a host of its own"),
        "set gridengine.multi_node_environment in the profile to one whose allocation_rule is that "
        "number");
  }
  if (to.natives.Find("pe") != nullptr || (slots == 1 && name.empty())) return;
  const char* key = spans ? "multi_node_environment" : "parallel_environment";
  // A site's own name beats the one that the job had at another site.
  if (name.empty() || !to.site.Fact(key).empty())
    name = std::string(to.site.Fact(key, spans ? "mpi" : "smp"));
  if (!to.is_own && to.site.Fact(key).empty()) {
    to.report.Add(Code::kAssumed, nodes.Field("cpu"),
                  absl::StrCat("the slots are asked of the parallel environment ", Quoted(name),
                               ", which each site names as it likes"),
                  absl::StrCat("set gridengine.", key, " in a profile"));
  }
  to.out.Set("pe", absl::StrCat(name, " ", slots), nodes.Field("cpu"));
}

// h_vmem would also cap the address space, of which many programs take far more than they use.
// `qsub -w e` refuses mem_free unless the site has made it a consumable.
void WriteMemory(const Writing& to, const NodeRequest& nodes) {
  if (nodes.memory == 0) return;
  const absl::string_view spelt = to.SpeltAfter("memory:");
  const absl::string_view name = to.site.Fact("memory_resource", spelt.empty() ? "h_rss" : spelt);
  const bool per_job = to.site.Fact("memory_per") == "job";
  const int64_t bytes = per_job ? SaturatingMultiply(nodes.memory, nodes.nodes)
                                : DivideUp(nodes.memory, nodes.slots());
  absl::string_view letter = to.SpeltAfter("unit:");
  if (letter == "byte") {
    letter = "";
  } else if (letter.empty() || UnitOf(letter) == 0) {
    letter = bytes % UnitOf("G") == 0 ? "G" : "M";
  }
  if (!to.is_own)
    to.report.Add(Code::kConverted, nodes.Field("memory"),
                  absl::StrCat("memory is asked for as ", name,
                               per_job ? " of the whole job" : " of each slot"));
  to.out.Set(absl::StrCat("l.", name), absl::StrCat(FormatUnits(bytes, UnitOf(letter)), letter),
             nodes.Field("memory"));
}

// What is counted for each slot may be a fraction. It is rounded down, so that the sum stays within
// the whole number.
std::string EachSlot(int64_t count, const NodeRequest& nodes) {
  const int64_t millis = std::max<int64_t>(SaturatingMultiply(count, kMilli) / nodes.slots(), 1);
  return millis % kMilli == 0 ? absl::StrCat(millis / kMilli)
                              : absl::StrCat(static_cast<double>(millis) / kMilli);
}

void WriteGpus(const Writing& to, const NodeRequest& nodes) {
  if (nodes.gpus == 0) return;
  const absl::string_view spelt = to.SpeltAfter("gpus:");
  const absl::string_view name = to.site.Fact("gpu_resource", spelt.empty() ? "gpu" : spelt);
  std::string count = to.site.Fact("gpus_per") == "job"
                          ? absl::StrCat(SaturatingMultiply(nodes.gpus, nodes.nodes))
                          : EachSlot(nodes.gpus, nodes);
  const absl::StatusOr<Quantity> each =
      ParseMillis(to.job.groups(0).containers(0).resources().gpus_per_task());
  if (to.is_own && each.ok()) count = absl::StrCat(static_cast<double>(each->value) / kMilli);
  if (!to.is_own && to.site.Fact("gpu_resource").empty()) {
    to.report.Add(Code::kAssumed, nodes.Field("gpus"),
                  "GPUs are asked for as the resource \"gpu\" of each slot, and the site must tell "
                  "the job which ones it has",
                  "set gridengine.gpu_resource and gpus_per in a profile");
  }
  to.out.Set(absl::StrCat("l.", name), std::move(count), nodes.Field("gpus"));
}

void WriteResources(const Writing& to) {
  const NodeRequest nodes = UniformRequest(to.nodes, to.report);
  WriteSlots(to, nodes, SaturatingMultiply(nodes.nodes, nodes.slots()));
  if (to.time) to.out.Set("l.h_rt", FormatClock(to.time->seconds), to.time->field);
  WriteMemory(to, nodes);
  WriteGpus(to, nodes);
  for (const auto& [name, count] : nodes.other)
    to.out.Set("l." + name, EachSlot(count, nodes), nodes.Field("other"));
  for (const std::string& feature : nodes.features)
    to.out.Set("l." + feature, std::nullopt, InGroup("placement.features"));
  if (nodes.exclusive)
    to.out.Set("l.exclusive", to.Spelt("bare-exclusive") ? std::nullopt : std::optional("true"),
               InGroup("placement.exclusive"));
  if (to.time && !to.is_own &&
      (to.job.groups(0).has_termination_grace() ||
       Mentions(to.job.groups(0).containers(0), "trap ")) &&
      !emulation::RunsUnderRuntime(to.job) && to.job.written_for().empty()) {
    to.report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, to.time->field,
                  "at the time limit, Grid Engine kills the job without SIGTERM",
                  "make the job end by itself before that");
  }
}

// See embedded/guard.sh, which also tells of a status that the job does not spell out.
void ReportSpecialStatuses(const Writing& to) {
  if (to.is_own) return;
  // The wrapper of a ported script may have an "exit 99" of Jobglot's.
  const bool is_ported = to.job.written_for() == to.manager;
  ForEachContainer(to.job, [&](const v1::Container& container, ContainerId id) {
    const auto has = [&](absl::string_view text) {
      return is_ported ? absl::StrContains(container.script(), text) : Mentions(container, text);
    };
    if (!has("exit 99") && !has("exit 100")) return;
    to.report.Add({Code::kBehaviorDiffers, v1::IMPACT_HANDLING}, id.Field(),
                  "the job fails with 1 in place of 99 or 100, on which Grid Engine would run it "
                  "again or hold it",
                  "exit with another status");
  });
}

void WriteDependencies(const Writing& to) {
  std::vector<std::string> whole;
  std::vector<std::string> paired;
  for (int i = 0; i < to.job.dependencies_size(); ++i) {
    const v1::Dependency& dependency = to.job.dependencies(i);
    const bool is_paired = dependency.condition() == v1::DEPENDENCY_CONDITION_ELEMENT_SUCCEEDED;
    if (dependency.condition() == v1::DEPENDENCY_CONDITION_FAILED ||
        dependency.condition() == v1::DEPENDENCY_CONDITION_STARTED) {
      to.DropDependency(i, "Grid Engine can only wait for a job to end",
                        "wait for its end, and look at its outcome in the script");
      continue;
    }
    if (absl::StrContains(dependency.job(), ',') ||
        (!to.is_own && BracketedJobId(dependency.job()) != dependency.job())) {
      to.DropDependency(i, "Grid Engine waits only for whole jobs",
                        "give the number of the whole job");
      continue;
    }
    if (dependency.condition() != v1::DEPENDENCY_CONDITION_ENDED && !to.is_own) {
      to.report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, JoinPath("", "dependencies", i),
                    absl::StrCat("Grid Engine also starts the job if ", Quoted(dependency.job()),
                                 " fails, unless that exits with 100"),
                    "wait for its end, and look at its outcome in the script");
    }
    (is_paired ? paired : whole).push_back(dependency.job());
  }
  SetIfStated(to.out, "hold_jid", absl::StrJoin(whole, ","), "dependencies");
  SetIfStated(to.out, "hold_jid_ad", absl::StrJoin(paired, ","), "dependencies");
}

void WriteLogs(const Writing& to) {
  const v1::Logs& logs = to.job.logs();
  SetIfStated(to.out, "o", WriteLogName(logs.output(), "logs.output", kLogSigns, to.job, to.report),
              "logs.output");
  SetIfStated(to.out, "e", WriteLogName(logs.error(), "logs.error", kLogSigns, to.job, to.report),
              "logs.error");
  if (!to.is_own && logs.error().empty()) to.out.Set("j", "y", "logs");
  if (logs.has_append())
    to.report.Add(logs.append() ? Code::kConverted : Code::kBehaviorDiffers, "logs.append",
                  "Grid Engine always appends to a log that exists", "put %j in the file's name");
}

}  // namespace

bool TakesArray(const Writing& to) {
  return to.array->indices_size() == 1 && to.array->indices(0).first() > 0 &&
         HighestIndex(*to.array) <= kMaxArrayIndex;
}

void WriteOptions(Writing& to) {
  const bool starts_at_home = to.is_own && !to.Spelt("cwd") &&
                              (to.directory.empty() || to.directory == to.job.submit_directory());
  // Grid Engine starts a relative folder from the home folder.
  const bool names_folder =
      !starts_at_home && (to.is_own ? !to.directory.empty()
                                    : absl::StartsWith(to.directory, "/") &&
                                          QuoteValue(to.directory) && FitsOnLine(to.directory));
  if (names_folder) to.out.Set("wd", to.directory, ContainerId().Field("working_directory"));
  if (!names_folder && !starts_at_home) to.out.Set("cwd", std::nullopt, "");
  if (names_folder || starts_at_home) to.directory.clear();
  WriteResources(to);
  if (to.array) to.out.Set("t", FormatIndices(*to.array), "array");
  if (to.array && to.array->has_max_running())
    to.out.Set("tc", absl::StrCat(to.array->max_running()), "array.max_running");
  const v1::Retries& retries = to.job.retries();
  const bool reruns = retries.has_count_lost_nodes() && !retries.count_lost_nodes();
  if (reruns || to.Spelt("no-rerun") || (!to.is_own && retries.count_lost_nodes()))
    to.out.Set("r", reruns ? "y" : "n", "retries.count_lost_nodes");
  ReportSpecialStatuses(to);
  WriteDependencies(to);
  WriteLogs(to);
}

}  // namespace jobglot::batch::gridengine
