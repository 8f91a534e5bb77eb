#include "translators/emulation/survey/site_software.h"

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/core/chars.h"
#include "translators/core/job_fields.h"
#include "translators/emulation/survey/job_script.h"
#include "translators/shell/wrappers.h"

namespace jobglot::emulation {
namespace {

bool Covers(const ModuleImage& entry, absl::string_view module) {
  return absl::c_any_of(entry.modules,
                        [&](const std::string& known) { return shell::IsWithin(module, known); });
}

// Finds the entries of a profile's `paths` that a job needs.
class ClaimFinder {
 public:
  struct Need {
    const std::pair<const std::string, std::string>* entry;
    std::string field;
    int line;
  };

  explicit ClaimFinder(const Profile& profile) : profile_(profile) {}

  // Looks at each absolute path in the text, which may be in any language.
  void Search(absl::string_view text, absl::string_view field, int line = 0) {
    static constexpr CharSet kPathEnds(" \t\n=:,;\"'`()<>|&{}[]");
    constexpr size_t kLongestPath = 512;
    while (!profile_.paths.empty() && absl::StrContains(text, '/')) {
      text.remove_prefix(kPathEnds.RunIn(text));
      absl::string_view word = text.substr(0, kPathEnds.RunOutside(text));
      text.remove_prefix(word.size());
      // As in -I/opt/include and ${DIR:-/data}.
      if (absl::StartsWith(word, "-") && word.find('/') <= 2) word.remove_prefix(word.find('/'));
      if (!absl::StartsWith(word, "/")) continue;
      const auto* entry = FindPathClaim(&profile_, word.substr(0, kLongestPath));
      if (entry != nullptr && found_.insert(entry).second)
        needs_.push_back({entry, std::string(field), line});
    }
  }

  void SearchLines(absl::string_view text, absl::string_view field, bool has_lines) {
    int number = 0;
    for (const absl::string_view line : absl::StrSplit(text, '\n')) {
      ++number;
      if (!absl::StartsWith(absl::StripLeadingAsciiWhitespace(line), "#"))
        Search(line, field, has_lines ? number : 0);
    }
  }

  // Finds the paths that the script puts together.
  void SearchCommand(const shell::Command& command, absl::string_view field) {
    if (command.folders.current != folder_) {
      folder_ = std::string(command.folders.current);
      Search(folder_, field, command.line);
    }
    for (const auto words : {command.assignments, command.words, command.inputs, command.outputs}) {
      for (const shell::Word& word : words) {
        Search(word.value, field, command.line);
        if (absl::StrContains(word.value, '/') && word.value.front() != '/')
          Search(command.folders.Resolve(word.value), field, command.line);
      }
    }
  }

  void SearchFields(const v1::Job& job, const JobScript& script) {
    const v1::Container& container = job.groups(0).containers(0);
    const shell::Folders start = {script.start_folder(), script.start_folder()};
    Search(script.start_folder(), ContainerId().Field("working_directory"));
    Search(job.submit_directory(), "submit_directory");
    for (const std::string* log : {&job.logs().output(), &job.logs().error()}) {
      if (!log->empty()) Search(start.Resolve(*log), "logs");
    }
    for (const std::string& argument : container.args()) Search(argument, script.field());
    for (const v1::EnvVar& variable : container.env()) Search(variable.value(), script.field());
  }

  const std::vector<Need>& needs() const { return needs_; }

 private:
  const Profile& profile_;
  // Where the last command ran.
  std::string folder_;
  absl::flat_hash_set<const void*> found_;
  std::vector<Need> needs_;
};

}  // namespace

void MapSiteSoftware(v1::Job& job, const SourceManager& manager,
                     absl::Span<const OptionText> options, const Profile& profile, Report& report) {
  const JobScript script(job, manager, nullptr);
  ClaimFinder claims(profile);
  claims.SearchFields(job, script);
  for (const auto& [field, text] : options) claims.Search(text, field);
  std::vector<std::string> modules;
  int modules_line = 0;
  const shell::ScanResult scan = script.Scan([&](const shell::Command& command) {
    for (const shell::Word* module : ModulesLoadedBy(command)) {
      if (modules.empty()) modules_line = command.line;
      modules.push_back(module->value);
    }
    if (!profile.paths.empty()) claims.SearchCommand(command, script.field());
  });
  claims.SearchLines(script.text(), script.field(), /*has_lines=*/true);
  for (const v1::File& file : job.files())
    claims.SearchLines(file.content(), script.field(), /*has_lines=*/false);

  v1::TaskGroup& group = *job.mutable_groups(0);
  v1::Container& container = *group.mutable_containers(0);
  const auto image = absl::c_find_if(profile.modules, [&](const ModuleImage& entry) {
    return absl::c_all_of(modules,
                          [&](const std::string& module) { return Covers(entry, module); });
  });
  if (!modules.empty() && !scan.stopped_at && container.image().empty() &&
      image != profile.modules.end()) {
    container.set_image(image->image);
    container.add_spellings(std::string(manager.modules_in_image));
    report.AddAtLine(Code::kDefaultApplied, script.field(), modules_line,
                     absl::StrCat("the image ", Quoted(image->image), " stands in for the modules",
                                  ByProfile(profile)));
  }
  for (const auto& [entry, field, line] : claims.needs()) {
    const auto& [folder, claim] = *entry;
    if (!MountClaim(claim, folder, group, container)) continue;
    report.AddAtLine(Code::kDefaultApplied, field, line,
                     absl::StrCat("the claim ", Quoted(claim), " is mounted at ", Quoted(folder),
                                  ByPathEntry(profile, folder)));
  }
}

}  // namespace jobglot::emulation
