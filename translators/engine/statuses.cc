#include "translators/engine/statuses.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "translators/core/names.h"
#include "translators/core/status_macros.h"
#include "translators/document/parse.h"
#include "translators/engine/detect.h"
#include "translators/engine/input.h"
#include "translators/status/earlier.h"

namespace jobglot {
namespace {

const Backend* FindSpeaker(const Sample& sample, const Registry& backends) {
  for (const auto& backend : backends.all()) {
    if (backend->statuses.recognize && backend->statuses.recognize(sample)) return backend.get();
  }
  return nullptr;
}

absl::Status RefuseSpeaker(const std::string& format, const Registry& backends, Report& report) {
  std::vector<absl::string_view> names;
  for (const auto& backend : backends.all()) {
    if (backend->statuses.read) names.emplace_back(backend->name());
  }
  report.AddAt(Code::kUnknownFormat, {"source.format"},
               format.empty()
                   ? "the text is not what any manager says of its jobs"
                   : absl::StrCat("no statuses are read for the format ", Quoted(format)),
               absl::StrCat("give the output unchanged, and name its manager: ",
                            absl::StrJoin(names, ", ")));
  return report.status();
}

}  // namespace

absl::Status ReadStatuses(const v1::TranslateStatusRequest& request, const Registry& backends,
                          const Limits& limits, v1::TranslateStatusResponse& response,
                          Report& report) {
  const v1::Document& source = request.source();
  JOBGLOT_ASSIGN_OR_RETURN(const std::string text, DecodeDocument(source, limits, report));
  std::optional<document::Parsed> parsed;
  const Backend* speaker = backends.Find(source.format());
  if (source.format().empty()) {
    speaker =
        FindSpeaker(SampleOf(text, parsed.emplace(text, limits, &report).documents()), backends);
  }
  if (speaker == nullptr || !speaker->statuses.read)
    return RefuseSpeaker(source.format(), backends, report);
  response.set_format(speaker->name());
  std::vector<v1::JobStatus> jobs;
  // A manager that lists no job may print nothing.
  if (!absl::StripAsciiWhitespace(text).empty())
    jobs = speaker->statuses.read(text, {.limits = limits, .parsed = parsed ? &*parsed : nullptr},
                                  report);
  if (!report.has_errors())
    status::AddEarlier(request.earlier(), speaker->statuses.forgotten_elements, jobs, report);
  for (v1::JobStatus& each : jobs) *response.add_statuses() = std::move(each);
  return report.status();
}

}  // namespace jobglot
