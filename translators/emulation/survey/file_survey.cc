#include "translators/emulation/survey/file_survey.h"

#include <array>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"
#include "translators/core/job_fields.h"
#include "translators/core/printable.h"
#include "translators/core/shape.h"
#include "translators/emulation/survey/storage.h"
#include "translators/shell/wrappers.h"

namespace jobglot::emulation {
namespace {

using shell::IsAmong;
using shell::Use;

// Folders that every image has, and those where images keep their own software.
constexpr shell::WordList kSystemFolders =
    "/bin /sbin /usr /lib /lib64 /etc /dev /proc /sys /tmp /var /run";
constexpr shell::WordList kImageFolders = "/app /opt /workspace";

// On a cluster's node too, what is written here is no result.
constexpr auto kTemporaryFolders = std::to_array<absl::string_view>(
    {"/dev", "/proc", "/sys", "/tmp", "/run", "/var/tmp", "/var/run", "/var/lock", "/local",
     "/lscratch", "/localscratch", "/scratch/local"});

// The variables in which sites commonly give each user a lasting folder.
constexpr shell::WordList kSiteFolderVariables =
    "SCRATCH SCRATCHDIR SCRATCH_DIR PSCRATCH CSCRATCH WORK WRKDIR PROJECT STORE ARCHIVE CFS";

bool NamesTemporaryFolder(absl::string_view variable) {
  return absl::StrContains(variable, "TMP") || IsAmong(variable, "TEMP TEMPDIR LSCRATCH") ||
         (absl::StrContains(variable, "LOCAL") && absl::StrContains(variable, "SCRATCH"));
}

// "/scratch" for a path below it, or the unknown part that the path starts with.
absl::string_view TopFolderOf(absl::string_view path) { return path.substr(0, path.find('/', 1)); }

bool HoldsPathOrFolder(const absl::flat_hash_set<std::string>& set, absl::string_view path) {
  for (; !set.empty() && !path.empty(); path = shell::FolderOf(path)) {
    if (set.contains(path)) return true;
  }
  return false;
}

// A word from a file that travels has no line of its own.
int LineOf(const shell::Command& command, const shell::Word& word) {
  return word.line > 0 ? word.line : command.line;
}

}  // namespace

FileSurvey::FileSurvey(const v1::Job& job, const JobScript& script, bool in_image)
    : job_(job),
      script_(script),
      in_image_(in_image),
      written_(job.groups_size() > 1 || ShapeOf(job.groups(0)).replicas > 1) {
  for (const v1::Mount& mount : job.groups(0).containers(0).mounts())
    mounted_.insert(PlainPath(mount.path()));
  has_lasting_mount_ = !in_image || absl::c_any_of(job.groups(0).volumes(), [](auto& volume) {
    return volume.has_host() || volume.has_claim() || volume.has_native();
  });
  for (const auto& [path, content] : script.files()) {
    made_.insert(path);
    for (auto folder = shell::FolderOf(path); !folder.empty(); folder = shell::FolderOf(folder))
      made_folders_.emplace(folder);
  }
  const shell::Folders start = {script.start_folder(), script.start_folder()};
  for (const std::string* log : {&job.logs().output(), &job.logs().error()}) {
    if (!log->empty()) written_.HoldsLogs(shell::FolderOf(start.Resolve(*log)));
  }
  if (const std::string& folder = script.start_folder();
      !IsInSubmitFolder(folder) && !script.manager().starts_at_home)
    NoteSiteFolder({.folders = start}, {folder, folder}, folder);
  if (const std::string& input = script.manager().input_file; !input.empty())
    Need({.folders = start}, {input, input}, input, start.Resolve(input));
}

bool FileSurvey::IsPresent(absl::string_view path) const {
  return HoldsPathOrFolder(mounted_, path) || HoldsPathOrFolder(made_, path) ||
         made_folders_.contains(path);
}

bool FileSurvey::IsInSubmitFolder(absl::string_view path) const {
  return shell::IsWithin(path, script_.submit_folder());
}

bool FileSurvey::IsTemporary(absl::string_view path) const {
  if (const absl::string_view root = shell::UnknownRootOf(path); !root.empty())
    return NamesTemporaryFolder(root);
  // A user who submits from a folder below /tmp looks for the results there.
  if (IsInSubmitFolder(path) || HoldsPathOrFolder(mounted_, path)) return false;
  return absl::c_any_of(kTemporaryFolders, [&](auto each) { return shell::IsWithin(path, each); });
}

bool FileSurvey::Lasts(absl::string_view path) {
  // OutlivesJob looks at every mount, so it is asked once for each, and for only so many.
  constexpr size_t kMostJudgedMounts = 64;
  if (path.front() != '/' || !in_image_) return path.front() == '/';
  while (!path.empty() && !mounted_.contains(path)) path = shell::FolderOf(path);
  if (path.empty()) return false;
  if (const auto known = lasting_.find(path); known != lasting_.end()) return known->second;
  return lasting_.size() == kMostJudgedMounts ||
         (lasting_[path] = OutlivesJob(job_, in_image_, path));
}

void FileSurvey::Visit(const shell::Command& command) {
  ++commands_;
  if (std::exchange(next_is_task_list_, false) && !command.words.empty()) {
    VisitUse(command, {Use::kReads, command.words.data(), command.words[0].value});
  }
  if (command.name == "srun") {
    next_is_task_list_ = absl::c_any_of(
        command.words, [](const shell::Word& word) { return word.value == "--multi-prog"; });
    starts_containers_ |= !shell::OptionValue(command.words, "--container-image").empty();
    for (const absl::string_view option : {"--output", "--error", "-o", "-e"}) {
      const absl::string_view log = shell::OptionValue(command.words, option);
      if (!log.empty()) written_.HoldsLogs(shell::FolderOf(command.folders.Resolve(log)));
    }
  }
  starts_containers_ |= command.in_container;
  if (!command.words.empty()) {
    for (const shell::Word& assignment : command.assignments) {
      const absl::string_view value = assignment.value;
      NoteSiteFolder(command, assignment, value.substr(value.find('=') + 1));
    }
  }
  shell::ForEachFileUse(command, [&](const shell::FileUse& use) { VisitUse(command, use); });
}

void FileSurvey::VisitUse(const shell::Command& command, const shell::FileUse& use) {
  std::string path = command.folders.Resolve(use.path);
  // The survey of software speaks of sourced files outside the submit folder.
  const bool is_sourced = IsAmong(command.name, "source .") && use.use == Use::kReads;
  if (!is_sourced) NoteSiteFolder(command, *use.word, use.path);
  switch (use.use) {
    case Use::kReads:
      if (!is_sourced || !shell::IsActivationScript(path)) Need(command, *use.word, use.path, path);
      [[fallthrough]];
    case Use::kNames:
    case Use::kInspects:
      return written_.Read(path, commands_, command.in_task, use.use == Use::kInspects);
    case Use::kCopies:
      return VisitCopy(command, use, std::move(path));
    case Use::kUploads:
      return written_.Settle(path);
    case Use::kRemoves:
      return written_.Remove(path, command.conditions);
    case Use::kFetches:
      made_.insert(std::move(path));
      return;
    case Use::kWrites:
    case Use::kFills:
    case Use::kMakesFolder:
      return Write(command, use, std::move(path));
  }
}

void FileSurvey::VisitCopy(const shell::Command& command, const shell::FileUse& use,
                           std::string target) {
  const std::string origin = command.folders.Resolve(use.origin->value);
  NoteSiteFolder(command, *use.origin, use.origin->value);
  // A copy of what the script has not made, into the folder where it works, is an input.
  const absl::string_view here = command.folders.current;
  const bool is_input = !use.moves && !IsTemporary(origin) && !HoldsPathOrFolder(made_, origin) &&
                        !shell::IsWithin(origin, here) && shell::IsWithin(target, here);
  // What goes out of the working folder may well be a program's output.
  if (shell::IsWithin(target, here) || IsTemporary(target))
    Need(command, *use.origin, use.origin->value, origin);
  if (!IsTemporary(target)) written_.Settle(origin);
  if (is_input) {
    made_.emplace(absl::StrContains(target, '*') ? shell::FolderOf(target) : target);
  } else {
    Write(command, use, std::move(target));
  }
}

void FileSurvey::Need(const shell::Command& command, const shell::Word& word,
                      absl::string_view written, absl::string_view path) {
  const bool node_has_it = !in_image_ && !job_.submit_directory().empty();
  const bool enters_it = path == script_.submit_folder() && IsAmong(command.name, "cd pushd");
  if (missing_.full() || node_has_it || enters_it || !IsInSubmitFolder(path) || IsPresent(path))
    return;
  missing_.Add(shell::TextForMessage(word, written), LineOf(command, word));
}

void FileSurvey::Write(const shell::Command& command, const shell::FileUse& use, std::string path) {
  if (IsTemporary(path)) return;
  // The folder that the job starts in is there already, and holds other files too.
  const bool is_start = shell::IsWithin(script_.start_folder(), path);
  if (is_start && use.use == Use::kMakesFolder) return;
  if (!is_start) made_.insert(path);
  if (Lasts(path)) return;
  shell::Word word = *use.word;
  // This looks like an assignment, whose value would not be shown.
  if (command.name == "dd") absl::ConsumePrefix(&word.source, "of=");
  written_.Write(
      {.path = std::move(path),
       .use = use.use,
       .shown = shell::TextForMessage(word, use.use == Use::kCopies ? word.value : use.path),
       .line = LineOf(command, *use.word),
       .command = commands_,
       .conditions = command.conditions,
       .in_task = command.in_task,
       .in_container = command.in_container,
       .is_text = IsAmong(command.name, "echo printf touch seq") || command.document != nullptr});
}

void FileSurvey::NoteSiteFolder(const shell::Command& command, const shell::Word& word,
                                absl::string_view written) {
  constexpr size_t kMostFolders = 32;
  const bool in_home = absl::StartsWith(written, "~") || shell::UnknownRootOf(written) == "HOME";
  if (site_folders_.size() == kMostFolders || (!in_home && !absl::StartsWith(written, "/"))) return;
  const std::string path = command.folders.Resolve(written.substr(0, written.find(':')));
  const absl::string_view top = TopFolderOf(path);
  if (IsInSubmitFolder(path) || HoldsPathOrFolder(mounted_, path) || IsTemporary(path)) return;
  if (!in_home) {
    // In a container, a path that no mount explains is the image's own.
    if (script_.manager().had_image || command.in_container || IsAmong(top, kSystemFolders)) return;
    if (static constexpr CharSet kInName = CharSet::AlnumAnd("_-./");
        top.size() < 2 || !absl::ascii_isalpha(top[1]) || !kInName.HasAll(top))
      return;
  }
  if (absl::c_any_of(site_folders_, [&](const SiteFolder& each) { return each.path == top; }))
    return;
  site_folders_.push_back(
      {std::string(top), in_home ? "~" : shell::TextForMessage(word, top), LineOf(command, word)});
}

bool FileSurvey::IsLost(const WrittenFile& file, const shell::ScanResult& scan) const {
  const absl::string_view root = shell::UnknownRootOf(file.path);
  if (root == kUnstatedFolder || !has_lasting_mount_) return true;
  if (!in_image_) return false;
  if (root.empty()) return !file.in_container || IsInSubmitFolder(file.path);
  if (root == "HOME" || IsAmong(root, kSiteFolderVariables)) return true;
  // Any other variable may come from a sourced file, and may well name a mounted folder.
  return !scan.sources_unseen_file && absl::c_any_of(root, absl::ascii_isupper) &&
         absl::c_any_of(scan.unset_variables, [&](auto& each) { return each.name == root; });
}

std::string FileSurvey::FlagsToKeep(absl::string_view path) const {
  constexpr size_t kLongestShown = 200;
  const absl::string_view root = shell::UnknownRootOf(path);
  if (root == kUnstatedFolder)
    return in_image_ ? "--submit-dir DIR --volume CLAIM:PATH" : "--submit-dir DIR";
  if (shell::NameSize(root) > 0)
    return absl::StrCat("--volume CLAIM:PATH and ", script_.manager().submit_command, "'s ",
                        script_.manager().export_option, root, "=PATH");
  absl::string_view folder = "PATH";
  if (IsInSubmitFolder(path)) folder = script_.submit_folder();
  // A folder that only a variable names is not shown.
  for (const SiteFolder& each : site_folders_) {
    if (each.shown == TopFolderOf(path) && !IsInSubmitFolder(path)) folder = each.shown;
  }
  return absl::StrCat("--volume CLAIM:", Printable(folder, kLongestShown));
}

// Adds the top folders of the lost files to `folders`.
void FileSurvey::TellLost(const shell::ScanResult& scan,
                          absl::flat_hash_set<absl::string_view>& folders, Report& report) const {
  constexpr size_t kMostFlags = 4;
  Sightings lost;
  Sightings read_back;
  std::vector<std::string> flags;
  bool crosses_nodes = false;
  for (const WrittenFile* file : written_.Remaining()) {
    if (!IsLost(*file, scan)) continue;
    if (file->is_read_back && !file->crosses_nodes) {
      if (!file->is_text) read_back.Add(file->shown, file->line);
      continue;
    }
    lost.Add(file->shown, file->line);
    folders.insert(TopFolderOf(file->path));
    crosses_nodes |= file->crosses_nodes;
    std::string more = FlagsToKeep(file->path);
    if (flags.size() < kMostFlags && !absl::c_linear_search(flags, more))
      flags.push_back(std::move(more));
  }
  lost.Tell(Code::kResultsLost, script_.field(),
            crosses_nodes ? "the script writes files where its nodes do not share them, and "
                            "where they are lost when the job ends"
                          : "the script writes files where they are lost when the job ends",
            absl::StrCat("give them a folder that lasts, with ", absl::StrJoin(flags, "; ")),
            report);
  read_back.Tell(Code::kAssumed, script_.field(),
                 "the script reads these files back, so they are not taken for results",
                 "if you need them after the job, give them a folder that lasts", report);
}

void FileSurvey::Tell(const shell::ScanResult& scan, Report& report) const {
  absl::flat_hash_set<absl::string_view> lost_folders;
  TellLost(scan, lost_folders, report);
  missing_.Tell(Code::kHostDependency, script_.field(),
                "the script runs or reads files of the submit folder, which do not travel",
                in_image_ ? "send small files with --include FILE, or put the folder on a claim, "
                            "with --submit-dir DIR --volume CLAIM:PATH"
                          : "send small files with --include FILE, or name the folder on the nodes "
                            "with --submit-dir DIR",
                report);
  Sightings folders;
  for (const SiteFolder& each : site_folders_) {
    if (lost_folders.contains(each.path)) continue;
    if (!starts_containers_ || !IsAmong(each.path, kImageFolders))
      folders.Add(each.shown, each.line);
  }
  folders.Tell(Code::kHostDependency, script_.field(),
               absl::StrCat("the job uses folders of the ", script_.manager().title,
                            " cluster, whose files do not travel"),
               in_image_ ? "mount each with --volume CLAIM:PATH, or put the files in the image"
                         : "make sure that the nodes have them",
               report);
}

}  // namespace jobglot::emulation
