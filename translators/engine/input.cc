#include "translators/engine/input.h"

#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "translators/core/check_job.h"
#include "translators/core/encoding.h"
#include "translators/core/status_macros.h"
#include "translators/engine/detect.h"
#include "translators/engine/environment.h"
#include "translators/engine/site_names.h"

namespace jobglot {
namespace {

absl::Status RefuseEmpty(Report& report) {
  report.AddAt(Code::kNoJob, {}, "the file holds no job", "give a job script or a manifest");
  return report.status();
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

}  // namespace

absl::StatusOr<Input> ReadInput(const v1::Document& source, const Backend* reader,
                                const Catalog& catalog, const Context& context, Report& report) {
  const std::string& bytes = source.has_raw_content() ? source.raw_content() : source.content();
  if (std::ssize(bytes) > context.limits.document_bytes) {
    report.AddAt(Code::kLimitExceeded, {},
                 absl::StrCat("the file has ", bytes.size(), " bytes, more than the limit of ",
                              context.limits.document_bytes),
                 "keep large data out of the job's file");
    return report.status();
  }
  JOBGLOT_ASSIGN_OR_RETURN(const std::string text, DecodeText(bytes, report));
  if (absl::StripLeadingAsciiWhitespace(text).empty()) return RefuseEmpty(report);

  Input input;
  std::optional<document::Parsed> parsed_text;
  input.source = reader != nullptr
                     ? reader
                     : DetectFormat(text, catalog.backends, context.limits, parsed_text, report);
  if (input.source == nullptr) return report.status();
  Context reading = context;
  if (parsed_text) reading.parsed = &*parsed_text;
  absl::StatusOr<std::vector<ParsedJob>> jobs = input.source->Read(text, reading, report);
  report.set_origins(nullptr);
  JOBGLOT_ASSIGN_OR_RETURN(input.jobs, std::move(jobs));
  if (input.jobs.empty()) return RefuseEmpty(report);

  JOBGLOT_RETURN_IF_ERROR(CheckInput(input, context, report));
  if (!input.source->traits().neutral) {
    for (ParsedJob& parsed : input.jobs) {
      report.set_origins(input.OriginsOf(parsed));
      UnpackEnvironment(parsed.job, *input.source, catalog.backends, report);
    }
    report.set_origins(nullptr);
  }
  return input;
}

absl::StatusOr<Input> ReadInput(const v1::Job& job, const Context& context, Report& report) {
  Input input;
  input.jobs.emplace_back().job = job;
  JOBGLOT_RETURN_IF_ERROR(CheckInput(input, context, report));
  return input;
}

}  // namespace jobglot
