#include "translators/engine/environment.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"
#include "translators/emulation/runtime_call.h"
#include "translators/kube/pod/leave_kubernetes.h"
#include "translators/kube/pod/schema.h"

namespace jobglot {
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
bool IsImplied(v1::Fact fact, const v1::Job& job, ContainerId id) {
  if (id.init || job.kind() == v1::JOB_KIND_SERVICE) return false;
  const bool under_runtime =
      id.index == 0 && emulation::RunsUnderRuntime(job.groups(id.group).containers(0));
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

void AddFacts(v1::Job& job) {
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    const bool names_any = Mentions(container, kFactPrefix);
    for (const NeutralFact& each : kNeutralFacts) {
      if (each.fact == v1::FACT_ARRAY_INDEX && !job.has_array()) continue;
      if (!IsImplied(each.fact, job, id) && !(names_any && Mentions(container, each.name)))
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

// Whether the hosts are named as writers name replicas: "localhost", or each "NAME-RANK.DOMAIN".
bool NamesReplicas(absl::string_view hosts) {
  const absl::string_view first = hosts.substr(0, hosts.find(','));
  const size_t dot = first.find('.');
  if (dot == absl::string_view::npos) return hosts == "localhost";
  const absl::string_view domain = first.substr(dot);
  if (!IsDnsLabel(domain.substr(1))) return false;
  int next = 0;
  for (const absl::string_view host : absl::StrSplit(hosts, ',')) {
    // Each part of a job counts from zero again.
    if (absl::EndsWith(host, absl::StrCat("-0", domain))) next = 0;
    if (!absl::EndsWith(host, absl::StrCat("-", next++, domain))) return false;
  }
  return true;
}

// A writer may give a fact that it knows beforehand as a plain value.
bool StandsFor(const v1::EnvVar& variable, const NeutralFact& neutral, absl::string_view job_name,
               int64_t replicas) {
  if (variable.name() != neutral.name) return false;
  if (!variable.has_value()) return variable.fact() == neutral.fact;
  const std::string& value = variable.value();
  switch (neutral.fact) {
    case v1::FACT_RANK:
      return replicas == 1 && value == "0";
    case v1::FACT_SIZE:
      return value == absl::StrCat(replicas);
    case v1::FACT_HOSTS:
      return std::count(value.begin(), value.end(), ',') + 1 == replicas && NamesReplicas(value);
    case v1::FACT_ALL_HOSTS:
      return NamesReplicas(value);
    case v1::FACT_JOB_ID:
      // An array's element has its index after the name.
      return value == job_name || value == job_name.substr(0, job_name.rfind('-'));
    default:
      return false;
  }
}

// Such a value is left behind when someone edits a generated file by hand.
void ReportStaleFacts(const v1::Job& job, Report& report) {
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    const int64_t replicas = ShapeOf(job.groups(id.group)).replicas;
    for (int i = 0; i < container.env_size(); ++i) {
      const v1::EnvVar& variable = container.env(i);
      if (!variable.has_value() || !absl::StartsWith(variable.name(), kFactPrefix)) continue;
      for (const NeutralFact& each : kNeutralFacts) {
        const bool lists = each.fact == v1::FACT_HOSTS || each.fact == v1::FACT_ALL_HOSTS;
        if ((!lists && each.fact != v1::FACT_SIZE) || variable.name() != each.name ||
            StandsFor(variable, each, job.name(), replicas))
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

// Packing turns names and native settings, which may hold anything, into variables and shell text.
void CheckPacked(const v1::Job& job, Report& report) {
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    const auto has_nul = [](const v1::EnvVar& each) {
      return absl::StrContains(each.value(), '\0');
    };
    if (!absl::StrContains(container.wrapper(), '\0') &&
        std::none_of(container.env().begin(), container.env().end(), has_nul))
      return;
    report.Add(Code::kInvalidValue, id.Field(),
               "a name or a native setting that this container must be given holds a NUL character",
               "remove it, or encode the value");
  });
}

// Takes the facts off the end of each `env`, and returns whether there were any.
bool RemoveFacts(v1::Job& job) {
  bool removed = false;
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    const int64_t replicas = ShapeOf(job.groups(id.group)).replicas;
    auto& env = *container.mutable_env();
    for (auto each = kNeutralFacts.rbegin(); each != kNeutralFacts.rend() && !env.empty(); ++each) {
      if (!StandsFor(*env.rbegin(), *each, job.name(), replicas)) continue;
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
void ReportOtherJobsHosts(const v1::Job& job, Report& report) {
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    for (int i = 0; i < container.env_size(); ++i) {
      const v1::EnvVar& variable = container.env(i);
      if (!variable.has_value() || variable.value() == "localhost" ||
          (variable.name() != "JOBGLOT_HOSTS" && variable.name() != "JOBGLOT_ALL_HOSTS"))
        continue;
      const auto hosts = absl::StrSplit(variable.value(), ',');
      const std::string stem = absl::StrCat(job.name(), "-");
      if (std::all_of(hosts.begin(), hosts.end(),
                      [&](absl::string_view host) { return absl::StartsWith(host, stem); }))
        continue;
      report.Add(Code::kSuspiciousValue, id.Field(JoinPath("", "env", i)),
                 absl::StrCat(variable.name(), " names another job's replicas, and is set anew"),
                 "to keep such a list, give it a variable of your own");
    }
  });
}

// Only facts that AddFacts would put back may go; any others are the user's own variables.
void UnpackFacts(v1::Job& job, Report& report) {
  if (!EndsInFact(job)) return;
  // A target may give the runtime fewer facts than AddFacts does.
  if (emulation::RunsUnderRuntime(job)) {
    RemoveFacts(job);
    return;
  }
  v1::Job again = job;
  if (!RemoveFacts(again)) return;
  AddFacts(again);
  if (VariableNames(again) != VariableNames(job)) return;
  ReportOtherJobsHosts(job, report);
  RemoveFacts(job);
  job.clear_written_for();
}

}  // namespace

void PackEnvironment(v1::Job& job, const Backend& target, const Catalog& catalog,
                     const Context& context, Report& report) {
  ReportStaleFacts(job, report);
  // Any job may have pods' native settings. For its own jobs, that backend does this as it packs.
  if (job.written_for() != pod::kManager) pod::LeaveKubernetes(job, target.traits(), report);
  if (job.written_for() == target.traits().name) {
    if (!target.HidesOwnEnvironment(job, context)) return;
    target.PackEnvironment(job, target.traits(), context, report);
    job.clear_written_for();
  } else if (const Backend* origin = catalog.backends.Find(job.written_for())) {
    origin->PackEnvironment(job, target.traits(), context, report);
  } else if (catalog.plugins.contains(job.written_for())) {
    report.Add(
        {Code::kBehaviorDiffers, v1::IMPACT_RESULT}, "written_for",
        absl::StrCat("the job is written for ", job.written_for(),
                     ", whose variables and commands are not provided on ", target.traits().name),
        "read JOBGLOT_RANK, JOBGLOT_ARRAY_INDEX and their like instead");
  } else if (!job.written_for().empty()) {
    report.Add(Code::kFieldDropped, "written_for",
               absl::StrCat("there is no backend ", Quoted(job.written_for()),
                            ", so its variables and commands cannot be provided"),
               SuggestName(job.written_for(), FormatNames(catalog)));
  }
  CheckPacked(job, report);
  AddFacts(job);
}

void UnpackEnvironment(v1::Job& job, const Backend& source, const Registry& backends,
                       Report& report) {
  UnpackFacts(job, report);
  for (const auto& backend : backends.all()) {
    const bool already_its_own = backend.get() == &source && !job.written_for().empty();
    if (!already_its_own && backend->UnpackEnvironment(job, report)) {
      job.set_written_for(backend->traits().name);
      return;
    }
  }
}

}  // namespace jobglot
