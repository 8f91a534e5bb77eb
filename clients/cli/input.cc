#include "clients/cli/input.h"

#include <cstdio>
#include <filesystem>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/reporter.h"
#include "support/files.h"
#include "translators/core/check_files.h"
#include "translators/core/encoding.h"
#include "translators/core/status_macros.h"
#include "translators/engine/catalog.h"
#include "translators/engine/submission.h"

namespace jobglot::cli {
namespace {

using std::filesystem::path;

// As sbatch finds it: with symbolic links resolved.
absl::StatusOr<path> CurrentFolder() {
  std::error_code error;
  path folder = std::filesystem::current_path(error);
  if (!error && IsUtf8(folder.native())) return folder;
  return Refusal(absl::StrCat("cannot use the current folder: ",
                              error ? error.message() : "its path is not UTF-8"),
                 "give absolute paths");
}

bool LeavesFolder(const path& relative) { return relative.empty() || *relative.begin() == ".."; }

// A relative path is kept. An absolute one starts from the submit folder or from the current one.
absl::StatusOr<std::string> PathInFolder(const path& file, const path& submit_folder) {
  path inside = file.lexically_normal();
  if (inside.is_absolute()) {
    const path absolute = inside;
    inside = absolute.lexically_relative(submit_folder);
    if (LeavesFolder(inside)) {
      JOBGLOT_ASSIGN_OR_RETURN(const path current, CurrentFolder());
      inside = absolute.lexically_relative(current);
    }
  }
  if (!LeavesFolder(inside)) return inside.string();
  return Refusal(absl::StrCat("cannot include ", file.string(), ": it lies outside the folder"),
                 "copy it into this folder, or run jobglot from one that holds it");
}

absl::Status Include(const std::string& name, v1::Submission& submission) {
  JOBGLOT_ASSIGN_OR_RETURN(const std::string inside, PathInFolder(name, submission.directory()));
  if (absl::c_any_of(submission.files(), [&](auto& file) { return file.path() == inside; }))
    return absl::OkStatus();
  std::error_code ignored;  // Reading the file reports the cause.
  const std::filesystem::file_status status = std::filesystem::status(name, ignored);
  if (std::filesystem::is_directory(status)) {
    return Refusal(absl::StrCat("cannot include ", name, ": it is a folder"),
                   "give --include once for each of its files");
  }
  if (std::filesystem::is_regular_file(status) &&
      std::filesystem::file_size(name, ignored) > kMostIncludedBytes) {
    return Refusal(absl::StrCat("cannot include ", name, ": it has more than the limit of ",
                                kMostIncludedBytes, " bytes"),
                   "put it into the image, or on a volume");
  }
  v1::File& file = *submission.add_files();
  file.set_path(inside);
  file.set_executable((status.permissions() & std::filesystem::perms::owner_exec) !=
                      std::filesystem::perms::none);
  JOBGLOT_ASSIGN_OR_RETURN(*file.mutable_content(), support::ReadFile(name, kMostIncludedBytes));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Input> ReadInput(const std::string& file, const std::string& format) {
  const bool piped = file == "-";
  Input input{.label = piped ? "<stdin>" : file, .path = piped ? "/dev/stdin" : file};
  JOBGLOT_ASSIGN_OR_RETURN(
      *input.document.mutable_raw_content(),
      piped ? support::ReadStream(stdin, input.label) : support::ReadFile(file));
  input.document.set_format(format);
  const std::string name = std::filesystem::path(file).filename();
  if (!piped && IsUtf8(name)) input.document.set_name(name);
  return input;
}

absl::StatusOr<v1::Submission> ReadSubmission(const Options& options) {
  v1::Submission submission;
  submission.mutable_command()->Add(options.submit_command.begin(), options.submit_command.end());
  if (path folder = options.submit_dir; !folder.empty()) {
    if (folder.is_relative()) {
      JOBGLOT_ASSIGN_OR_RETURN(const path current, CurrentFolder());
      folder = current / folder;
    }
    const std::string plain = PlainPath(folder.native());
    submission.set_directory(plain.empty() ? "/" : plain);
  }
  for (const std::string& name : options.includes)
    JOBGLOT_RETURN_IF_ERROR(Include(name, submission));
  return submission;
}

absl::StatusOr<Input> ReadSubmittedScript(const Options& options) {
  const std::vector<std::string>& command = options.submit_command;
  const std::shared_ptr<const Catalog> catalog = BuiltinCatalog();
  // Where several managers have this command, the first that takes the line finds the file.
  std::optional<ScriptSource> found;
  for (const Backend* reader : FindSubmitCommand(catalog->backends, command.front())) {
    if (found || (!options.from.empty() && options.from != reader->name())) continue;
    Report report;
    const ScriptSource script = reader->format.find_script(command, report);
    if (!report.has_errors()) found = script;
  }
  if (!found || found->text) {
    Input input = {.label = kCommandLineFile};
    input.document.set_format(options.from);
    return input;
  }
  // To a submit command, "-" is a file like any other.
  return ReadInput(found->file == "-" ? "./-" : found->file.value_or("-"), options.from);
}

}  // namespace jobglot::cli
