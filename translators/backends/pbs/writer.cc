#include "translators/backends/pbs/writer.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/backends/pbs/options.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_values.h"
#include "translators/batch/header/values.h"
#include "translators/batch/log_names.h"
#include "translators/batch/node_request.h"
#include "translators/core/array.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/shell/words.h"

namespace jobglot::batch::pbs {
namespace {

// The site's flavor decides. Without it, a job keeps the form that it was read with.
bool UsesTorque(const Writing& to, absl::string_view form) {
  return to.site.Fact("flavor", to.Spelt(form) ? "torque" : "pro") == "torque";
}

// The group's resources that no field holds, as ":NAME=VALUE".
std::string NativeChunkOf(const Writing& to, int group, std::string* host) {
  const google::protobuf::Struct* native = NativeConfigOf(to.job.groups(group), kManager);
  if (native == nullptr) return "";
  std::string text;
  for (const auto* entry : SortedEntries(native->fields())) {
    const std::optional<std::string> value = OptionTextOf(entry->second);
    if (entry->first.empty() ||
        absl::StrCat(entry->first, value.value_or("")).find_first_of(":+, ") != std::string::npos ||
        (!value && !entry->second.bool_value())) {
      to.report.Add(
          Code::kInvalidValue, InGroup(absl::StrCat("native_configs.pbs.", entry->first), group),
          "this cannot be a resource of a chunk",
          "write a name and a plain value; qsub's options belong in the job's own native_configs");
    } else if (host != nullptr && entry->first == "host") {
      *host = value.value_or("");
    } else {
      absl::StrAppend(&text, ":", entry->first, value ? "=" : "", value.value_or(""));
    }
  }
  return text;
}

void AddIfAny(std::string& chunk, absl::string_view name, int64_t count) {
  if (count > 0) absl::StrAppend(&chunk, ":", name, "=", count);
}

std::string SelectChunk(const Writing& to, int group, bool with_memory) {
  const NodeRequest& nodes = to.nodes[group];
  const bool states_tasks = nodes.tasks_per_node > 1 ||
                            to.job.groups(group).has_tasks_per_replica() || to.Spelt("mpiprocs") ||
                            (nodes.spreads && !to.Spelt("select"));
  std::string chunk = absl::StrCat(nodes.nodes);
  AddIfAny(chunk, "ncpus", to.is_own && to.Spelt("select") ? nodes.cpus : nodes.slots());
  AddIfAny(chunk, "mpiprocs", states_tasks ? nodes.tasks_per_node : 0);
  if (const std::string threads = group == 0 ? to.TakeNative("l.ompthreads") : ""; !threads.empty())
    absl::StrAppend(&chunk, ":ompthreads=", threads);
  if (with_memory && nodes.memory > 0) absl::StrAppend(&chunk, ":mem=", FormatSize(nodes.memory));
  AddIfAny(chunk, "ngpus", nodes.gpus);
  for (const auto& [name, count] : nodes.other) AddIfAny(chunk, name, count);
  for (const std::string& feature : nodes.features) absl::StrAppend(&chunk, ":", feature, "=true");
  return chunk + NativeChunkOf(to, group, nullptr);
}

std::string TorqueChunk(const Writing& to, int group) {
  const NodeRequest& nodes = to.nodes[group];
  std::string chunk = absl::StrCat(nodes.nodes);
  const std::string native = NativeChunkOf(to, group, nodes.nodes == 1 ? &chunk : nullptr);
  AddIfAny(chunk, "ppn",
           nodes.slots() > 1 || to.job.groups(group).has_tasks_per_replica() ? nodes.slots() : 0);
  AddIfAny(chunk, "gpus", nodes.gpus);
  for (const auto& [name, count] : nodes.other) AddIfAny(chunk, name, count);
  for (const std::string& feature : nodes.features) absl::StrAppend(&chunk, ":", feature);
  return chunk + native;
}

void WriteJobMemory(const Writing& to, absl::string_view name) {
  constexpr int64_t kKibibyte = 1024;
  int64_t bytes = 0;
  for (const NodeRequest& nodes : to.nodes) {
    bytes = absl::StartsWith(name, "p")
                ? std::max(bytes, DivideUp(nodes.memory, nodes.slots()))
                : SaturatingAdd(bytes, SaturatingMultiply(nodes.memory, nodes.nodes));
  }
  // Sharing it out among the nodes has rounded it up.
  if (bytes > kMebibyte && to.nodes[0].nodes > 1 && !absl::StartsWith(name, "p"))
    bytes -= bytes % kKibibyte;
  if (bytes > 0)
    to.out.Set(absl::StrCat("l.", name), FormatSize(bytes), to.nodes[0].Field("memory"));
}

void WriteSize(const Writing& to) {
  const NodeRequest& first = to.nodes.front();
  const bool is_plain = to.nodes.size() == 1 && first.tasks_per_node == 1 &&
                        first.features.empty() && first.other.empty() &&
                        NativeConfigOf(to.job.groups(0), kManager) == nullptr;
  const bool uses_nodes = UsesTorque(to, "nodes") || UsesTorque(to, "procs");
  absl::string_view memory = to.SpeltAfter("memory:");
  if (!shell::IsAmong(memory, "mem pmem vmem pvmem")) memory = "";
  const auto chunks = [&](auto chunk_of) {
    std::string text;
    for (int i = 0; i < to.job.groups_size(); ++i)
      absl::StrAppend(&text, i > 0 ? "+" : "", chunk_of(i));
    return text;
  };
  if (is_plain && first.nodes == 1 && to.Spelt("job-wide")) {
    if (first.cpus > 0) to.out.Set("l.ncpus", absl::StrCat(first.cpus), first.Field("cpu"));
    if (first.gpus > 0) to.out.Set("l.ngpus", absl::StrCat(first.gpus), first.Field("gpus"));
  } else if (uses_nodes && is_plain && first.spreads && first.slots() == 1 && first.gpus == 0) {
    to.out.Set("l.procs", absl::StrCat(first.nodes), InGroup("tasks"));
  } else if (uses_nodes) {
    to.out.Set("l.nodes", chunks([&](int i) { return TorqueChunk(to, i); }), GroupField(0));
  } else {
    // PBS Professional takes no memory for the whole job beside chunks that the job did not have.
    const bool in_chunks = memory.empty() || !to.Spelt("select");
    to.out.Set("l.select", chunks([&](int i) { return SelectChunk(to, i, in_chunks); }),
               GroupField(0));
    if (in_chunks) return;
  }
  WriteJobMemory(to, memory.empty() ? "mem" : memory);
}

void WritePlace(const Writing& to) {
  const bool exclusive =
      absl::c_any_of(to.nodes, [](const NodeRequest& each) { return each.exclusive; });
  const bool has_select = to.out.Find("l.select") != nullptr;
  const bool uses_flag = exclusive && UsesTorque(to, "n");
  if (uses_flag) to.out.Set("n", std::nullopt, InGroup("placement.exclusive"));
  const bool needs_hosts = has_select && !(to.is_own && to.Spelt("select")) &&
                           !to.nodes[0].spreads && (to.nodes.size() > 1 || to.nodes[0].nodes > 1);
  absl::string_view sharing = to.SpeltAfter("sharing:");
  if (exclusive != absl::StartsWith(sharing, "excl"))
    sharing = exclusive && !uses_flag ? "excl" : "";
  std::vector<std::string> words = {
      needs_hosts ? "scatter" : std::string(to.SpeltAfter("arrangement:")), std::string(sharing),
      to.TakeNative("l.place")};
  std::erase(words, "");
  SetIfStated(to.out, "l.place", absl::StrJoin(words, ":"), GroupField(0));
}

void WriteArray(const Writing& to) {
  if (!to.array) return;
  const bool is_torque = UsesTorque(to, "t");
  // PBS Professional has no array of one element.
  if (!is_torque && SizeOf(*to.array) == 1) return;
  std::string text = FormatIndices(*to.array);
  if (to.array->has_max_running() && to.Spelt("max_run_subjobs") && !is_torque) {
    to.out.Set("W.max_run_subjobs", absl::StrCat(to.array->max_running()), "array.max_running");
  } else if (to.array->has_max_running()) {
    absl::StrAppend(&text, "%", to.array->max_running());
  }
  to.out.Set(is_torque ? "t" : "J", std::move(text), "array");
}

void WriteRerun(const Writing& to) {
  constexpr const char* kField = "retries.count_lost_nodes";
  if (!to.job.retries().count_lost_nodes()) {
    if (to.Spelt("rerun")) to.out.Set("r", "y", kField);
  } else if (to.job.retries().limit() > 0 || (to.out.Find("J") != nullptr && !to.is_own)) {
    to.report.Add(to.job.retries().limit() > 0 ? Code::kConverted : Code::kBehaviorDiffers, kField,
                  "PBS starts the job again when a node is lost, and counts no failure for that",
                  "make the job safe to run again");
  } else {
    to.out.Set("r", "n", kField);
  }
}

void WriteDependencies(const Writing& to) {
  std::vector<v1::Dependency> known;
  for (int i = 0; i < to.job.dependencies_size(); ++i) {
    v1::Dependency dependency = to.job.dependencies(i);
    dependency.set_job(BracketedJobId(dependency.job()));
    if (PlainJobId(dependency.job()).empty() ||
        dependency.job().find_first_of(":, ") != std::string::npos) {
      to.DropDependency(i, "PBS knows jobs by number",
                        "submit it with `qsub -W depend=afterok:NUMBER`");
    } else if (dependency.condition() == v1::DEPENDENCY_CONDITION_ELEMENT_SUCCEEDED) {
      to.DropDependency(i, "PBS cannot pair the elements of two arrays",
                        "wait for the whole array instead");
    } else {
      known.push_back(std::move(dependency));
    }
  }
  SetIfStated(to.out, "W.depend", FormatDependencies(known, /*grouped=*/true), "dependencies");
}

void WriteLog(const Writing& to, absl::string_view option, absl::string_view field,
              const std::string& pattern) {
  if (pattern.empty()) return;
  // PBS starts a relative name from the submit folder, wherever the job runs.
  const bool moves =
      !to.is_own && absl::StartsWith(to.directory, "/") && !absl::StartsWith(pattern, "/");
  const std::string folder = moves ? to.directory + "/" : "";
  const bool is_usual = pattern == absl::StrCat("%x.", option, to.job.has_array() ? "%A.%a" : "%j");
  const bool has_variables = to.is_own || to.site.Fact("flavor") == "torque";
  if (moves || is_usual)
    to.report.Add(
        Code::kConverted, field,
        is_usual ? "this is PBS's own name for the file" : "the name starts from the job's folder");
  SetIfStated(to.out, option,
              is_usual
                  ? folder
                  : folder + WriteLogName(pattern, field,
                                          absl::MakeSpan(kLogSigns).first(has_variables ? 2 : 1),
                                          to.job, to.report),
              std::string(field));
}

void WriteLogs(const Writing& to) {
  const v1::Logs& logs = to.job.logs();
  WriteLog(to, "o", "logs.output", logs.output());
  WriteLog(to, "e", "logs.error", logs.error());
  if (!to.is_own && (logs.error().empty() || logs.error() == logs.output()))
    to.out.Set("j", "oe", "logs");
  if (!logs.has_append()) return;
  to.report.Add(logs.append() ? Finding(Code::kBehaviorDiffers, v1::IMPACT_RESULT)
                              : Finding(Code::kConverted),
                "logs.append", "PBS replaces a log that exists",
                "have the script append its output to the file");
}

}  // namespace

bool TakesArray(const Writing& to) {
  const auto& ranges = to.array->indices();
  if (UsesTorque(to, "t"))
    return absl::c_all_of(ranges, [](const v1::IndexRange& range) { return StepOf(range) == 1; }) &&
           HighestIndex(*to.array) <= kMaxArrayIndex;
  return ranges.size() == 1 && SizeOf(*to.array) > 1 && HighestIndex(*to.array) <= kMaxArrayIndex;
}

void WriteOptions(Writing& to) {
  WriteSize(to);
  WritePlace(to);
  if (to.time) to.out.Set("l.walltime", FormatClock(to.time->seconds), to.time->field);
  WriteArray(to);
  WriteRerun(to);
  WriteDependencies(to);
  WriteLogs(to);
  if (to.is_own && to.directory == to.job.submit_directory()) to.directory.clear();
  if (to.is_own && UsesTorque(to, "torque"))
    SetIfStated(to.out, "d", std::exchange(to.directory, ""),
                ContainerId().Field("working_directory"));
}

}  // namespace jobglot::batch::pbs
