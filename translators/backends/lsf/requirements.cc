#include "translators/backends/lsf/requirements.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/lsf/options.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/amounts.h"
#include "translators/batch/header/values.h"
#include "translators/core/chars.h"
#include "translators/core/codes.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/shell/words.h"

namespace jobglot::batch::lsf {
namespace {

// What the sections of -R say, as far as fields can hold it.
struct Requirements {
  std::optional<Memory> memory;
  int32_t cores = 0;
};

// Each of these takes what it can of a section's text, and returns the rest.

std::string ReadSpan(const Reading& from, absl::string_view text) {
  absl::string_view count = text;
  if (text == "hosts=1" && !from.group().has_replicas()) {
    from.group().set_replicas(1);
  } else if (absl::ConsumePrefix(&count, "ptile=") && ParseCount(count) > 0 &&
             !from.group().has_replicas()) {
    from.group().set_tasks_per_replica(*ParseCount(count));
  } else {
    return std::string(text);
  }
  return "";
}

std::string ReadUsage(const Reading& from, absl::string_view text, Requirements& found) {
  if (absl::StrContains(text, "||") || absl::StrContains(text, "duration"))
    return std::string(text);
  std::vector<absl::string_view> rest;
  for (const absl::string_view entry :
       absl::StrSplit(text, absl::ByAnyChar(":,"), absl::SkipWhitespace())) {
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(entry, absl::MaxSplits('=', 1));
    const absl::string_view name = absl::StripAsciiWhitespace(parts.first);
    const absl::string_view value = absl::StripAsciiWhitespace(parts.second);
    const int32_t count = ParseCount(value).value_or(0);
    const std::optional<Memory> memory =
        name == "mem" ? ParseMemory(value, MemoryUnitOf(from.site, false)) : std::nullopt;
    if (memory && memory->bytes > 0 && !found.memory) {
      found.memory = memory;
    } else if (shell::IsAmong(name, "ngpus ngpus_physical ngpus_excl_p ngpus_shared") &&
               count > 0 && !from.Has("gpu")) {
      from.resources().set_gpus(absl::StrCat(count));
      from.Spell(absl::StrCat("gpus:", name));
    } else if (count == 0 || !from.AddOtherResource(name, count, from.resources())) {
      rest.push_back(entry);
    }
  }
  return absl::StrJoin(rest, ":");
}

std::string ReadSelection(const Reading& from, absl::string_view text) {
  std::vector<absl::string_view> names = absl::StrSplit(text, "&&");
  for (absl::string_view& name : names) name = absl::StripAsciiWhitespace(name);
  if (!absl::c_all_of(names, [](absl::string_view name) {
        return !name.empty() && kNameCharacters.HasAll(name);
      }))
    return std::string(text);
  for (const absl::string_view name : names)
    from.group().mutable_placement()->add_features(std::string(name));
  return "";
}

std::string ReadSection(const Reading& from, absl::string_view name, absl::string_view text,
                        Requirements& found) {
  if (name == "span") return ReadSpan(from, text);
  if (name == "rusage") return ReadUsage(from, text, found);
  if (name == "select") return ReadSelection(from, text);
  absl::string_view count = text;
  if (name != "affinity" || !absl::ConsumePrefix(&count, "core(") ||
      !absl::ConsumeSuffix(&count, ")") || ParseCount(count) < 1)
    return std::string(text);
  found.cores = *ParseCount(count);
  return "";
}

// Returns what no field can hold. Alternatives and requirements for parts of the job stay whole.
std::string ReadRequirement(const Reading& from, absl::string_view text, Requirements& found) {
  if (absl::StrContains(text, '{')) return std::string(text);
  std::vector<std::string> rest;
  while (!(text = absl::StripAsciiWhitespace(text)).empty()) {
    const size_t open = std::min(text.find('['), text.size());
    const size_t close = std::min(text.find(']', open), text.size());
    // What stands before a section's name is a selection without its brackets.
    const size_t start =
        open == text.size()
            ? open
            : absl::StripTrailingAsciiWhitespace(text.substr(0, open)).rfind(' ') + 1;
    if (start > 0)
      rest.push_back(ReadSelection(from, absl::StripAsciiWhitespace(text.substr(0, start))));
    if (open == text.size()) break;
    const absl::string_view name = absl::StripAsciiWhitespace(text.substr(start, open - start));
    const std::string left = ReadSection(
        from, name, absl::StripAsciiWhitespace(text.substr(open + 1, close - open - 1)), found);
    if (!left.empty()) rest.push_back(absl::StrCat(name, "[", left, "]"));
    text.remove_prefix(std::min(close + 1, text.size()));
  }
  std::erase(rest, "");
  return absl::StrJoin(rest, " ");
}

void ReadSlots(const Reading& from) {
  if (from.Has("n")) {
    const absl::string_view text = from.Peek("n");
    from.group().set_tasks(ParseCount(text.substr(0, text.find(','))).value_or(1));
    from.Trace("n", InGroup("tasks"));
    if (!absl::StrContains(text, ',')) from.directives.Remove("n");
  } else if (from.Has("nnodes")) {
    from.Trace("nnodes", InGroup("placement.exclusive"));
    from.group().set_replicas(from.TakeCount("nnodes", InGroup("replicas")));
    from.group().mutable_placement()->set_exclusive(true);
    from.Spell("nnodes");
  }
  if (from.Has("x")) {
    from.Take("x", InGroup("placement.exclusive"));
    from.group().mutable_placement()->set_exclusive(true);
    from.Spell("x");
  }
}

void ReadGpus(const Reading& from) {
  if (!from.Has("gpu")) return;
  std::vector<std::string> rest;
  std::string count = "1";
  bool per_task = false;
  for (const absl::string_view entry : absl::StrSplit(from.Peek("gpu"), ':', absl::SkipEmpty())) {
    absl::string_view value = entry;
    if (absl::ConsumePrefix(&value, "num=")) {
      per_task = absl::ConsumeSuffix(&value, "/task");
      count = std::string(absl::StripSuffix(value, "/host"));
    } else if (absl::ConsumePrefix(&value, "gmodel=") && IsPlainName(value)) {
      from.resources().add_gpu_models(std::string(value));
    } else if (entry != "-") {
      rest.emplace_back(entry);
    }
  }
  if (ParseCount(count) < 1)
    return from.Tell(Code::kInvalidValue, "gpu",
                     absl::StrCat(Quoted(count), " is not a number of GPUs"),
                     "write num=2, or num=2/task");
  if (!absl::StrContains(from.Peek("gpu"), "num=")) {
    from.Tell(Code::kAssumed, "gpu",
              "the job states no number of GPUs, so it gets LSF's default of one on each host",
              "write num=COUNT");
    from.Spell("default-gpus");
  }
  *(per_task ? from.resources().mutable_gpus_per_task() : from.resources().mutable_gpus()) =
      absl::StrCat(*ParseCount(count));
  from.Trace("gpu", InResources(per_task ? "gpus_per_task" : "gpus"));
  from.Leave("gpu", absl::StrJoin(rest, ":"));
}

void ReportAssumedMemory(const Reading& from, const Memory& memory, bool is_limit) {
  const std::string field = InResources("memory");
  if (memory.is_bare && from.site.Fact("memory_unit").empty()) {
    from.report.AddAt(
        {Code::kAssumed, v1::IMPACT_PREREQUISITE}, from.origins.Find(field),
        absl::StrCat("the site sets the unit of this number, and LSF's own is taken: ",
                     is_limit ? "KB" : "MB"),
        "write a unit, or set lsf.memory_unit in the source's profile to its LSF_UNIT_FOR_LIMITS");
  }
  if (memory.per.empty() && from.site.Fact("memory_per").empty() && from.group().tasks() > 1) {
    from.report.AddAt(
        {Code::kAssumed, v1::IMPACT_PREREQUISITE}, from.origins.Find(field),
        "the site decides what this memory is for, and LSF's default is taken: each host",
        "set lsf.memory_per in the source's profile to task, host or job");
  }
}

// Another manager caps a job at what it reserves, so the larger of the two amounts counts.
void ReadMemory(const Reading& from, const Requirements& found) {
  const std::optional<Memory> limit = ParseMemory(from.Peek("M"), MemoryUnitOf(from.site, true));
  const bool is_limit = limit && limit->bytes > (found.memory ? found.memory->bytes : 0);
  if (!is_limit && !found.memory) return;
  const Memory& memory = is_limit ? *limit : *found.memory;
  if (is_limit) {
    from.Take("M", InResources("memory"));
    from.Spell("M");
  }
  if (memory.is_bare) from.Spell("bare-memory");
  if (!memory.per.empty()) from.Spell(absl::StrCat("per:", memory.per));
  ReportAssumedMemory(from, memory, is_limit);
  const absl::string_view per =
      memory.per.empty() ? from.site.Fact("memory_per", "host") : memory.per;
  const Shape shape = ShapeOf(from.group());
  if (per == "host" || shape.tasks == 1) {
    from.resources().set_memory(FormatBytes(memory.bytes));
  } else {
    from.resources().set_memory_per_cpu(FormatBytes(
        DivideUp(memory.bytes, std::max(found.cores, 1) * (per == "job" ? shape.tasks : 1))));
  }
  from.resources().set_memory_is_limit(limit.has_value());
}

}  // namespace

void ReadResources(const Reading& from) {
  ReadSlots(from);
  Requirements found;
  std::vector<std::string> rest;
  if (from.Has("R")) from.Trace("R", InResources("memory"));
  for (const absl::string_view text : absl::StrSplit(from.Peek("R"), '\n', absl::SkipEmpty()))
    rest.push_back(ReadRequirement(from, text, found));
  // Only the larger amount becomes a field.
  const std::optional<Memory> limit = ParseMemory(from.Peek("M"), MemoryUnitOf(from.site, true));
  if (limit && found.memory && limit->bytes > found.memory->bytes) {
    const Memory& less = *found.memory;
    rest.push_back(absl::StrCat(
        "rusage[mem=",
        FormatUnits(less.bytes, less.is_bare ? MemoryUnitOf(from.site, false) : kMebibyte),
        less.is_bare ? "" : "MB", less.per.empty() ? "" : "/", less.per, "]"));
  }
  std::erase(rest, "");
  if (from.Has("R")) from.Leave("R", absl::StrJoin(rest, "\n"));
  v1::TaskGroup& group = from.group();
  if (group.has_tasks_per_replica() && !group.has_tasks()) {
    group.set_tasks(1);
    from.Spell("no-count");
  }
  if (group.tasks_per_replica() > group.tasks()) {
    // The job fits one host, which is all that the tile then says.
    from.Spell(absl::StrCat("tile:", group.tasks_per_replica()));
    group.clear_tasks_per_replica();
    group.set_replicas(1);
  }
  if (found.cores > 0) from.resources().set_cpu_per_task(absl::StrCat(found.cores));
  ReadGpus(from);
  ReadMemory(from, found);
}

}  // namespace jobglot::batch::lsf
