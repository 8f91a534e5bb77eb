#include "translators/engine/run_time_environment.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/emulation/facts.h"

namespace jobglot {
namespace {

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

// Asks each backend whether it names replicas so. A job's only replica is "localhost" to all.
auto HostListTest(const Registry& backends) {
  return [&backends](absl::string_view hosts, absl::string_view job_name) {
    return hosts == "localhost" || absl::c_any_of(backends.all(), [&](const auto& backend) {
             return backend->format.is_host_list && backend->format.is_host_list(hosts, job_name);
           });
  };
}

}  // namespace

void PackEnvironment(v1::Job& job, const Backend& target, const Catalog& catalog,
                     const Context& context, Report& report) {
  emulation::ReportStaleFacts(job, HostListTest(catalog.backends), report);
  for (const auto& backend : catalog.backends.all()) {
    if (backend->emulation.carry_natives && backend->name() != job.written_for())
      backend->emulation.carry_natives(job, target.traits, report);
  }
  if (job.written_for() == target.name()) {
    const Emulation& own = target.emulation;
    if (!own.is_needed_at_home || !own.is_needed_at_home(job, context)) return;
    own.pack(job, target.traits, context, report);
    SetWrittenFor("", job);
  } else if (const Backend* origin = catalog.backends.Find(job.written_for())) {
    if (origin->emulation.pack) origin->emulation.pack(job, target.traits, context, report);
  } else if (catalog.plugins.contains(job.written_for())) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, "written_for",
               absl::StrCat("the job is written for ", job.written_for(),
                            ", whose variables and commands are not provided on ", target.name()),
               "read JOBGLOT_RANK, JOBGLOT_ARRAY_INDEX and their like instead");
  } else if (!job.written_for().empty()) {
    report.Add(Code::kFieldDropped, "written_for",
               absl::StrCat("there is no backend ", Quoted(job.written_for()),
                            ", so its variables and commands cannot be provided"),
               SuggestName(job.written_for(), FormatNames(catalog)));
  }
  CheckPacked(job, report);
  // Packing may have given the job what it needs from the target's own variables.
  if (job.written_for() != target.name()) emulation::AddFacts(job);
}

void UnpackEnvironment(v1::Job& job, const Backend& source, const Registry& backends,
                       Report& report) {
  emulation::UnpackFacts(job, HostListTest(backends), report);
  for (const auto& backend : backends.all()) {
    const bool already_its_own = backend.get() == &source && !job.written_for().empty();
    if (!already_its_own && backend->emulation.unpack && backend->emulation.unpack(job, report)) {
      job.set_written_for(backend->name());
      return;
    }
  }
}

}  // namespace jobglot
