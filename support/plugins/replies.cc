#include "support/plugins/replies.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "google/protobuf/stubs/logging.h"
#include "support/field_count.h"
#include "support/plugins/connection.h"
#include "translators/core/chars.h"
#include "translators/core/field_impacts.h"
#include "translators/core/printable.h"
#include "translators/core/status_macros.h"

namespace jobglot::plugins {
namespace {

constexpr int64_t kMostDescriptionBytes = 64 << 10;
constexpr int64_t kMostFields = 200'000;
constexpr int64_t kMostJobs = 1000;
constexpr int64_t kMostDocuments = 1000;
constexpr int64_t kMostDiagnostics = 10'000;
constexpr int64_t kMostOrigins = 10'000;
constexpr size_t kLongestSummary = 200;
constexpr size_t kLongestWord = 64;
constexpr size_t kLongestPath = 400;
constexpr size_t kLongestMessage = 1000;

using PluginDiagnostics = google::protobuf::RepeatedPtrField<v1::Diagnostic>;

// Keeps the first fault of one reply.
class ReplyCheck {
 public:
  explicit ReplyCheck(absl::string_view method) : method_(method) {}

  const absl::Status& status() const { return status_; }

  void Require(bool holds, absl::string_view field, absl::string_view fault) {
    if (!holds && status_.ok()) status_ = WrongReply(method_, absl::StrCat(field, " ", fault));
  }

  void AtMost(int64_t count, int64_t most, absl::string_view what) {
    if (count > most)
      Require(/*holds=*/false, "it has", absl::StrCat("more than ", most, " ", what));
  }

  // Parsing also checks that every string is UTF-8, and bounds the nesting.
  void Parse(const std::string& bytes, google::protobuf::Message& reply) {
    google::protobuf::io::ArrayInputStream array(bytes.data(), static_cast<int>(bytes.size()));
    Require(!support::HasMoreFields(array, reply.GetDescriptor(), kMostFields), "it has",
            absl::StrCat("more than ", kMostFields, " fields"));
    if (!status_.ok()) return;
    const google::protobuf::LogSilencer silencer;
    Require(reply.ParseFromString(bytes), "it is no",
            absl::StrCat(reply.GetDescriptor()->name(),
                         ", or is compressed, or its text is not UTF-8"));
  }

  void Line(int line, int64_t lines, absl::string_view field) {
    Require(line >= 0 && line <= lines, field, "is no line of the file");
  }

  // Returns whether any is an error that leaves no job.
  bool Diagnostics(const PluginDiagnostics& diagnostics) {
    AtMost(diagnostics.size(), kMostDiagnostics, "diagnostics");
    bool refused = false;
    for (int i = 0; i < diagnostics.size() && status_.ok(); ++i) {
      Diagnostic(diagnostics[i], JoinPath("", "diagnostics", i));
      refused |= IsHardError(diagnostics[i]);
    }
    return refused;
  }

 private:
  void Diagnostic(const v1::Diagnostic& diagnostic, const std::string& field) {
    const v1::Severity severity = diagnostic.severity();
    const std::string& code = diagnostic.code();
    Require(v1::Severity_IsValid(severity) && severity != v1::SEVERITY_UNSPECIFIED, field,
            "has no known severity");
    constexpr CharSet kCodeCharacters("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    Require(!code.empty() && code.size() <= kLongestWord && kCodeCharacters.HasAll(code), field,
            "needs a code of up to 64 capitals, digits and underscores");
    Require(!diagnostic.message().empty(), field, "has no message");
    Require(v1::Impact_IsValid(diagnostic.impact()), field, "has no known impact");
    const CodeInfo* known = FindCode(code);
    if (known == nullptr) return;
    if (diagnostic.impact() != v1::IMPACT_UNSPECIFIED) {
      return Require(known->impact != v1::IMPACT_UNSPECIFIED, field,
                     absl::StrCat("is ", code, ", which leaves no job and so has no impact"));
    }
    // A known code keeps its least severity, or `strict` would let such a loss through.
    const v1::Severity least =
        known->impact == v1::IMPACT_RESULT ? v1::SEVERITY_WARNING : SeverityOf(known->impact);
    Require(severity >= least, field,
            absl::StrCat("is ", code, ", which is at least ", v1::Severity_Name(least)));
  }

