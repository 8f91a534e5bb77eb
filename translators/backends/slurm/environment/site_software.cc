#include "translators/backends/slurm/environment/site_software.h"

#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/core/job_fields.h"

namespace jobglot::slurm {
namespace {

bool Covers(const ModuleImage& entry, absl::string_view module) {
  return absl::c_any_of(entry.modules, [&](const std::string& known) {
    return module == known || absl::StartsWith(module, known + "/");
  });
}

void MapModules(v1::Container& container, const std::vector<ScriptLine>& lines,
                const Profile& profile, Report& report) {
  std::vector<absl::string_view> loaded;
  int first_line = 0;
  for (const ScriptLine& line : lines) {
    for (const absl::string_view module : ModulesLoadedBy(line)) loaded.push_back(module);
    if (first_line == 0 && !loaded.empty()) first_line = line.number;
  }
  if (loaded.empty() || !container.image().empty()) return;
  for (const ModuleImage& entry : profile.modules) {
    if (!absl::c_all_of(loaded, [&](absl::string_view module) { return Covers(entry, module); }))
      continue;
    container.set_image(entry.image);
    container.add_spellings(std::string(spelling::kModulesInImage));
    report.AddAtLine(Code::kDefaultApplied, ContainerId().Field("script"), first_line,
                     absl::StrCat("the image ", Quoted(entry.image), " stands in for the modules",
                                  ByProfile(profile)));
    return;
  }
}

// `line` is zero for the working directory.
void MountClaimOf(absl::string_view path, int line, v1::TaskGroup& group, const Profile& profile,
                  Report& report) {
  const auto* entry = FindPathClaim(&profile, path);
  if (entry == nullptr) return;
  const std::string& folder = entry->first;
  if (!MountClaim(entry->second, folder, group, *group.mutable_containers(0))) return;
  report.AddAtLine(Code::kDefaultApplied,
                   ContainerId().Field(line == 0 ? "working_directory" : "script"), line,
                   absl::StrCat("the claim ", Quoted(entry->second), " is mounted at ",
                                Quoted(folder), ByPathEntry(profile, folder)));
}

}  // namespace

void MapSiteSoftware(v1::Job& job, const std::vector<ScriptLine>& lines, const Profile& profile,
                     Report& report) {
  v1::TaskGroup& group = *job.mutable_groups(0);
  MapModules(*group.mutable_containers(0), lines, profile, report);
  MountClaimOf(group.containers(0).working_directory(), 0, group, profile, report);
  for (const ScriptLine& line : lines) {
    for (const absl::string_view word : line.words) {
      for (const absl::string_view path : absl::StrSplit(word, absl::ByAnyChar("=:,"))) {
        MountClaimOf(path, line.number, group, profile, report);
      }
    }
  }
}

}  // namespace jobglot::slurm
