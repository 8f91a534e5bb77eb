#include "translators/backends/kubernetes/schedule.h"

#include <array>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "translators/core/chars.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::kubernetes {
namespace {

// In the order of v1::Overlap.
constexpr std::array<absl::string_view, 3> kConcurrencyPolicies = {"Allow", "Forbid", "Replace"};

constexpr std::array<absl::string_view, 7> kCronMacros = {
    "@yearly", "@annually", "@monthly", "@weekly", "@daily", "@midnight", "@hourly"};

struct CronField {
  int lowest;
  int highest;
  // Of three letters each, from the lowest value on.
  absl::string_view names = "";
};

constexpr std::array<CronField, 5> kCronFields = {{
    {0, 59},
    {0, 23},
    {1, 31},
    {1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"},
    {0, 6, "sun mon tue wed thu fri sat"},
}};

// Negative if the field has no such value.
int CronValue(absl::string_view text, const CronField& field) {
  int value = field.lowest;
  for (const absl::string_view name : absl::StrSplit(field.names, ' ', absl::SkipEmpty())) {
    if (absl::EqualsIgnoreCase(name, text)) return value;
    ++value;
  }
  return absl::SimpleAtoi(text, &value) && value >= field.lowest && value <= field.highest ? value
                                                                                           : -1;
}

bool IsCronRange(absl::string_view text, const CronField& field) {
  if (const size_t slash = text.find('/'); slash != absl::string_view::npos) {
    int step = 0;
    if (!absl::SimpleAtoi(text.substr(slash + 1), &step) || step < 1) return false;
    text = text.substr(0, slash);
  }
  if (text == "*" || text == "?") return true;
  const size_t hyphen = text.find('-');
  const int first = CronValue(text.substr(0, hyphen), field);
  return first >= 0 &&
         (hyphen == absl::string_view::npos || CronValue(text.substr(hyphen + 1), field) >= first);
}

bool IsCron(absl::string_view text) {
  if (absl::StartsWith(text, "@every ") || absl::c_linear_search(kCronMacros, text)) return true;
  const std::vector<absl::string_view> words =
      absl::StrSplit(text, absl::ByAnyChar(" \t\n"), absl::SkipEmpty());
  return absl::c_equal(words, kCronFields, [](absl::string_view word, const CronField& field) {
    return absl::c_all_of(absl::StrSplit(word, ','),
                          [&](absl::string_view range) { return IsCronRange(range, field); });
  });
}

// Only the form: which zones exist is known to the cluster.
bool IsTimeZone(absl::string_view text) {
  return !absl::EqualsIgnoreCase(text, "Local") && CharSet::AlnumAnd("/_+-").HasAll(text);
}

}  // namespace

void ReadSchedule(const document::Cursor& spec, v1::Schedule& schedule) {
  schedule.set_cron(pod::TakeRequired(spec, "schedule", "schedule"));
  schedule.set_time_zone(pod::TakeText(spec, "timeZone", "schedule.time_zone"));
  schedule.set_overlap(static_cast<v1::Overlap>(
      pod::TakeChoice(spec, "concurrencyPolicy", kConcurrencyPolicies, "schedule.overlap")));
}

document::Node WriteSchedule(const v1::Schedule& schedule, Report& report) {
  if (!IsCron(schedule.cron())) {
    pod::RefuseText(
        "a schedule", schedule.cron(),
        "write minute, hour, day, month and weekday (0 to 6), or a macro such as @daily",
        "schedule.cron", report);
  }
  if (!IsTimeZone(schedule.time_zone())) {
    pod::RefuseText("a time zone", schedule.time_zone(), "use an IANA name such as Europe/Paris",
                    "schedule.time_zone", report);
  }
  document::Node spec = pod::MapOf("schedule", schedule.cron());
  pod::AddText(spec, "timeZone", schedule.time_zone());
  if (schedule.overlap() != v1::OVERLAP_UNSPECIFIED) {
    spec.Add("concurrencyPolicy", kConcurrencyPolicies.at(schedule.overlap() - 1));
  }
  return spec;
}

}  // namespace jobglot::kubernetes
