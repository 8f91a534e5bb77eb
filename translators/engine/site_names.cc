#include "translators/engine/site_names.h"

#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "translators/core/job_fields.h"
#include "translators/emulation/whole_nodes.h"
#include "translators/engine/images.h"

namespace jobglot {
namespace {

// Whether the target has a place for the field, and no manager's native settings state it.
bool TakesDefault(const v1::Job& job, absl::string_view field, const BackendTraits& target,
                  const Registry& backends) {
  return !absl::c_linear_search(target.unsupported.fields(), field) &&
         !IsStatedNatively(job, field, backends);
}

void AddDefaultNames(v1::Job& job, const Profile& profile, const BackendTraits& target,
                     const Registry& backends, Report& report) {
  if (!profile.default_namespace.empty() && job.namespace_().empty() &&
      TakesDefault(job, "namespace", target, backends)) {
    v1::Overrides names;
    names.set_namespace_(profile.default_namespace);
    SetNames(names, /*source=*/nullptr, backends, job, report);
    report.Add(Code::kDefaultApplied, "namespace",
               absl::StrCat("the namespace is ", Quoted(job.namespace_()), ByProfile(profile)));
  }
  // A batch manager's writer adds the queue itself, after the defaults of its own section.
  if (!profile.default_queue.empty() && !target.allocates_nodes() && job.queue().empty() &&
      TakesDefault(job, "queue", target, backends)) {
    job.set_queue(profile.default_queue);
    report.Add(Code::kDefaultApplied, "queue",
               absl::StrCat("the queue is ", Quoted(job.queue()), ByProfile(profile)));
  }
}

void MountPart(const std::string& volume, absl::string_view part, v1::TaskGroup& group) {
  for (auto* containers : {group.mutable_init_containers(), group.mutable_containers()}) {
    for (v1::Container& container : *containers) {
      for (v1::Mount& mount : *container.mutable_mounts()) {
        if (mount.volume() != volume) continue;
        mount.set_sub_path(
            absl::StrCat(part, mount.sub_path().empty() ? "" : "/", mount.sub_path()));
      }
    }
  }
}

void ClaimHostPaths(v1::Job& job, const Profile& profile, Report& report) {
  for (int g = 0; g < job.groups_size(); ++g) {
    v1::TaskGroup& group = *job.mutable_groups(g);
    for (int i = 0; i < group.volumes_size(); ++i) {
      const std::string path = PlainPath(group.volumes(i).host().path());
      const auto* entry = FindPathClaim(&profile, path);
      if (entry == nullptr) continue;
      const auto& [root, claim] = *entry;
      group.mutable_volumes(i)->mutable_claim()->set_name(claim);
      if (path != root) MountPart(group.volumes(i).name(), path.substr(root.size() + 1), group);
      report.Add(Code::kConverted, JoinPath(GroupField(g), "volumes", i),
                 absl::StrCat(Quoted(path), " is mounted from the claim ", Quoted(claim),
                              ByPathEntry(profile, root)));
    }
  }
}

}  // namespace

bool IsStatedNatively(const v1::Job& job, absl::string_view field, const Registry& backends) {
  return absl::c_any_of(backends.all(), [&](const auto& backend) {
    return backend->format.states_natively && backend->format.states_natively(job, field);
  });
}

void SetNames(const v1::Overrides& names, const Backend* source, const Registry& backends,
              v1::Job& job, Report& report) {
  for (const auto& backend : backends.all()) {
    if (backend->format.follow_overrides)
      backend->format.follow_overrides(names, source == nullptr ? nullptr : &source->traits, job,
                                       report);
  }
  if (!names.name().empty()) job.set_name(names.name());
  if (!names.namespace_().empty()) job.set_namespace_(names.namespace_());
  if (!names.queue().empty()) job.set_queue(names.queue());
  for (const auto& [key, value] : names.labels()) (*job.mutable_labels())[key] = value;
}

// A job may list several queues, with commas between.
void RenameQueues(v1::Job& job, const Profile& profile, bool to_site, Report& report) {
  if (profile.queues.empty() || job.queue().empty()) return;
  std::vector<std::string> names = absl::StrSplit(job.queue(), ',');
  for (std::string& name : names) {
    const auto entry = absl::c_find_if(profile.queues, [&](const auto& each) {
      return (to_site ? each.first : each.second) == name;
    });
    if (entry != profile.queues.end()) name = to_site ? entry->second : entry->first;
  }
  const std::string renamed = absl::StrJoin(names, ",");
  if (renamed == job.queue()) return;
  report.Add(Code::kRenamed, "queue",
             absl::StrCat("the queue ", Quoted(job.queue()), " becomes ", Quoted(renamed),
                          ByProfile(profile)));
  job.set_queue(renamed);
}

void CheckProfileSuits(const Profile& profile, const Backend& target, Report& report) {
  if (target.traits.is_neutral() || profile.sections.empty() ||
      profile.sections.contains(target.section_name()) ||
      (profile.cluster != nullptr && profile.cluster->contains(target.section_name())))
    return;
  std::vector<absl::string_view> others;
  others.reserve(profile.sections.size());
  for (const auto& [name, section] : profile.sections) others.emplace_back(name);
  absl::c_sort(others);
  report.AddAt(
      Code::kSettingIgnored, {"profile"},
      absl::StrCat("profile ", Quoted(profile.name), " has sections only for ",
                   absl::StrJoin(others, " and "), ", which do not apply to ", target.name()),
      "choose the profile of the site that the job goes to");
}

void LeaveSite(v1::Job& job, const Profile& source, Report& report) {
  RenameQueues(job, source, false, report);
  ClaimHostPaths(job, source, report);
  NameImagesCommonly(job, source, report);
}

void EnterSite(v1::Job& job, const Profile* source, const Context& destination,
               const BackendTraits& target, const Registry& backends, Report& report) {
  const Profile* site = destination.profile;
  if (site != nullptr) {
    RenameQueues(job, *site, /*to_site=*/true, report);
    AddDefaultNames(job, *site, target, backends, report);
  }
  if (target.allocates_nodes()) return;
  // In the format that a job came from, its host paths mean what they say.
  if (site != nullptr && !IsReadFrom(job, target.name)) ClaimHostPaths(job, *site, report);
  if (const Profile* sized = site != nullptr && site->node ? site : source;
      sized != nullptr && sized->node)
    emulation::SizeWholeNodes(job, *sized, destination.limits, report);
  if (target.replica != ReplicaKind::kUnknown) emulation::ReportUnsizedNodes(job, report);
}

}  // namespace jobglot
