#include "translators/engine/included_files.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/check_files.h"
#include "translators/core/job_fields.h"
#include "translators/engine/files/block.h"
#include "translators/engine/files/pod_files.h"
#include "translators/engine/submission.h"

namespace jobglot {
namespace {

// A wrapper is one argument of at most 128 KiB, and holds four characters for three bytes.
constexpr size_t kMostInlineBytes = size_t{64} << 10;

std::vector<ContainerId> MainContainers(const v1::Job& job) {
  std::vector<ContainerId> ids;
  ForEachContainer(job, [&](const v1::Container& /*container*/, ContainerId id) {
    if (!id.init) ids.push_back(id);
  });
  return ids;
}

v1::Container& MainContainer(v1::Job& job, ContainerId id) {
  return *job.mutable_groups(id.group)->mutable_containers(id.index);
}

// Where the files go, as FilesBlock::folder says it.
std::string FolderFor(const v1::Job& job, const v1::Container& container,
                      const BackendTraits& target) {
  const std::string& start = container.working_directory();
  if (!job.submit_directory().empty()) return job.submit_directory();
  if (absl::StartsWith(start, "/")) return start;
  // A batch manager starts a job in the folder that it is submitted from.
  return !target.has_pods() &&
                 (!start.empty() || (target.allocates_nodes() && container.image().empty()))
             ? "."
             : "";
}

bool FitsTarget(const v1::Job& job, const BackendTraits& target, Report& report) {
  const size_t bytes = IncludedBytes(job);
  if (!target.has_pods() && bytes > kMostInlineBytes) {
    report.Add(Code::kLimitExceeded, "files",
               absl::StrCat("the included files have ", bytes, " bytes, and a job for ",
                            target.name, " can hold ", kMostInlineBytes),
               "put larger files into the image, or on a shared file system");
  } else if (target.has_pods() && absl::c_any_of(job.groups(), files::HasFilesVolume)) {
    report.Add(Code::kConflict, "files",
               "the job has a volume of included files already, which has been edited",
               "include the files in the job that this one was translated from");
  } else {
    return report.SpendOnCopy(bytes * MainContainers(job).size(), "files");
  }
  return false;
}

// A batch script expects nothing of the folder that its image starts in, but other jobs may.
void ReportScratchFolder(bool is_batch_script, Report& report) {
  report.Add(is_batch_script ? Finding(Code::kAssumed)
                             : Finding(Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE),
             "files",
             "the job names no folder, so it starts in a scratch folder that holds only the "
             "included files",
             "name the folder with --submit-dir");
}

std::optional<std::string> TakeInlineFiles(v1::Job& job, ContainerId id, Report& report) {
  std::optional<files::FilesBlock> block =
      files::TakeBlock(MainContainer(job, id), id.Field("wrapper"), report);
  if (!block || block->mounted) return std::nullopt;
  if (job.files().empty()) job.mutable_files()->Add(block->files.begin(), block->files.end());
  const auto same = [](auto& a, auto& b) { return a.SerializeAsString() == b.SerializeAsString(); };
  if (!absl::c_equal(block->files, job.files(), same)) return std::nullopt;
  return block->folder == "." ? "" : block->folder;
}

// Gives the job its files and, unless each container starts where they are, its submit folder.
bool TakeFiles(v1::Job& job, bool from_pods, Report& report) {
  if (from_pods && !files::ReadFilesVolume(job)) return false;
  std::vector<std::string> folders;
  bool starts_elsewhere = false;
  for (const ContainerId id : MainContainers(job)) {
    const v1::Container& container = MainContainer(job, id);
    if (!from_pods && !HasProgram(container)) continue;
    const std::optional<std::string> folder =
        from_pods ? files::UnmountFiles(job, id, report) : TakeInlineFiles(job, id, report);
    if (!folder) return false;
    starts_elsewhere |=
        !folder->empty() && PlainPath(*folder) != PlainPath(container.working_directory());
    folders.push_back(*folder);
  }
  if (starts_elsewhere) {
    if (absl::c_count(folders, folders.front()) != std::ssize(folders)) return false;
    job.set_submit_directory(folders.front());
  }
  return !from_pods || files::RemoveFilesVolume(job);
}

}  // namespace

void PackFiles(v1::Job& job, const BackendTraits& target, const Registry& backends,
               Report& report) {
  if (job.files().empty() || !FitsTarget(job, target, report)) return;
  if (target.has_pods()) files::AddFilesVolume(job);
  bool in_scratch = false;
  bool read_only = false;
  for (const ContainerId id : MainContainers(job)) {
    v1::Container& container = MainContainer(job, id);
    const std::string folder = FolderFor(job, container, target);
    if (target.has_pods()) {
      read_only |= files::MountFiles(job, id, folder, report);
    } else if (HasProgram(container)) {
      files::AddBlock({folder, /*mounted=*/false, {job.files().begin(), job.files().end()}},
                      container);
    } else {
      if (OnlyLendsNode(job, backends, id.group, container)) continue;
      report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, "files",
                 absl::StrCat("on ", target.name,
                              " nothing can write the files before an image's own entrypoint"),
                 "give the container a command");
      continue;
    }
    in_scratch |= folder.empty();
  }
  const Backend* origin = backends.Find(job.written_for());
  if (in_scratch)
    ReportScratchFolder(origin != nullptr && origin->traits.allocates_nodes(), report);
  if (read_only) {
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE}, "files",
               "the included files are mounted one by one, so the job can read but not change them",
               "to change them, give the container a command and put their folder on a --volume");
  }
  job.clear_files();
}

void UnpackFiles(v1::Job& job, Report& report) {
  const bool from_pods = files::HasFilesVolume(job.groups(0));
  if (!job.files().empty() || (!from_pods && !files::MayHaveBlock(job.groups(0).containers(0))))
    return;
  v1::Job bare = job;
  if (!TakeFiles(bare, from_pods, report)) return;
  Report checks(/*capacity=*/0);
  CheckSubmitFolder(bare, Checker(checks));
  if (!checks.has_errors()) job = std::move(bare);
}

}  // namespace jobglot
