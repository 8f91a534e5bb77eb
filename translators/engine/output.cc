#include "translators/engine/output.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/core/status_macros.h"
#include "translators/engine/foreign_settings.h"
#include "translators/engine/images.h"
#include "translators/engine/included_files.h"
#include "translators/engine/job_names.h"
#include "translators/engine/request_volumes.h"
#include "translators/engine/run_time_environment.h"
#include "translators/engine/site_names.h"
#include "translators/engine/submission.h"
#include "translators/engine/verify_output.h"

namespace jobglot {
namespace {

// A name comes from the job, and will be a file's.
std::string SafeFileName(std::string name) {
  constexpr size_t kLongest = 200;
  if (name.size() > kLongest) name.erase(kLongest / 2, name.size() - kLongest);
  std::replace_if(
      name.begin(), name.end(),
      [](char c) { return !absl::ascii_isalnum(c) && c != '.' && c != '-'; }, '_');
  if (name.empty() || name.front() == '.' || name.front() == '-') name.insert(0, "job");
  return name;
}

void NameDocuments(std::vector<v1::Document>& documents, const BackendTraits& target) {
  absl::flat_hash_map<std::string, int> uses;
  for (v1::Document& document : documents) {
    document.set_format(target.name);
    if (document.role() == v1::ROLE_UNSPECIFIED) document.set_role(v1::ROLE_JOB);
    const std::string wanted = SafeFileName(document.name());
    std::string name = wanted;
    while (documents.size() > 1 && !uses.emplace(name, 1).second) {
      name = wanted;
      name.insert(std::min(name.find('.'), name.size()), absl::StrCat("-", ++uses[wanted]));
    }
    document.set_name(std::move(name));
  }
}

absl::StatusOr<std::vector<v1::Document>> WriteJob(v1::Job& job, const Destination& destination,
                                                   const std::string& image, const Catalog& catalog,
                                                   Report& report) {
  const Backend& target = *destination.backend;
  const BackendTraits& traits = target.traits;
  const int errors_before = report.error_count();
  const bool has_image_elsewhere = HasImageElsewhere(job, catalog.backends);
  if (target.format.prepare) target.format.prepare(job, report);
  if (!traits.is_neutral()) {
    Context context = destination.context;
    context.image = image;
    context.section = SectionOf<Settings>(context.profile, target.section_name());
    if (target.format.choose_variant) target.format.choose_variant(job, traits, context, report);
    PackEnvironment(job, target, catalog, context, report);
    PackFiles(job, traits, catalog.backends, report);
    traits.unsupported.Apply(job, report);
    ReportForeignSettings(job, traits, context, catalog, report);
  }
  const bool packed = report.error_count() == errors_before;
  // Packing would have brought the images, so their lack is no further fault.
  if (!packed && has_image_elsewhere) return report.status();
  if (!(traits.is_neutral() ? has_image_elsewhere : HasImageElsewhere(job, target))) {
    SupplyImages(job, image, traits, destination.context.profile, catalog.backends, report);
  } else if (!image.empty() && job.groups(0).containers(0).image().empty()) {
    report.Add(Code::kAssumed, ContainerId().Field("image"),
               "the job takes its image from the runtime or cluster that it names, so the image "
               "that was given is not used");
  }
  // A missing image does not stop the writer, so that its findings come in the same answer.
  if (!packed) return report.status();
  return target.format.write(job, destination.context, report);
}

int64_t ContentBytes(absl::Span<const v1::Document> documents) {
  int64_t bytes = 0;
  for (const v1::Document& document : documents) bytes += std::ssize(document.content());
  return bytes;
}

// From the input's site and manager to the destination's.
absl::StatusOr<std::vector<v1::Document>> MoveJob(v1::Job& job, const Input& input,
                                                  const Destination& destination,
                                                  const std::string& image, const Catalog& catalog,
                                                  Report& report) {
  const Backend& target = *destination.backend;
  const BackendTraits& traits = target.traits;
  // A job that is refused takes work too, so it counts with at least its own size.
  const int64_t mark = report.spent();
  const int64_t job_bytes = job.ByteSizeLong();
  NameJobAfterFile(input, target, job, report);
  std::optional<v1::Job> as_asked;
  if (absl::c_any_of(job.groups(), [](auto& group) { return group.placement().exclusive(); })) {
    as_asked = job;
  }
  Destination entered = destination;
  entered.context.as_asked = as_asked ? &*as_asked : nullptr;
  if (!traits.is_neutral()) {
    EnterSubmitFolder(job, catalog.backends, report);
    EnterSite(job, input.profile, destination.context, traits, catalog.backends, report);
  }
  if (destination.context.profile != nullptr && (traits.has_pods() || traits.is_neutral()))
    MountRequestedClaims(job, *destination.context.profile, report);
  auto written = WriteJob(job, entered, image, catalog, report);
  const int64_t built = written.ok() ? ContentBytes(*written) : report.spent() - mark;
  const bool fits = report.Settle(mark, std::max(job_bytes, built));
  if (!written.ok()) return written;
  if (!fits) return report.status();
  NameDocumentsAfterFile(input, job, *written);
  // A file's own reader has checked its native settings already.
  if (input.source != &target)
    VerifyOutput(job, *written, target, destination.context.limits, report);
  return written;
}

// `owners` has the job of each document. Reading the documents is slow, so only those with equal
// file names are compared.
void ReportNameClashes(const Input& input, const Backend& target,
                       absl::Span<const v1::Document> documents,
                       absl::Span<const ParsedJob* const> owners, Report& report) {
  absl::flat_hash_map<std::string, int> uses;
  for (const v1::Document& document : documents) ++uses[document.name()];
  std::vector<WrittenDocument> suspects;
  std::vector<const ParsedJob*> their_owners;
  for (size_t i = 0; i < documents.size(); ++i) {
    if (uses[documents[i].name()] == 1) continue;
    suspects.push_back({&documents[i], /*holds_job=*/true});
    their_owners.push_back(owners[i]);
  }
  const ParsedJob* last_told = nullptr;
  for (const NameClash& clash : FindNameClashes(suspects, target)) {
    const ParsedJob* owner = their_owners[clash.later];
    if (std::exchange(last_told, owner) == owner) continue;
    report.set_origins(input.OriginsOf(*owner));
    report.Add({Code::kBehaviorDiffers, v1::IMPACT_RESULT}, "name",
               absl::StrCat("an earlier job makes ", clash.object, " too, and only one can exist"),
               "give each job a name of its own");
  }
  report.set_origins(nullptr);
}

}  // namespace

absl::StatusOr<std::vector<v1::Document>> WriteOutput(Input& input, const Destination& destination,
                                                      const std::string& image,
                                                      const Catalog& catalog, const Caller& caller,
                                                      Report& report) {
  std::vector<v1::Document> documents;
  std::vector<const ParsedJob*> owners;
  absl::flat_hash_map<std::string, const ParsedJob*> first_users;
  for (ParsedJob& parsed : input.jobs) {
    JOBGLOT_RETURN_IF_ERROR(caller.Check());
    report.set_origins(input.OriginsOf(parsed));
    auto written = MoveJob(parsed.job, input, destination, image, catalog, report);
    report.set_origins(nullptr);
    if (!written.ok()) {
      if (!absl::IsInvalidArgument(written.status()) || !report.has_errors())
        return written.status();
      // Each further job could take as long to reach its limit.
      if (report.Has(Code::kLimitExceeded)) break;
      continue;
    }
    for (v1::Document& document : *written) {
      // What comes before a job's own document may serve several jobs, and is written once.
      const bool may_be_shared = input.jobs.size() > 1 && &document != &written->back();
      if (may_be_shared &&
          first_users.emplace(document.content(), &parsed).first->second != &parsed)
        continue;
      documents.push_back(std::move(document));
      owners.push_back(&parsed);
    }
  }
  if (report.has_errors()) return report.status();
  // For its own manager, a file only says again what it said.
  if (input.jobs.size() > 1 && input.source != destination.backend)
    ReportNameClashes(input, *destination.backend, documents, owners, report);
  NameDocuments(documents, destination.backend->traits);
  return documents;
}

}  // namespace jobglot
