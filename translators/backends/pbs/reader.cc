#include "translators/backends/pbs/reader.h"

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/backends/pbs/options.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_values.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/values.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"
#include "translators/shell/quoting.h"
#include "translators/shell/words.h"

namespace jobglot::batch::pbs {
namespace {

// Torque takes these words after the GPUs' count for their mode, and not for a node's properties.
constexpr absl::string_view kGpuModes =
    "default shared exclusive_process exclusive_thread reseterr";

void ReadFlavor(const Reading& from) {
  const auto has_any = [&](absl::string_view names) {
    return absl::c_any_of(absl::StrSplit(names, ' '),
                          [&](absl::string_view name) { return from.Has(name); });
  };
  const bool seems_torque = has_any("l.nodes l.procs t d w F") && !has_any("l.select J");
  if (from.site.Fact("flavor", seems_torque ? "torque" : "pro") == "torque") from.Spell("torque");
  if (!from.site.Fact("flavor").empty()) return;
  from.report.AddAt(Code::kAssumed, {"#PBS"},
                    absl::StrCat("the script is read as ",
                                 seems_torque ? "Torque" : "PBS Professional", " reads it"),
                    "set pbs.flavor in the source's profile to pro or torque");
}

// PBS Professional takes only the last list of variables.
void DropEarlierVariables(const Reading& from) {
  int last = 0;
  for (const Directive& each : from.directives.all()) {
    if (OptionOf(each.name) == "v" && last != kOnCommandLine &&
        (each.line > last || each.line == kOnCommandLine))
      last = each.line;
  }
  for (const Directive& each : std::vector<Directive>(from.directives.all())) {
    if (OptionOf(each.name) != "v" || each.line == last) continue;
    from.Tell(Code::kDirectiveIgnored, each.name,
              "PBS Professional takes only the last -v, so this variable is not set",
              "list all variables in one -v, or set pbs.flavor to torque in the source's profile");
    from.directives.Remove(each.name);
  }
}

void ReadChunkResource(const Reading& from, const std::string& name,
                       const std::optional<std::string>& value, v1::TaskGroup& group) {
  v1::Resources& resources = *group.mutable_containers(0)->mutable_resources();
  const std::string text = value.value_or("");
  const int32_t count = ParseCount(text).value_or(0);
  if (name == "ncpus" && count > 0) {
    resources.set_cpu(absl::StrCat(count));
  } else if ((name == "mpiprocs" || name == "ppn") && count > 0) {
    group.set_tasks_per_replica(count);
  } else if ((name == "ngpus" || name == "gpus") && count > 0) {
    resources.set_gpus(absl::StrCat(count));
  } else if (name == "mem" && ParseSize(text) > 0) {
    resources.set_memory(FormatBytes(*ParseSize(text)));
    resources.set_memory_is_limit(true);
  } else if (name == "ompthreads" && &group == &from.group()) {
    from.directives.Set("l.ompthreads", value, "");
  } else if (IsShellName(name) &&
             (value ? absl::EqualsIgnoreCase(text, "true") : !shell::IsAmong(name, kGpuModes))) {
    group.mutable_placement()->add_features(name);
  } else if (count == 0 || !from.AddOtherResource(name, count, resources)) {
    (*(*group.mutable_native_configs())[std::string(kManager)].mutable_fields())[name] =
        NativeValueOf(value);
  }
}

// Chunks of one CPU that may share a host are tasks, which may go anywhere.
void SpreadSingleCpus(const Reading& from) {
  v1::TaskGroup& group = from.group();
  v1::Resources& resources = from.resources();
  if (from.job.groups_size() > 1 || group.replicas() < 2 || group.tasks_per_replica() > 1 ||
      resources.cpu() != "1" || !resources.gpus().empty() || !resources.other().empty() ||
      absl::StrContains(from.Peek("l.place"), "scatter"))
    return;
  if (group.has_tasks_per_replica()) from.Spell("mpiprocs");
  group.set_tasks(group.replicas());
  group.clear_replicas();
  group.clear_tasks_per_replica();
  resources.set_cpu_per_task("1");
  resources.clear_cpu();
  resources.set_memory_per_cpu(resources.memory());
  resources.clear_memory();
}

void ReadChunks(const Reading& from, absl::string_view name) {
  const bool is_select = name == "l.select";
  const Place place = from.directives.Find(name)->place();
  const std::vector<Chunk> chunks =
      ParseChunks(from.Take(name, GroupField(0)), is_select).value_or(std::vector<Chunk>());
  from.Spell(name.substr(2));
  for (int i = 0; i < std::ssize(chunks); ++i) {
    if (i > 0) from.job.add_groups()->add_containers();
    v1::TaskGroup& group = *from.job.mutable_groups(i);
    group.set_replicas(chunks[i].count);
    for (const auto& [resource, value] : chunks[i].resources)
      ReadChunkResource(from, resource, value, group);
    from.origins.Record(GroupField(i), place);
    from.origins.Record(InResources("", i), place);
  }
  if (is_select) SpreadSingleCpus(from);
}

void ReadSize(const Reading& from) {
  if (from.Has("l.select") && from.Has("l.nodes"))
    return from.Tell(Code::kConflict, "l.nodes", "PBS refuses this together with select",
                     "keep one of the two");
  if (from.Has("l.select") || from.Has("l.nodes"))
    return ReadChunks(from, from.Has("l.select") ? "l.select" : "l.nodes");
  from.Spell("job-wide");
  if (ParseCount(from.Peek("l.procs")) > 0) {
    from.Spell("procs");
    from.group().set_tasks(from.TakeCount("l.procs", InGroup("tasks")));
    return;
  }
  if (ParseCount(from.Peek("l.ncpus")) > 0)
    from.resources().set_cpu(absl::StrCat(from.TakeCount("l.ncpus", InResources("cpu"))));
  if (ParseCount(from.Peek("l.ngpus")) > 0)
    from.resources().set_gpus(absl::StrCat(from.TakeCount("l.ngpus", InResources("gpus"))));
}

// Outside `select`, mem and vmem are for the whole job, and pmem and pvmem for each process.
void ReadJobMemory(const Reading& from) {
  int64_t nodes = 0;
  for (const v1::TaskGroup& group : from.job.groups()) {
    if (AmountsOf(group).memory_bytes) return;
    nodes += group.has_tasks() ? group.tasks() : ShapeOf(group).replicas;
  }
  for (const absl::string_view name : {"l.mem", "l.pmem", "l.vmem", "l.pvmem"}) {
    const int64_t bytes = ParseSize(from.Peek(name)).value_or(0);
    if (bytes == 0) continue;
    const bool per_process = absl::StartsWith(name, "l.p");
    from.Spell(absl::StrCat("memory:", name.substr(2)));
    from.Take(name,
              InResources(per_process || from.group().has_tasks() ? "memory_per_cpu" : "memory"));
    for (v1::TaskGroup& group : *from.job.mutable_groups()) {
      v1::Resources& resources = *group.mutable_containers(0)->mutable_resources();
      *(per_process || group.has_tasks() ? resources.mutable_memory_per_cpu()
                                         : resources.mutable_memory()) =
          FormatBytes(per_process ? bytes : DivideUp(bytes, nodes));
      resources.set_memory_is_limit(true);
    }
    return;
  }
}

void ReadPlace(const Reading& from) {
  std::vector<std::string> rest;
  bool exclusive = from.directives.Remove("n").has_value();
  if (exclusive) from.Spell("n");
  for (const absl::string_view word :
       absl::StrSplit(from.Peek("l.place"), ':', absl::SkipEmpty())) {
    if (shell::IsAmong(word, "free pack scatter vscatter")) {
      from.Spell(absl::StrCat("arrangement:", word));
    } else if (shell::IsAmong(word, "shared excl exclhost")) {
      from.Spell(absl::StrCat("sharing:", word));
      exclusive |= word != "shared";
    } else {
      rest.emplace_back(word);
    }
  }
  if (exclusive && from.Has("l.place")) from.Trace("l.place", InGroup("placement.exclusive"));
  from.Leave("l.place", absl::StrJoin(rest, ":"));
  if (!exclusive) return;
  for (v1::TaskGroup& group : *from.job.mutable_groups())
    group.mutable_placement()->set_exclusive(true);
}

void ReadArray(const Reading& from) {
  const char* name = from.Has("J") ? "J" : "t";
  if (from.Has("J") && from.Has("t"))
    return from.Tell(Code::kConflict, "t", "the job has -J too",
                     "keep -J for PBS Professional, or -t for Torque");
  if (!from.Has(name)) return;
  from.SetArray(name, ParseArray(from.Peek(name)).value_or(v1::Array()));
  from.directives.Remove(name);
  from.Spell(name);
  if (ParseCount(from.Peek("W.max_run_subjobs")) > 0) {
    from.Spell("max_run_subjobs");
    from.job.mutable_array()->set_max_running(
        from.TakeCount("W.max_run_subjobs", "array.max_running"));
  }
}

void ReadLifeCycle(const Reading& from) {
  v1::Job& job = from.job;
  if (ParseClock(from.Peek("l.walltime"), 1) > 0)
    job.mutable_time_limit()->set_seconds(*ParseClock(from.Take("l.walltime", "time_limit"), 1));
  if (IsYes(from.Peek("r"))) from.Spell("rerun");
  job.mutable_retries()->set_count_lost_nodes(from.Has("r") &&
                                              !IsYes(from.Take("r", "retries.count_lost_nodes")));
  const absl::string_view text = from.Peek("W.depend");
  const auto is_job_id = [](absl::string_view id) { return !PlainJobId(id).empty(); };
  std::vector<v1::Dependency> dependencies = ParseDependencies(text, is_job_id);
  if (dependencies.empty() || absl::StrContains(text, "aftercorr")) return;
  from.Take("W.depend", "dependencies");
  for (v1::Dependency& dependency : dependencies) *job.add_dependencies() = std::move(dependency);
}

void ReadArguments(const Reading& from) {
  const auto words = shell::SplitLiteralWords(absl::StrCat("script ", from.Peek("F")));
  if (!from.Has("F") || !words) return;
  from.Take("F", ContainerId().Field("args"));
  from.container().mutable_args()->Add(words->begin() + 1, words->end());
}

}  // namespace

void ReadOptions(const Reading& from) {
  ReadFlavor(from);
  if (!HasSpelling(from.job, "pbs:torque")) DropEarlierVariables(from);
  ReadSize(from);
  ReadJobMemory(from);
  ReadPlace(from);
  ReadArray(from);
  ReadLifeCycle(from);
  ReadArguments(from);
  ReadLogNames(from, "o", "e", kLogSigns);
  if (from.lacks_interpreter && !from.Has("S")) {
    from.report.AddAt(Code::kAssumed, {"#!", 1},
                      "the script names no interpreter, so the login shell is taken to be bash",
                      "start it with a \"#!\" line");
  }
}

}  // namespace jobglot::batch::pbs
