#include "translators/core/check_job.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/core/array.h"
#include "translators/core/check_files.h"
#include "translators/core/check_group.h"
#include "translators/core/checker.h"
#include "translators/core/job_fields.h"

namespace jobglot {
namespace {

bool RangesRise(const v1::Array& array) {
  return std::adjacent_find(array.indices().begin(), array.indices().end(),
                            [](const v1::IndexRange& a, const v1::IndexRange& b) {
                              return std::max(a.first(), a.last()) >= b.first();
                            }) == array.indices().end();
}

// The least index that the ranges share, by the Chinese remainder theorem.
std::optional<int64_t> SharedIndex(const v1::IndexRange& a, const v1::IndexRange& b) {
  const int64_t low = std::max(a.first(), b.first());
  const int64_t high = std::min(std::max(a.first(), a.last()), std::max(b.first(), b.last()));
  if (low > high) return std::nullopt;
  // Euclid's algorithm, which keeps factor * StepOf(a) equal to divisor, modulo StepOf(b).
  int64_t divisor = StepOf(a);
  int64_t factor = 1;
  for (int64_t rest = StepOf(b), next = 0; rest != 0;) {
    factor = std::exchange(next, factor - divisor / rest * next);
    divisor = std::exchange(rest, divisor % rest);
  }
  const int64_t gap = int64_t{b.first()} - a.first();
  if (gap % divisor != 0) return std::nullopt;
  const int64_t steps = StepOf(b) / divisor;
  const int64_t period = steps * StepOf(a);
  const int64_t shared = a.first() + gap / divisor * factor % steps * StepOf(a);
  const int64_t least = low + ((shared - low) % period + period) % period;
  return least <= high ? std::optional(least) : std::nullopt;
}

// Two ranges may hold millions of indices, so those are listed only if there are more pairs.
std::optional<int64_t> RepeatedIndex(const v1::Array& array) {
  if (RangesRise(array)) return std::nullopt;
  const auto& ranges = array.indices();
  if (int64_t{ranges.size()} * ranges.size() > SizeOf(array)) {
    std::vector<int32_t> indices = IndicesOf(array);
    std::stable_sort(indices.begin(), indices.end());
    const auto twice = std::adjacent_find(indices.begin(), indices.end());
    return twice == indices.end() ? std::nullopt : std::optional<int64_t>(*twice);
  }
  std::optional<int64_t> least;
  for (int i = 0; i < ranges.size(); ++i) {
    for (int j = 0; j < i; ++j) {
      const std::optional<int64_t> shared = SharedIndex(ranges[i], ranges[j]);
      if (shared && (!least || *shared < *least)) least = shared;
    }
  }
  return least;
}

void CheckArray(const v1::Array& array, const Limits& limits, const Checker& check) {
  const int errors_before = check.report().error_count();
  if (array.indices().empty()) {
    check.Refuse(Code::kMissingField, "indices", "the array has no indices",
                 "add a range, such as [{first: 0, last: 9}]");
  }
  for (int i = 0; i < array.indices_size(); ++i) {
    const v1::IndexRange& range = array.indices(i);
    const Checker item = check.In("indices", i);
    item.InRange("first", range.first(), 0);
    if (range.has_last()) item.InRange("last", range.last(), range.first());
    item.InRange("step", StepOf(range), 1);
  }
  if (array.has_max_running()) check.InRange("max_running", array.max_running(), 1);
  if (check.report().error_count() > errors_before) return;

  if (SizeOf(array) > limits.array_size) {
    check.Refuse(
        Code::kLimitExceeded, "indices",
        absl::StrCat(SizeOf(array), " elements are more than the limit of ", limits.array_size),
        "let each element do more of the work");
  } else if (const std::optional<int64_t> twice = RepeatedIndex(array)) {
    check.Refuse(Code::kConflict, "indices", absl::StrCat("the index ", *twice, " occurs twice"),
                 "make the ranges disjoint");
  }
}

void CheckSchedule(const v1::Schedule& schedule, const Checker& check) {
  constexpr size_t kCronFields = 5;
  const std::vector<absl::string_view> fields =
      absl::StrSplit(schedule.cron(), absl::ByAnyChar(" \t"), absl::SkipEmpty());
  if (fields.size() != kCronFields && !absl::StartsWith(schedule.cron(), "@")) {
    check.Refuse(Code::kInvalidValue, "cron",
                 absl::StrCat(Quoted(schedule.cron()), " is not a schedule"),
                 "give minute, hour, day, month and weekday, such as \"30 2 * * 1\", or @daily");
  }
  check.KnownEnum("overlap", v1::Overlap_IsValid(schedule.overlap()));
}

// Writers copy these into each of a job's objects, groups or variables.
void CheckNameSizes(const v1::Job& job, const Checker& check) {
  constexpr size_t kLongestName = 1024;
  for (const auto& [field, size] : {std::pair{"name", job.name().size()},
                                    {"namespace", job.namespace_().size()},
                                    {"queue", job.queue().size()},
                                    {"priority_class", job.priority_class().size()}}) {
    if (size <= kLongestName) continue;
    check.Refuse(Code::kLimitExceeded, field,
                 absl::StrCat("this has ", size, " bytes, more than the limit of ", kLongestName),
                 "shorten it");
  }
}

void CheckExitRule(const v1::ExitRule& rule,
                   const absl::flat_hash_set<absl::string_view>& containers, const Checker& check) {
  constexpr int kHighestExitCode = 255;
  if (rule.action() == v1::EXIT_ACTION_UNSPECIFIED) {
    check.Refuse(Code::kMissingField, "action", "the rule has no action",
                 "add one: count, ignore, fail_element or fail_job");
  }
  check.KnownEnum("action", v1::ExitAction_IsValid(rule.action()));
  if (rule.codes().empty() && !rule.others()) {
    check.Refuse(Code::kMissingField, "codes", "the rule is for no exit code",
                 "list the codes, or set others to true for all");
  }
  // Zero is no failure, so it can only be among the codes that a rule is not for.
  for (const int32_t code : rule.codes()) {
    check.InRange("codes", code, rule.others() ? 0 : 1, kHighestExitCode);
  }
  if (rule.container().empty() || containers.contains(rule.container())) return;
  check.Refuse(Code::kInvalidValue, "container",
               absl::StrCat("there is no container ", Quoted(rule.container())),
               "name one of the job's, or leave this out for all");
}

void CheckExitRules(const v1::Job& job, const Checker& check) {
  const auto& rules = job.retries().exit_rules();
  if (rules.empty()) return;
  absl::flat_hash_set<absl::string_view> containers;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId /*id*/) {
    containers.insert(container.name());
  });
  for (int i = 0; i < rules.size(); ++i) {
    CheckExitRule(rules[i], containers, check.In("retries.exit_rules", i));
  }
}

