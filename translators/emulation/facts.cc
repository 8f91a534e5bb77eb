#include "translators/emulation/facts.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/shape.h"
#include "translators/emulation/runtime_call.h"

namespace jobglot::emulation {
namespace {

struct NeutralFact {
  absl::string_view name;
  v1::Fact fact;
};

constexpr absl::string_view kFactPrefix = "JOBGLOT_";
constexpr auto kNeutralFacts = std::to_array<NeutralFact>({
    {"JOBGLOT_RANK", v1::FACT_RANK},
    {"JOBGLOT_SIZE", v1::FACT_SIZE},
    {"JOBGLOT_HOSTS", v1::FACT_HOSTS},
    {"JOBGLOT_ALL_HOSTS", v1::FACT_ALL_HOSTS},
    {"JOBGLOT_ARRAY_INDEX", v1::FACT_ARRAY_INDEX},
    {"JOBGLOT_JOB_ID", v1::FACT_JOB_ID},
});

// Whether a program could not do its part without the fact, even if the job's text never names it.
bool IsImplied(v1::Fact fact, const v1::Job& job, ContainerId id, bool under_runtime) {
  if (id.init || job.kind() == v1::JOB_KIND_SERVICE) return false;
  if (fact == v1::FACT_RANK && under_runtime && job.groups_size() > 1) return true;
  switch (fact) {
    case v1::FACT_ARRAY_INDEX:
      return job.has_array();
    case v1::FACT_ALL_HOSTS:
      return job.groups_size() > 1;
    case v1::FACT_JOB_ID:
      return under_runtime;
    default:
      return ShapeOf(job.groups(id.group)).replicas > 1;
  }
}

// A writer may give a fact that it knows beforehand as a plain value.
bool StandsFor(const v1::EnvVar& variable, const NeutralFact& neutral, absl::string_view job_name,
               int64_t replicas, IsHostList is_host_list) {
  if (variable.name() != neutral.name) return false;
  if (!variable.has_value()) return variable.fact() == neutral.fact;
  const std::string& value = variable.value();
  switch (neutral.fact) {
    case v1::FACT_RANK:
      return replicas == 1 && value == "0";
    case v1::FACT_SIZE:
      return value == absl::StrCat(replicas);
    case v1::FACT_HOSTS:
      return std::count(value.begin(), value.end(), ',') + 1 == replicas && is_host_list(value, "");
    case v1::FACT_ALL_HOSTS:
      return is_host_list(value, "");
    case v1::FACT_JOB_ID:
      // An array's element has its index after the name.
      return value == job_name || value == job_name.substr(0, job_name.rfind('-'));
    default:
      return false;
  }
}

// The number of the container's variables that stand before the facts at the end of `env`.
int CountOwnVariables(const v1::Job& job, const v1::Container& container, ContainerId id,
                      IsHostList is_host_list) {
  const int64_t replicas = ShapeOf(job.groups(id.group)).replicas;
  int own = container.env_size();
  for (auto each = kNeutralFacts.rbegin(); each != kNeutralFacts.rend() && own > 0; ++each) {
    if (StandsFor(container.env(own - 1), *each, job.name(), replicas, is_host_list)) --own;
  }
  return own;
}

using NeutralFacts = absl::InlinedVector<NeutralFact, kNeutralFacts.size()>;

// Those that the container needs, and that are not among its first `own` variables.
NeutralFacts MissingFacts(const v1::Job& job, const v1::Container& container, ContainerId id,
                          int own) {
  const bool names_any = Mentions(container, kFactPrefix);
  const bool under_runtime = id.index == 0 && RunsUnderRuntime(container);
  NeutralFacts missing;
  for (const NeutralFact& each : kNeutralFacts) {
    if (each.fact == v1::FACT_ARRAY_INDEX && !job.has_array()) continue;
    const bool is_needed = IsImplied(each.fact, job, id, under_runtime) ||
                           (names_any && Mentions(container, each.name));
    const auto is_it = [&](const v1::EnvVar& variable) { return variable.name() == each.name; };
    if (is_needed && std::none_of(container.env().begin(), container.env().begin() + own, is_it))
      missing.push_back(each);
  }
  return missing;
}

// Whether the variables after the first `own` are just those that AddFacts would add.
bool EndsAsWritten(const v1::Job& job, const v1::Container& container, ContainerId id, int own) {
  const NeutralFacts missing = MissingFacts(job, container, id, own);
  return std::equal(container.env().begin() + own, container.env().end(), missing.begin(),
                    missing.end(),
                    [](auto& variable, auto& fact) { return variable.name() == fact.name; });
}

// Either the job was renamed by hand, or its list of hosts was.
void ReportOtherJobsHosts(const v1::Job& job, IsHostList is_host_list, Report& report) {
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    for (int i = 0; i < container.env_size(); ++i) {
      const v1::EnvVar& variable = container.env(i);
      if (!variable.has_value() ||
          (variable.name() != "JOBGLOT_HOSTS" && variable.name() != "JOBGLOT_ALL_HOSTS") ||
          is_host_list(variable.value(), job.name()))
        continue;
      report.Add(Code::kSuspiciousValue, id.Field(JoinPath("", "env", i)),
                 absl::StrCat(variable.name(), " names another job's replicas, and is set anew"),
                 "to keep such a list, give it a variable of your own");
    }
  });
}

}  // namespace

void AddFacts(v1::Job& job) {
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    for (const NeutralFact& each : MissingFacts(job, container, id, container.env_size()))
      AppendVariable(container, each.name).set_fact(each.fact);
  });
}

void UnpackFacts(v1::Job& job, IsHostList is_host_list, Report& report) {
  std::vector<int> own_counts;
  bool has_facts = false;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    own_counts.push_back(CountOwnVariables(job, container, id, is_host_list));
    has_facts |= own_counts.back() < container.env_size();
  });
  if (!has_facts) return;
  // A target may give the runtime fewer facts than AddFacts does.
  if (!RunsUnderRuntime(job)) {
    bool as_written = true;
    ForEachContainer(job, [&, own = own_counts.begin()](auto& container, ContainerId id) mutable {
      as_written &= EndsAsWritten(job, container, id, *own++);
    });
    if (!as_written) return;
    ReportOtherJobsHosts(job, is_host_list, report);
    job.clear_written_for();
  }
  auto own = own_counts.begin();
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId /*id*/) {
    container.mutable_env()->erase(container.env().begin() + *own++, container.env().end());
  });
}

void ReportStaleFacts(const v1::Job& job, IsHostList is_host_list, Report& report) {
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    const int64_t replicas = ShapeOf(job.groups(id.group)).replicas;
    for (int i = 0; i < container.env_size(); ++i) {
      const v1::EnvVar& variable = container.env(i);
      if (!variable.has_value() || !absl::StartsWith(variable.name(), kFactPrefix)) continue;
      for (const NeutralFact& each : kNeutralFacts) {
        const bool lists = each.fact == v1::FACT_HOSTS || each.fact == v1::FACT_ALL_HOSTS;
        if ((!lists && each.fact != v1::FACT_SIZE) || variable.name() != each.name ||
            StandsFor(variable, each, job.name(), replicas, is_host_list))
          continue;
        report.Add(Code::kSuspiciousValue, id.Field(JoinPath("", "env", i)),
                   absl::StrCat(each.name,
                                " has a fixed value that does not fit the job's replicas, of "
                                "which there are ",
                                replicas),
                   "remove the variable, and it is set anew");
      }
    }
  });
}

}  // namespace jobglot::emulation
