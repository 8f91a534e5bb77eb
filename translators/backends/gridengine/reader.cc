#include "translators/backends/gridengine/reader.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/gridengine/options.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_options.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/values.h"
#include "translators/core/chars.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"
#include "translators/shell/words.h"

namespace jobglot::batch::gridengine {
namespace {

// Only the site's definition of a parallel environment says so.
bool SpansHosts(const Reading& from, absl::string_view name) {
  if (name == from.site.Fact("parallel_environment")) return false;
  if (name == from.site.Fact("multi_node_environment")) return true;
  const std::string lower = absl::AsciiStrToLower(name);
  const bool spans = absl::c_any_of(std::array{"mpi", "orte", "dist", "dc"}, [&](const char* part) {
    return absl::StrContains(lower, part);
  });
  from.Tell(Code::kAssumed, "pe",
            absl::StrCat("by its name, the parallel environment ", Quoted(name), " is taken to ",
                         spans ? "put slots on any hosts" : "keep all slots on one host"),
            "name it in the source's profile, as gridengine.parallel_environment for one host or "
            "multi_node_environment for several");
  return spans;
}

// The environment's name stays native, and so does a range of slots.
void ReadSlots(const Reading& from) {
  if (!from.Has("pe")) return;
  const std::pair<std::string, std::string> words =
      absl::StrSplit(from.Peek("pe"), absl::MaxSplits(' ', 1));
  const int32_t slots = LeastSlots(words.second).value_or(1);
  if (slots > 1 && SpansHosts(from, words.first)) {
    from.group().set_tasks(slots);
  } else {
    from.group().set_replicas(1);
    from.group().set_tasks_per_replica(slots);
  }
  from.Trace("pe", GroupField(0));
  if (!IsDigits(words.second))
    return from.Tell(
        Code::kAssumed, "pe",
        absl::StrCat("on another manager, the job gets the least of this range, which is ", slots));
  const Place place = from.directives.Remove("pe")->place();
  from.origins.Record(
      SetNativeOption(Options(), kManager, {.name = "environment", .value = words.first}, from.job),
      place);
}

// Another manager caps a job at what it reserves, so the largest request counts.
void ReadMemory(const Reading& from) {
  const std::string names = absl::StrCat(from.site.Fact("memory_resource"), " ", kMemoryResources);
  absl::string_view largest;
  int64_t most = 0;
  for (const absl::string_view name : absl::StrSplit(names, ' ', absl::SkipEmpty())) {
    const int64_t bytes = ParseSize(from.Peek(absl::StrCat("l.", name))).value_or(0);
    if (bytes > most) largest = name;
    most = std::max(most, bytes);
  }
  if (most == 0) return;
  const std::string option = absl::StrCat("l.", largest);
  const bool per_job = from.site.Fact("memory_per") == "job";
  if (ShapeOf(from.group()).tasks > 1 && from.site.Fact("memory_per").empty()) {
    from.Tell(Code::kAssumed, option, "this memory is taken to be for each slot",
              "set gridengine.memory_per in the source's profile to slot or job");
  }
  const std::string text = from.Take(option, InResources("memory_per_cpu"));
  from.resources().set_memory_per_cpu(
      FormatBytes(per_job ? DivideUp(most, ShapeOf(from.group()).tasks) : most));
  // Linux does not enforce h_rss.
  from.resources().set_memory_is_limit(largest == "h_vmem" || largest == "h_data");
  from.Spell(absl::StrCat("memory:", largest));
  from.Spell(absl::StrCat(
      "unit:", absl::ascii_isalpha(text.back()) ? text.substr(text.size() - 1) : "byte"));
}

void ReadGpus(const Reading& from) {
  const std::string names = absl::StrCat(from.site.Fact("gpu_resource"), " ", kGpuResources);
  for (const absl::string_view name : absl::StrSplit(names, ' ', absl::SkipEmpty())) {
    const std::string option = absl::StrCat("l.", name);
    absl::string_view text = from.Peek(option);
    const int64_t millis = ConsumeDecimal(text) && text.empty()
                               ? ParseMillis(from.Peek(option)).value_or(Quantity()).value
                               : 0;
    if (millis == 0) continue;
    const int64_t slots = ShapeOf(from.group()).tasks;
    const bool per_job = from.site.Fact("gpus_per") == "job";
    if (slots > 1 && from.site.Fact("gpus_per").empty()) {
      from.Tell({Code::kAssumed, millis >= kMilli ? v1::IMPACT_HANDLING : v1::IMPACT_NONE}, option,
                absl::StrCat("these GPUs are taken to be for each of the ", slots, " slots"),
                "set gridengine.gpus_per in the source's profile to slot or job");
    }
    const int64_t total = per_job ? millis : SaturatingMultiply(millis, slots);
    if (from.group().has_tasks() && !per_job) {
      from.resources().set_gpus_per_task(FormatMillis(millis));
    } else {
      *(from.group().has_tasks() ? from.resources().mutable_gpus_per_group()
                                 : from.resources().mutable_gpus()) =
          absl::StrCat(DivideUp(total, kMilli));
    }
    from.Take(option, InResources("gpus"));
    from.Spell(absl::StrCat("gpus:", name));
    return;
  }
}

void ReadOtherResources(const Reading& from) {
  for (const Directive& each : std::vector<Directive>(from.directives.all())) {
    absl::string_view name = each.name;
    if (!absl::ConsumePrefix(&name, "l.")) continue;
    const int64_t count = ParseCount(each.value.value_or("")).value_or(0);
    if (name == "exclusive" && (!each.value || each.value == "true")) {
      from.Take(each.name, InGroup("placement.exclusive"));
      from.group().mutable_placement()->set_exclusive(true);
      if (!each.value) from.Spell("bare-exclusive");
    } else if (!each.value && kNameCharacters.HasAll(name) &&
               !shell::IsAmong(name, kGpuResources)) {
      from.Take(each.name, InGroup("placement.features"));
      from.group().mutable_placement()->add_features(std::string(name));
    } else if (count > 0 &&
               from.AddOtherResource(name, count * ShapeOf(from.group()).tasks_per_replica,
                                     from.resources())) {
      from.Take(each.name, InResources("other"));
    } else if (absl::StrContains(each.value.value_or(""), '$')) {
      from.Tell(Code::kSuspiciousValue, each.name,
                "qsub expands no variables, so \"$\" is plain text here", "write the value out");
    }
  }
}

void ReadArray(const Reading& from) {
  std::optional<v1::Array> array = ParseTasks(from.Peek("t"));
  if (!array) return;
  if (array->indices(0).first() == 0) {
    return from.Tell(Code::kSuspiciousValue, "t",
                     "qsub reads this range, but Grid Engine rejects a job with the task 0",
                     "end the range at 1 or later");
  }
  from.SetArray("t", *std::move(array));
  from.directives.Remove("t");
  if (ParseCount(from.Peek("tc")) > 0)
    from.job.mutable_array()->set_max_running(from.TakeCount("tc", "array.max_running"));
}

// A job waits for the others to end, whether they fail or not.
void ReadDependencies(const Reading& from) {
  for (const auto& [name, condition] :
       {std::pair{"hold_jid", v1::DEPENDENCY_CONDITION_ENDED},
        {"hold_jid_ad", v1::DEPENDENCY_CONDITION_ELEMENT_SUCCEEDED}}) {
    if (!from.Has(name)) continue;
    for (const absl::string_view job : std::vector<std::string>(
             absl::StrSplit(from.Take(name, "dependencies"), ',', absl::SkipEmpty()))) {
      v1::Dependency& dependency = *from.job.add_dependencies();
      dependency.set_job(std::string(job));
      dependency.set_condition(condition);
    }
  }
}

void ReadStart(const Reading& from) {
  // Of -cwd and -wd, the later one counts.
  const Directive* current = from.directives.Find("cwd");
  const Directive* named = from.directives.Find("wd");
  const auto order = [](const Directive& each) {
    return each.line == kOnCommandLine ? std::numeric_limits<int>::max() : each.line;
  };
  if (current != nullptr && named != nullptr && order(*current) > order(*named))
    from.directives.Remove("wd");
  if (from.directives.Remove("cwd") || from.Has("wd")) from.Spell("cwd");
  if (IsYes(from.Peek("b")) && from.directives.Find("b")->line != kOnCommandLine) {
    from.Tell(Code::kConflict, "b", "qsub refuses a script that says that it is a binary",
              "remove the directive");
  }
  if (IsYes(from.Peek("b"))) from.directives.Remove("b");
  if (from.Has("S")) return;
  if (const absl::string_view shell = from.site.Fact("shell"); !shell.empty())
    return from.directives.Set("S", absl::StrCat("/bin/", shell), "");
  from.report.AddAt(
      Code::kAssumed, {"#!", 1},
      from.lacks_interpreter
          ? "the script names no shell, so the queue's is taken to be bash"
          : "the queue is taken to heed the script's \"#!\" line, which many queues ignore",
      "name the shell with -S, or set gridengine.shell in the source's profile");
}

}  // namespace

void ReadOptions(const Reading& from) {
  ReadSlots(from);
  ReadMemory(from);
  ReadGpus(from);
  if (ParseTime(from.Peek("l.h_rt")) > 0)
    from.job.mutable_time_limit()->set_seconds(*ParseTime(from.Take("l.h_rt", "time_limit")));
  ReadOtherResources(from);
  ReadArray(from);
  if (from.Has("r") && !IsYes(from.Peek("r"))) from.Spell("no-rerun");
  from.job.mutable_retries()->set_count_lost_nodes(
      !from.Has("r") || !IsYes(from.Take("r", "retries.count_lost_nodes")));
  ReadDependencies(from);
  ReadLogNames(from, "o", "e", kLogSigns);
  ReadStart(from);
}

}  // namespace jobglot::batch::gridengine