void CheckLifeCycle(v1::Job& job, const Limits& limits, const Checker& check) {
  check.KnownEnum("kind", v1::JobKind_IsValid(job.kind()));
  if (job.has_time_limit()) check.Seconds("time_limit", *job.mutable_time_limit(), 1);
  if (job.has_deadline()) check.Seconds("deadline", *job.mutable_deadline(), 1);
  check.InRange("retries.limit", job.retries().limit(), 0);
  check.KnownEnum("retries.scope", v1::RetryScope_IsValid(job.retries().scope()));
  CheckExitRules(job, check);
  if (job.has_array()) CheckArray(job.array(), limits, check.In("array"));
  if (job.has_schedule()) CheckSchedule(job.schedule(), check.In("schedule"));
  if (job.kind() == v1::JOB_KIND_SERVICE && (job.has_array() || job.has_schedule())) {
    check.Refuse(Code::kConflict, job.has_array() ? "array" : "schedule",
                 "a service never ends, so it cannot be an array or run on a schedule",
                 "remove this, or make it a batch job");
  }
  for (int i = 0; i < job.dependencies_size(); ++i) {
    const Checker item = check.In("dependencies", i);
    item.Present("job", job.dependencies(i).job());
    item.KnownEnum("condition", v1::DependencyCondition_IsValid(job.dependencies(i).condition()));
  }
}

// A key becomes a file's name, so it must not be able to name a path.
template <typename Map>
void CheckConfigKeys(const Map& values, absl::string_view field, const Checker& check) {
  for (const auto* entry : SortedEntries(values)) {
    const std::string& key = entry->first;
    const bool plain = std::all_of(key.begin(), key.end(), [](char c) {
      return absl::ascii_isalnum(c) || absl::StrContains("-_.", c);
    });
    if (plain && !key.empty() && key != "." && !absl::StartsWith(key, "..")) continue;
    check.Refuse(Code::kInvalidValue, JoinPath(field, key),
                 absl::StrCat(Quoted(key), " cannot be a key"),
                 "use letters, digits, hyphens, underscores and dots");
  }
}

void CheckAttachments(const v1::Job& job, const Checker& check) {
  absl::flat_hash_set<absl::string_view> names;
  for (int i = 0; i < job.config_maps_size(); ++i) {
    const v1::ConfigMap& config_map = job.config_maps(i);
    const Checker item = check.In("config_maps", i);
    item.Present("name", config_map.name());
    item.DistinctName(config_map.name(), names);
    CheckConfigKeys(config_map.data(), "data", item);
    CheckConfigKeys(config_map.binary_data(), "binary_data", item);
  }
  for (int i = 0; i < job.companions_size(); ++i) {
    check.In("companions", i).Present("manager", job.companions(i).manager());
  }
  for (int i = 0; i < job.data().inputs_size(); ++i) {
    check.In("data.inputs", i).Present("uri", job.data().inputs(i).uri());
  }
  for (int i = 0; i < job.data().outputs_size(); ++i) {
    check.In("data.outputs", i).Present("uri", job.data().outputs(i).uri());
  }
}

}  // namespace

void CheckJob(v1::Job& job, const Limits& limits, Report& report) {
  const Checker check(report);
  // A container may take a few bytes in a request, and takes many kilobytes while it is written.
  constexpr int kMostContainers = 16'384;
  int containers = 0;
  for (const v1::TaskGroup& group : job.groups())
    containers += group.init_containers_size() + group.containers_size();
  if (containers > kMostContainers) {
    check.Refuse(Code::kLimitExceeded, "groups",
                 absl::StrCat("the job has ", containers, " containers, more than the limit of ",
                              kMostContainers),
                 "use replicas or an array for containers that are alike");
  }
  check.NoNul("name", job.name());
  CheckNameSizes(job, check);
  CheckLifeCycle(job, limits, check);
  CheckAttachments(job, check);
  CheckSubmitFolder(job, check);
  if (job.groups().empty()) {
    check.Refuse(Code::kMissingField, "groups", "the job has no group",
                 "add one, such as groups: [{containers: [{command: [hostname]}]}]");
  } else if (std::all_of(job.groups().begin(), job.groups().end(),
                         [](const v1::TaskGroup& group) { return group.auxiliary(); })) {
    check.Refuse(Code::kConflict, "groups[0].auxiliary", "every group only serves the others",
                 "clear this on the group that does the work");
  }
  absl::flat_hash_set<absl::string_view> names;
  for (int i = 0; i < job.groups_size(); ++i) {
    if (job.groups_size() > 1) check.In("groups", i).DistinctName(job.groups(i).name(), names);
    CheckGroup(job, i, limits, report);
  }
}

}  // namespace jobglot
