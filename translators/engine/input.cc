#include "translators/engine/input.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "translators/core/check_files.h"
#include "translators/core/check_job.h"
#include "translators/core/encoding.h"
#include "translators/core/job_fields.h"
#include "translators/core/status_macros.h"
#include "translators/engine/detect.h"
#include "translators/engine/included_files.h"
#include "translators/engine/odd_characters.h"
#include "translators/engine/other_tools.h"
#include "translators/engine/run_time_environment.h"
#include "translators/engine/site_names.h"
#include "translators/engine/submission.h"
#include "translators/shell/container_call.h"

namespace jobglot {
namespace {

absl::Status RefuseEmpty(Report& report) {
  report.AddAt(Code::kNoJob, {}, "the file holds no job", "give a job script or a manifest");
  return report.status();
}

absl::Status CheckFileSize(const std::string& bytes, const Limits& limits, Report& report) {
  if (std::ssize(bytes) <= limits.document_bytes) return absl::OkStatus();
  report.AddAt(Code::kLimitExceeded, {},
               absl::StrCat("the file has ", bytes.size(), " bytes, more than the limit of ",
                            limits.document_bytes),
               "keep large data out of the job's file");
  return report.status();
}

// The text to read: the document's, unless the submit command's line holds the script itself.
absl::StatusOr<std::string> TextOf(const v1::Document& source, const Backend* reader,
                                   const Context& context, Report& report) {
  const std::string& bytes = source.has_raw_content() ? source.raw_content() : source.content();
  JOBGLOT_RETURN_IF_ERROR(CheckFileSize(bytes, context.limits, report));
  if (!context.submit_command.empty()) {
    const ScriptSource script = reader->format.find_script(context.submit_command, report);
    if (script.text && !bytes.empty() && !report.has_errors()) {
      report.AddAt(Code::kConflict, {"source"},
                   "the submit command's line holds a script, and the request has a file too",
                   "leave the source empty");
    }
    JOBGLOT_RETURN_IF_ERROR(report.status());
    if (script.text) return DecodeText(*script.text, report);
  }
  if (!source.has_raw_content()) return DecodeText(bytes, report);
  JOBGLOT_ASSIGN_OR_RETURN(std::string text, DecodeText(bytes, source.encoding(), report));
  // In some encodings, one byte stands for many of UTF-8.
  JOBGLOT_RETURN_IF_ERROR(CheckFileSize(text, context.limits, report));
  return text;
}

// The last part of the document's name, if a job can be called that.
std::string ScriptNameOf(const v1::Document& source) {
  constexpr size_t kLongestFileName = 255;
  std::string name = source.name().substr(source.name().rfind('/') + 1);
  if (name.size() > kLongestFileName || absl::c_any_of(name, absl::ascii_iscntrl)) return "";
  return name;
}

absl::Status CheckInput(Input& input, const Context& context, Report& report) {
  for (ParsedJob& parsed : input.jobs) {
    report.set_origins(input.OriginsOf(parsed));
    CheckJob(parsed.job, context.limits, report);
    if (context.profile != nullptr && !report.has_errors())
      LeaveSite(parsed.job, *context.profile, report);
  }
  input.profile = context.profile;
  report.set_origins(nullptr);
  return report.status();
}

bool WarnsOfEditsSince(size_t first, const Report& report) {
  return absl::c_any_of(absl::MakeSpan(report.diagnostics()).subspan(first), [](const auto& each) {
    return each.code() == InfoOf(Code::kGeneratedTextEdited).name;
  });
}

// Undoes what was packed for the file's manager, and warns of edited helpers that nothing has
// named.
void TakeOffGeneratedText(Input& input, const Catalog& catalog, Report& report) {
  const bool reader_warned = WarnsOfEditsSince(0, report);
  for (ParsedJob& parsed : input.jobs) {
    report.set_origins(input.OriginsOf(parsed));
    const size_t said = report.diagnostics().size();
    UnpackFiles(parsed.job, report);
    UnpackEnvironment(parsed.job, *input.source, catalog.backends, report);
    if (reader_warned || WarnsOfEditsSince(said, report)) continue;
    ForEachContainer(parsed.job, [&](const v1::Container& container, ContainerId id) {
      shell::ReportEditedHelpers(container, id, report);
    });
  }
  report.set_origins(nullptr);
}

absl::Status AddSubmission(Input& input, const v1::Submission& submission, Report& report) {
  if (submission.directory().empty() && submission.files().empty()) return absl::OkStatus();
  report.Spend(submission.ByteSizeLong() * (input.jobs.size() - 1));
  for (ParsedJob& parsed : input.jobs) {
    if (report.has_errors()) break;
    ApplySubmission(submission, parsed);
    report.set_origins(input.OriginsOf(parsed));
    CheckSubmitFolder(parsed.job, Checker(report));
  }
  report.set_origins(nullptr);
  return report.status();
}

// Says so if a refused text is another tool's file. Detection does that before it reads the text.
void PointAtOtherTool(absl::string_view text, const Limits& limits, Report& report) {
  if (report.Has(Code::kLimitExceeded) || report.Has(Code::kSyntaxError)) return;
  RefuseOtherToolsFile(SampleOf(text, document::Parsed(text, limits, &report).documents()), report);
}

// Gives the input its source and its checked jobs. With no `reader`, the format is detected.
absl::Status ReadJobs(const std::string& text, const Backend* reader, const Catalog& catalog,
                      Context context, Input& input, Report& report) {
  std::optional<document::Parsed> parsed_text;
  input.source = reader != nullptr
                     ? reader
                     : DetectFormat(text, catalog.backends, context.limits, parsed_text, report);
  if (input.source == nullptr) return report.status();
  if (parsed_text) context.parsed = &*parsed_text;
  absl::StatusOr<std::vector<ParsedJob>> jobs = input.source->format.read(text, context, report);
  report.set_origins(nullptr);
  JOBGLOT_ASSIGN_OR_RETURN(input.jobs, std::move(jobs));
  if (input.jobs.empty()) return RefuseEmpty(report);
  return CheckInput(input, context, report);
}

}  // namespace

absl::StatusOr<Input> ReadInput(const v1::Document& source, const v1::Submission& submission,
                                const Backend* reader, const Catalog& catalog,
                                const Context& context, Report& report) {
  const std::vector<std::string> command(submission.command().begin(), submission.command().end());
  Context reading = context;
  reading.submit_command = command;
  if (!command.empty()) {
    const std::vector<const Backend*> readers = CheckSubmitCommand(command, source.format(), catalog.backends, context.limits, report);
    if (readers.empty()) return report.status();
    reader = ChooseReader(readers, command, source.has_raw_content() ? source.raw_content() : source.content(), report);
    if (reader == nullptr) return report.status();
  }
  JOBGLOT_ASSIGN_OR_RETURN(const std::string text, TextOf(source, reader, reading, report));
  if (absl::StripLeadingAsciiWhitespace(text).empty()) return RefuseEmpty(report);

  Input input;
  if (absl::Status read = ReadJobs(text, reader, catalog, reading, input, report); !read.ok()) {
    PointAtLookAlikes(text, report);
    // A plugin may be there to read just such a file.
    if (reader != nullptr && catalog.backends.Find(reader->name()) == reader)
      PointAtOtherTool(text, context.limits, report);
    return read;
  }
  if (!input.source->format.submit_command.empty()) input.script_name = ScriptNameOf(source);
  if (!input.source->traits.is_neutral()) TakeOffGeneratedText(input, catalog, report);
  for (const ParsedJob& parsed : input.jobs) {
    report.set_origins(&parsed.origins);
    WarnOfLookAlikesInPrograms(parsed, report);
  }
  report.set_origins(nullptr);
  JOBGLOT_RETURN_IF_ERROR(AddSubmission(input, submission, report));
  return input;
}

absl::StatusOr<Input> ReadInput(const v1::Job& job, const v1::Submission& submission,
                                const Context& context, Report& report) {
  if (!submission.command().empty()) {
    report.AddAt(Code::kConflict, {"submission.command"},
                 "a submit command's line goes with a file, and the request has a Job",
                 "send the file as source, or put the options into the Job");
    return report.status();
  }
  Input input;
  input.jobs.emplace_back().job = job;
  JOBGLOT_RETURN_IF_ERROR(CheckInput(input, context, report));
  JOBGLOT_RETURN_IF_ERROR(AddSubmission(input, submission, report));
  return input;
}

}  // namespace jobglot
