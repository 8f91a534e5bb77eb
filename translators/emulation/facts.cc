#include "translators/emulation/facts.h"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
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

// Takes the facts off the end of each `env`, and returns whether there were any.
bool RemoveFacts(v1::Job& job, IsHostList is_host_list) {
  bool removed = false;
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    const int64_t replicas = ShapeOf(job.groups(id.group)).replicas;
    auto& env = *container.mutable_env();
    for (auto each = kNeutralFacts.rbegin(); each != kNeutralFacts.rend() && !env.empty(); ++each) {
      if (!StandsFor(*env.rbegin(), *each, job.name(), replicas, is_host_list)) continue;
      env.RemoveLast();
      removed = true;
    }
  });
  return removed;
}

bool EndsInFact(const v1::Job& job) {
  bool found = false;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId /*id*/) {
    found |=
        !container.env().empty() && absl::StartsWith(container.env().rbegin()->name(), kFactPrefix);
  });
  return found;
}

std::vector<absl::string_view> VariableNames(const v1::Job& job) {
  std::vector<absl::string_view> names;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId /*id*/) {
    for (const v1::EnvVar& variable : container.env()) names.emplace_back(variable.name());
    names.emplace_back();
  });
  return names;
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
    const bool names_any = Mentions(container, kFactPrefix);
    const bool under_runtime = id.index == 0 && RunsUnderRuntime(container);
    for (const NeutralFact& each : kNeutralFacts) {
      if (each.fact == v1::FACT_ARRAY_INDEX && !job.has_array()) continue;
      if (!IsImplied(each.fact, job, id, under_runtime) &&
          !(names_any && Mentions(container, each.name)))
        continue;
      if (std::any_of(container.env().begin(), container.env().end(),
                      [&](const v1::EnvVar& own) { return own.name() == each.name; })) {
        continue;
      }
      v1::EnvVar& variable = *container.add_env();
      variable.set_name(each.name.data(), each.name.size());
      variable.set_fact(each.fact);
    }
  });
}

void UnpackFacts(v1::Job& job, IsHostList is_host_list, Report& report) {
  if (!EndsInFact(job)) return;
  // A target may give the runtime fewer facts than AddFacts does.
  if (RunsUnderRuntime(job)) {
    RemoveFacts(job, is_host_list);
    return;
  }
  v1::Job again = job;
  if (!RemoveFacts(again, is_host_list)) return;
  AddFacts(again);
  if (VariableNames(again) != VariableNames(job)) return;
  ReportOtherJobsHosts(job, is_host_list, report);
  RemoveFacts(job, is_host_list);
  job.clear_written_for();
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
