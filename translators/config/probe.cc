#include "translators/config/probe.h"

#include <array>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/config/findings.h"
#include "translators/engine/output.h"

namespace jobglot::config {
namespace {

// One job takes all the profile's defaults. The other asks for resources and a GPU model.
std::array<v1::Job, 2> ProbeJobs(const Profile& profile) {
  v1::Job plain;
  plain.set_name("probe");
  v1::TaskGroup& group = *plain.add_groups();
  group.set_name("main");
  v1::Container& container = *group.add_containers();
  container.set_name("main");
  container.add_command("true");

  v1::Job demanding = plain;
  demanding.set_interruptible(true);
  v1::Resources& resources =
      *demanding.mutable_groups(0)->mutable_containers(0)->mutable_resources();
  resources.set_cpu("1");
  resources.set_memory("1Gi");
  resources.set_gpus("1");
  if (!profile.gpu_models.empty()) resources.add_gpu_models(profile.gpu_models.front().model);
  return {std::move(plain), std::move(demanding)};
}

// The managers that the profile has a section for or, if it has no section, all of them.
std::vector<const Backend*> ProbeTargets(const Profile& profile, const Registry& backends) {
  const auto has_section = [&](const std::string& name) { return profile.sections.contains(name); };
  std::vector<const Backend*> targets;
  for (const auto& backend : backends.all()) {
    const BackendTraits& traits = backend->traits;
    if (!traits.is_neutral() && (profile.sections.empty() || has_section(traits.name))) {
      targets.push_back(backend.get());
    }
  }
  return targets;
}

// Whether a queue has room for the probe says nothing about the profile.
bool IsProfilesFault(const v1::Diagnostic& diagnostic) {
  return IsHardError(diagnostic) && diagnostic.code() != InfoOf(Code::kNotAdmissible).name;
}

// What is written must also be read back, and be written again without the profile's help. That
// puts each value that the profile has added to the checks that a job's own values get.
Report TryProbe(v1::Job job, const Backend& target, const Profile& profile,
                const Catalog& catalog) {
  const bool lacks_image = target.traits.needs_image && profile.default_image.empty();
  Input input;
  input.jobs.push_back({std::move(job)});
  Report report;
  const auto documents =
      WriteOutput(input, {&target, {&profile}}, lacks_image ? "probe" : "", catalog, {}, report);
  if (!documents.ok()) return report;
  absl::StatusOr<Input> read = ReadInput(documents->back(), {}, &target, catalog, {}, report);
  if (read.ok()) WriteOutput(*read, {&target}, "", catalog, {}, report).IgnoreError();
  return report;
}

}  // namespace

void Probe(const Profile& profile, const Catalog& catalog, const Place& place, Report& report) {
  for (const Backend* target : ProbeTargets(profile, catalog.backends)) {
    for (v1::Job& job : ProbeJobs(profile)) {
      const Report outcome = TryProbe(std::move(job), *target, profile, catalog);
      const auto fault = absl::c_find_if(outcome.diagnostics(), IsProfilesFault);
      if (fault == outcome.diagnostics().end()) continue;
      const std::string& name = target->name();
      report.AddAt(Code::kInvalidValue, place,
                   absl::StrCat("with this profile, an ordinary job cannot go to ", name, ": ",
                                fault->message()),
                   fault->hint());
      break;
    }
  }
}

}  // namespace jobglot::config
