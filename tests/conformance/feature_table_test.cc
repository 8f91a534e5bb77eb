// Writes docs/formats/features.md from what really becomes of each feature.
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "tests/conformance/features.h"
#include "tests/conformance/trip.h"
#include "tests/support/testing.h"

namespace jobglot::testing {
namespace {

constexpr absl::string_view kIntroduction = R"(# Features by backend

The conformance suite generates this table. It writes each feature in each format, with no profile, and reads it back.
A [profile](../profiles/README.md) carries several that are dropped here, such as GPU models, whole nodes and data inputs.

| Entry | Meaning |
| --- | --- |
| exact | It is read back as it was written. |
| converted | It is carried in another form, and the job does the same. A note says how. |
| differs | It is carried, but does not act in quite the same way. A warning says how. |
| dropped | All or part of it is left out, with a warning. |
| refused | The job would give another result, lose data or expose something. `allow` accepts that. |
| impossible | The target cannot run such a job at all. |

A warning's [impact](../interfaces/diagnostics.md#impact) follows it. With "handling" the job does the same work, but is placed, charged or
announced otherwise. With "prerequisite" it works only if its image or its site provides something.

)";

// The worst that happens to a value that the feature adds. Names count only if it adds nothing
// else.
Fate FateOfFeature(const Trip& trip, const Trip& base) {
  std::optional<Fate> of_values;
  std::optional<Fate> of_names;
  Fate of_all = Fate::kExact;
  for (const auto& [leaf, fate] : trip.fates) {
    of_all = std::max(of_all, fate);
    if (base.fates.contains(leaf)) continue;
    std::optional<Fate>& worst =
        absl::EndsWith(leaf, "].name") && fate == Fate::kApproximated ? of_names : of_values;
    worst = std::max(worst.value_or(Fate::kExact), fate);
  }
  return of_values.value_or(of_names.value_or(of_all));
}

std::string EntryFor(const Trip& trip, const Trip& base) {
  if (!trip.status.ok()) return "impossible";
  const Fate fate = FateOfFeature(trip, base);
  v1::Impact impact = v1::IMPACT_NONE;
  for (const auto& [leaf, each] : trip.fates) {
    if (each == fate) impact = std::max(impact, trip.ImpactOn(leaf));
  }
  const char* level = impact == v1::IMPACT_HANDLING ? " (handling)" : " (prerequisite)";
  switch (fate) {
    case Fate::kExact:
      return "exact";
    case Fate::kApproximated:
      return impact == v1::IMPACT_NONE ? "converted" : absl::StrCat("differs", level);
    case Fate::kDropped:
      return absl::StrCat("dropped", level);
    case Fate::kRefused:
      return "refused";
    default:
      return "LOST";
  }
}

TEST(FeatureTable, IsUpToDate) {
  const Engine engine;
  const FeatureSet features;
  std::vector<const BackendTraits*> backends;
  std::string heading = "| Feature |";
  std::string rule = "| --- |";
  for (const auto& backend : engine.catalog().backends.all()) {
    if (backend->traits.is_neutral()) continue;
    backends.push_back(&backend->traits);
    absl::StrAppend(&heading, " ", backend->name(), " |");
    rule += " --- |";
  }
  std::string page = absl::StrCat(kIntroduction, heading, "\n", rule, "\n");
  for (const Feature& feature : features.all()) {
    absl::StrAppend(&page, "| ", feature.title, " |");
    for (const BackendTraits* backend : backends) {
      const Trip trip = TakeTrip(engine, features.JobWith({&feature}), *backend);
      const Trip base = TakeTrip(engine, features.JobWith({}), *backend);
      absl::StrAppend(&page, " ", EntryFor(trip, base), " |");
    }
    page += '\n';
  }
  ExpectFileHolds("docs/formats/features.md", page);
}

}  // namespace
}  // namespace jobglot::testing
