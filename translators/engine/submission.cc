#include "translators/engine/submission.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"

namespace jobglot {
namespace {

constexpr int kMostSubmitWords = 10'000;
constexpr const char* kSubmitCommandField = "submission.command";

std::vector<absl::string_view> SubmitCommands(const Registry& backends) {
  std::vector<absl::string_view> names;
  for (const auto& backend : backends.all()) {
    if (!backend->format.submit_command.empty()) names.emplace_back(backend->format.submit_command);
  }
  return names;
}

}  // namespace

const Backend* FindSubmitCommand(const Registry& backends, absl::string_view program) {
  const absl::string_view name = program.substr(program.rfind('/') + 1);
  const auto found = absl::c_find_if(backends.all(), [&](const auto& backend) {
    return !name.empty() && backend->format.submit_command == name;
  });
  return found == backends.all().end() ? nullptr : found->get();
}

const Backend* CheckSubmitCommand(absl::Span<const std::string> command, const std::string& format,
                                  const Registry& backends, const Limits& limits, Report& report) {
  const Place place = {kSubmitCommandField};
  int64_t bytes = 0;
  for (const std::string& word : command) bytes += std::ssize(word);
  const Backend* reader = FindSubmitCommand(backends, command.front());
  if (command.size() > kMostSubmitWords || bytes > limits.document_bytes) {
    report.AddAt(Code::kLimitExceeded, place,
                 absl::StrCat("the line has more than the limit of ", kMostSubmitWords,
                              " words or ", limits.document_bytes, " bytes"),
                 "pass long lists to the script in a file");
  } else if (absl::c_any_of(command, [](auto& word) { return absl::StrContains(word, '\0'); })) {
    report.AddAt(Code::kInvalidValue, place,
                 "a word holds a NUL character, which no program can be given", "remove it");
  } else if (reader == nullptr) {
    report.AddAt(Code::kUnknownFormat, place,
                 absl::StrCat(Quoted(command.front()), " is not a known submit command"),
                 SuggestName(command.front(), SubmitCommands(backends)));
  } else if (!format.empty() && format != reader->name()) {
    report.AddAt(Code::kConflict, place,
                 absl::StrCat(reader->format.submit_command, " submits files of the format ",
                              reader->name(), ", not ", Quoted(format)),
                 "leave the format out");
  } else {
    return reader;
  }
  return nullptr;
}

void ApplySubmission(const v1::Submission& submission, ParsedJob& parsed) {
  if (!submission.directory().empty()) {
    parsed.job.set_submit_directory(submission.directory());
    parsed.origins.Record("submit_directory", {"submission.directory"});
  }
  if (submission.files().empty()) return;
  auto& files = *parsed.job.mutable_files();
  absl::flat_hash_map<std::string, int> own_files;
  for (int i = 0; i < files.size(); ++i) own_files.emplace(files[i].path(), i);
  for (int i = 0; i < submission.files_size(); ++i) {
    const auto replaced = own_files.extract(submission.files(i).path());
    const int index = replaced ? replaced.mapped() : files.size();
    *(replaced ? &files[index] : files.Add()) = submission.files(i);
    parsed.origins.Record(JoinPath("", "files", index), {JoinPath("submission", "files", i)});
  }
  parsed.origins.Record("files", {"submission.files"});
}

bool OnlyLendsNode(const v1::Job& job, const Registry& backends, int group,
                   const v1::Container& container) {
  const Backend* manager = backends.Find(job.written_for());
  return group > 0 && !HasProgram(container) && manager != nullptr &&
         manager->traits.allocates_nodes();
}

void EnterSubmitFolder(v1::Job& job, const Registry& backends, Report& report) {
  if (job.submit_directory().empty()) return;
  const std::filesystem::path folder = job.submit_directory();
  ForEachMutableContainer(job, [&](v1::Container& container, ContainerId id) {
    if (id.init || absl::StartsWith(container.working_directory(), "/") ||
        OnlyLendsNode(job, backends, id.group, container))
      return;
    const std::string path = PlainPath((folder / container.working_directory()).string());
    container.set_working_directory(path.empty() ? "/" : path);
  });
  report.Add(
      Code::kConverted, "submit_directory",
      absl::StrCat("the job starts in ", Quoted(job.groups(0).containers(0).working_directory())));
}

}  // namespace jobglot