  absl::string_view method_;
  absl::Status status_;
};

// A plugin need not state an impact. A warning then has its code's usual one, or else the mildest.
v1::Impact ImpactOf(const v1::Diagnostic& said) {
  if (said.impact() != v1::IMPACT_UNSPECIFIED || IsHardError(said)) return said.impact();
  if (said.severity() == v1::SEVERITY_INFO) return v1::IMPACT_NONE;
  const CodeInfo* known = FindCode(said.code());
  if (known != nullptr && known->code == Code::kFieldDropped) return ImpactOfDropping(said.field());
  return known == nullptr ? v1::IMPACT_HANDLING : std::max(known->impact, v1::IMPACT_HANDLING);
}

// Only what a plugin may say, in a form that is safe to show.
v1::Diagnostic Reworded(const v1::Diagnostic& said, v1::Diagnostic place) {
  place.set_impact(ImpactOf(said));
  place.set_severity(SeverityOf(place.impact()));
  place.set_code(said.code());
  place.set_message(Printable(said.message(), kLongestMessage));
  place.set_hint(Printable(said.hint(), kLongestMessage));
  return place;
}

void AdoptFromReader(const PluginDiagnostics& diagnostics, Report& report) {
  for (const v1::Diagnostic& said : diagnostics) {
    v1::Diagnostic place;
    place.set_path(Printable(said.path(), kLongestPath));
    place.set_line(said.line());
    place.set_field(Printable(said.field(), kLongestPath));
    report.Adopt(Reworded(said, std::move(place)));
  }
}

void AdoptFromWriter(const PluginDiagnostics& diagnostics, Report& report) {
  if (diagnostics.empty()) return;
  // A report knows where the job's fields came from, but locates only its own codes.
  Report locator = report;
  locator.Release();
  for (const v1::Diagnostic& said : diagnostics) {
    locator.Add(Code::kAssumed, Printable(said.field(), kLongestPath), "");
    report.Adopt(Reworded(said, std::move(locator.Release().front())));
  }
}

ParsedJob Located(v1::LocatedJob& located, Report& report) {
  ParsedJob parsed{std::move(*located.mutable_job())};
  for (const v1::FieldOrigin& origin : located.origins()) {
    const Place place{Printable(origin.path(), kLongestPath), origin.line()};
    parsed.origins.Record(origin.field(), place);
    if (place.line > 0 && absl::EndsWith(origin.field(), ".script"))
      parsed.origins.RecordLines(origin.field(), 1, place);
  }
  const size_t size = parsed.job.ByteSizeLong();
  parsed.job.DiscardUnknownFields();
  if (parsed.job.ByteSizeLong() != size) {
    report.AddAt({Code::kFieldDropped, v1::IMPACT_RESULT}, parsed.origins.Find(""),
                 "the plugin has set fields of the job that this release does not know",
                 "upgrade Jobglot to the release that the plugin was built for");
  }
  return parsed;
}

bool IsFileExtension(absl::string_view text) {
  return absl::StartsWith(text, ".") && text.size() <= kLongestWord &&
         CharSet::AlnumAnd("._-").HasAll(text);
}

bool IsSeparator(absl::string_view text) {
  return text.size() <= kLongestWord &&
         absl::c_all_of(text, [](char c) { return absl::ascii_isprint(c) || c == '\n'; });
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Description>> TakeDescription(const std::string& reply,
                                                                   const std::string& backend) {
  ReplyCheck check("Describe");
  check.AtMost(std::ssize(reply), kMostDescriptionBytes, "bytes");
  JOBGLOT_RETURN_IF_ERROR(check.status());
  v1::DescribeResponse said;
  check.Parse(reply, said);
  check.Require(said.reads() || said.writes(), "it", "neither reads nor writes");
  check.Require(said.file_extension().empty() || IsFileExtension(said.file_extension()),
                "file_extension", "is not a dot and a short word");
  check.Require(IsSeparator(said.document_separator()), "document_separator",
                "is not up to 64 bytes of printable ASCII and line breaks");
  JOBGLOT_RETURN_IF_ERROR(check.status());
  // NOLINTNEXTLINE(modernize-make-shared): it cannot initialise an aggregate.
  return std::shared_ptr<const Description>(
      new Description{{.name = backend,
                       .description = Printable(said.description(), kLongestSummary),
                       .file_extension = said.file_extension(),
                       .document_separator = said.document_separator(),
                       .needs_image = said.needs_image()},
                      said.reads(),
                      said.writes(),
                      {backend, {said.written_fields().begin(), said.written_fields().end()}}});
}

absl::StatusOr<std::vector<ParsedJob>> TakeJobs(const std::string& reply, absl::string_view file,
                                                Report& report) {
  ReplyCheck check("Read");
  v1::ReadResponse said;
  check.Parse(reply, said);
  const bool refused = check.Diagnostics(said.diagnostics());
  const int64_t lines = absl::c_count(file, '\n') + 1;
  for (int i = 0; i < said.diagnostics_size() && check.status().ok(); ++i)
    check.Line(said.diagnostics(i).line(), lines, JoinPath(JoinPath("", "diagnostics", i), "line"));
  check.Require(refused || !said.jobs().empty(), "it", "has neither a job nor an error");
  check.AtMost(said.jobs_size(), kMostJobs, "jobs");
  for (int i = 0; i < said.jobs_size() && !refused && check.status().ok(); ++i) {
    const std::string field = JoinPath("", "jobs", i);
    check.Require(said.jobs(i).has_job(), field, "has no job");
    check.AtMost(said.jobs(i).origins_size(), kMostOrigins, "origins for one job");
    const std::string line = absl::StrCat("an origin of ", field);
    for (const v1::FieldOrigin& origin : said.jobs(i).origins())
      check.Line(origin.line(), lines, line);
  }
  JOBGLOT_RETURN_IF_ERROR(check.status());

  AdoptFromReader(said.diagnostics(), report);
  if (refused) return report.status();
  std::vector<ParsedJob> jobs;
  jobs.reserve(said.jobs_size());
  for (v1::LocatedJob& located : *said.mutable_jobs()) jobs.push_back(Located(located, report));
  return jobs;
}

absl::StatusOr<std::vector<v1::Document>> TakeDocuments(const std::string& reply, Report& report) {
  ReplyCheck check("Write");
  v1::WriteResponse said;
  check.Parse(reply, said);
  const bool refused = check.Diagnostics(said.diagnostics());
  check.Require(refused || !said.documents().empty(), "it", "has neither a document nor an error");
  check.AtMost(said.documents_size(), kMostDocuments, "documents");
  std::vector<v1::Document> documents;
  for (int i = 0; i < said.documents_size() && !refused && check.status().ok(); ++i) {
    v1::Document& given = *said.mutable_documents(i);
    const std::string field = JoinPath("", "documents", i);
    check.Require(!given.name().empty(), field, "has no name");
    check.Require(!given.content().empty(), field, "has no content");
    check.Require(!absl::StrContains(given.content(), '\0'), field, "holds a NUL character");
    v1::Document& document = documents.emplace_back();
    document.set_name(given.name());  // The engine makes it safe.
    document.set_content(std::move(*given.mutable_content()));
  }
  JOBGLOT_RETURN_IF_ERROR(check.status());

  AdoptFromWriter(said.diagnostics(), report);
  if (refused) return report.status();
  return documents;
}

}  // namespace jobglot::plugins
