#include "translators/batch/site/other_resources.h"

#include <map>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/batch/header/spellings.h"
#include "translators/batch/header/values.h"
#include "translators/batch/site/demand.h"
#include "translators/batch/site/section.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/profile.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/launch/container_settings.h"

namespace jobglot::batch {
namespace {

// The first container's entry for the resource, which is where a finding belongs.
std::string OtherField(const v1::Job& job, int group, const std::string& name) {
  const v1::TaskGroup& owner = job.groups(group);
  for (const bool init : {false, true}) {
    const auto& containers = init ? owner.init_containers() : owner.containers();
    for (int i = 0; i < containers.size(); ++i) {
      const ContainerId id = {group, i, init};
      if (containers[i].resources().other().contains(name))
        return id.Field(JoinPath("resources.other", name));
      if (containers[i].limits().other().contains(name))
        return id.Field(JoinPath("limits.other", name));
    }
  }
  return ContainerId{group}.Field("resources.other");
}

v1::Impact ImpactOfUnreserved(const std::string& name, bool may_have_any) {
  // Ray's labels for nodes, such as "node:10.0.0.1", are no devices.
  if (absl::StrContains(name, ':')) return v1::IMPACT_HANDLING;
  return IsHugePages(name) || may_have_any ? v1::IMPACT_PREREQUISITE : v1::IMPACT_RESULT;
}

// Jobglot passes only NVIDIA's usual GPUs into a container.
bool HidesDevices(const v1::TaskGroup& group, const launch::ContainerSettings& site) {
  return site.runtime != launch::ContainerRuntime::kNone && site.flags.empty() &&
         absl::c_any_of(group.containers(), [](const v1::Container& container) {
           return !container.image().empty() && !IsEnteredByManager(container);
         });
}

void ReportMapped(const std::string& name, const std::string& gres, const std::string& field,
                  const v1::TaskGroup& group, const Destination& to, Report& report) {
  const std::string said = absl::StrCat(
      Quoted(name), gres == kNoGres ? " needs no reserving" : " is the gres " + Quoted(gres),
      ByProfile(*to.profile));
  if (!HidesDevices(group, to.site.containers)) return report.Add(Code::kRenamed, field, said);
  report.Add({Code::kHostDependency, v1::IMPACT_PREREQUISITE}, field,
             absl::StrCat(said, ", but no flag passes the device into the container"),
             absl::StrCat(
                 "set ", to.manager,
                 ".container_flags in the profile, such as [--rocm] or [--bind, /dev/infiniband]"));
}

}  // namespace

GresCounts GresFor(const v1::Job& job, int group, const Demand& demand, const Destination& to,
                   bool may_have_any, Report& report) {
  const std::map<std::string, std::string>& names = to.site.gres;
  GresCounts counts;
  for (const auto* other : SortedEntries(demand.resources.other())) {
    const std::string& name = other->first;
    const std::string field = OtherField(job, group, name);
    const Quantity count = ParseUnits(other->second).value_or(Quantity{});
    const auto mapped = names.find(name);
    const bool is_gres =
        IsPlainName(name) && name != "gpu" && (IsReadFrom(job, to.manager) || !IsHugePages(name));
    if (!is_gres && count.value == 0) {
      report.Add(Code::kConverted, field, "a count of zero needs no directive");
    } else if (!is_gres && mapped == names.end()) {
      report.Add({Code::kNameUnmapped, ImpactOfUnreserved(name, may_have_any)}, field,
                 absl::StrCat(to.title, "'s name for ", Quoted(name),
                              " is not known, so it is not reserved"),
                 absl::StrCat("map it under ", to.manager,
                              ".gres in a profile, to the site's name for it or to none"));
    } else {
      const std::string& gres = mapped == names.end() ? name : mapped->second;
      if (mapped != names.end()) ReportMapped(name, gres, field, job.groups(group), to, report);
      if (mapped != names.end() && gres == kNoGres) continue;
      if (count.rounded) {
        report.Add(Code::kValueRounded, field,
                   absl::StrCat("this is rounded up to ", count.value, ", as ", to.title,
                                " counts whole units"));
      }
      counts[gres] = SaturatingAdd(counts[gres], count.value);
    }
  }
  return counts;
}

}  // namespace jobglot::batch
