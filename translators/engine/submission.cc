#include "translators/engine/submission.h"

#include <cstdint>
#include <filesystem>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/limits.h"
#include "translators/core/names.h"
#include "translators/core/profile.h"
#include "translators/core/registry.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot {
namespace {

constexpr int kMostSubmitWords = 10'000;
constexpr const char* kSubmitCommandField = "submission.command";

std::vector<absl::string_view> SubmitCommands(const Registry& backends) {
  std::vector<absl::string_view> names;
  for (const auto& backend : backends.all()) {
    const std::string& name = backend->format.submit_command;
    if (!name.empty() && !absl::c_linear_search(names, name)) names.emplace_back(name);
  }
  return names;
}

std::string NamesOf(absl::Span<const Backend* const> backends, absl::string_view separator) {
  return absl::StrJoin(backends, separator,
                       [](std::string* out, const Backend* each) { out->append(each->name()); });
}

}  // namespace

std::vector<const Backend*> FindSubmitCommand(const Registry& backends, absl::string_view program) {
  const absl::string_view name = program.substr(program.rfind('/') + 1);
  std::vector<const Backend*> found;
  for (const auto& backend : backends.all()) {
    if (!name.empty() && backend->format.submit_command == name) found.push_back(backend.get());
  }
  return found;
}

std::vector<const Backend*> CheckSubmitCommand(absl::Span<const std::string> command,
                                               const std::string& format, const Registry& backends,
                                               const Limits& limits, Report& report) {
  const Place place = {kSubmitCommandField};
  int64_t bytes = 0;
  for (const std::string& word : command) bytes += std::ssize(word);
  std::vector<const Backend*> readers = FindSubmitCommand(backends, command.front());
  const auto is_other = [&](const Backend* each) {
    return !format.empty() && each->name() != format;
  };
  if (command.size() > kMostSubmitWords || bytes > limits.document_bytes) {
    report.AddAt(Code::kLimitExceeded, place,
                 absl::StrCat("the line has more than the limit of ", kMostSubmitWords,
                              " words or ", limits.document_bytes, " bytes"),
                 "pass long lists to the script in a file");
  } else if (absl::c_any_of(command, [](auto& word) { return absl::StrContains(word, '\0'); })) {
    report.AddAt(Code::kInvalidValue, place,
                 "a word holds a NUL character, which no program can be given", "remove it");
  } else if (readers.empty()) {
    report.AddAt(Code::kUnknownFormat, place,
                 absl::StrCat(Quoted(command.front()), " is not a known submit command"),
                 SuggestName(command.front(), SubmitCommands(backends)));
  } else if (absl::c_all_of(readers, is_other)) {
    report.AddAt(Code::kConflict, place,
                 absl::StrCat(readers[0]->format.submit_command, " submits files of the format ",
                              NamesOf(readers, " or "), ", not ", Quoted(format)),
                 "leave the format out");
  } else {
    std::erase_if(readers, is_other);
    return readers;
  }
  return {};
}

const Backend* ChooseReader(absl::Span<const Backend* const> readers,
                            absl::Span<const std::string> command, absl::string_view script,
                            Report& report) {
  if (readers.size() == 1) return readers.front();
  // Directives for a manager say more than a line that its command would take.
  const auto score = [&](const Backend* reader) {
    Report trial(/*capacity=*/0);
    reader->format.find_script(command, trial);
    return std::pair(reader->format.recognize({.text = script}), !trial.has_errors());
  };
  const auto* const best = absl::c_max_element(
      readers, [&](const Backend* a, const Backend* b) { return score(a) < score(b); });
  if (absl::c_count_if(readers, [&](const Backend* each) { return score(each) == score(*best); }) ==
      1)
    return *best;
  report.AddAt(
      Code::kUnknownFormat, {kSubmitCommandField},
      absl::StrCat(NamesOf(readers, " and "), " both have ", readers[0]->format.submit_command,
                   ", and nothing tells which one is meant"),
      absl::StrCat("add --from ", NamesOf(readers, " or --from ")));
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
