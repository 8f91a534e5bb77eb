#include "translators/engine/engine.h"

#include <algorithm>
#include <vector>

#include "translators/core/status_macros.h"
#include "translators/engine/images.h"
#include "translators/engine/input.h"
#include "translators/engine/output.h"

namespace jobglot {
namespace {

using Diagnostics = google::protobuf::RepeatedPtrField<v1::Diagnostic>;

// Moves the report's diagnostics to `out`, in the order of their lines, and gives the outcome.
absl::Status Conclude(const absl::Status& outcome, bool strict, Report& report, Diagnostics& out) {
  const bool about_the_job = outcome.ok() || report.has_errors();
  if (strict) report.RefuseLoss();
  absl::Status status = about_the_job ? report.status() : outcome;
  std::vector<v1::Diagnostic> diagnostics = report.Release();
  std::stable_sort(diagnostics.begin(), diagnostics.end(), [](const auto& a, const auto& b) {
    return a.line() > 0 && (b.line() == 0 || a.line() < b.line());
  });
  for (v1::Diagnostic& diagnostic : diagnostics) out.Add(std::move(diagnostic));
  return status;
}

// One call's view of the engine.
class Call {
 public:
  Call(const Catalog& catalog, const Limits& limits)
      : catalog_(catalog), limits_(limits), report_(limits.diagnostics) {}

  Report& report() { return report_; }

  Context ContextFor(const std::string& profile, absl::string_view field) {
    const Profile* found = FindProfile(catalog_, profile, field, report_);
    const bool has_own = found != nullptr && found->cluster != nullptr;
    return {found, limits_, (has_own ? found->cluster : catalog_.default_cluster).get()};
  }

  // Reports what is wrong with the request, as opposed to its job.
  template <typename Request>
  Context CheckRequest(const Request& request) {
    if (request.input_case() == Request::INPUT_NOT_SET) {
      report_.AddAt(Code::kMissingField, {"source"}, "the request has no input",
                    "set job or source");
    }
    if (!request.source().format().empty()) {
      FindBackend(catalog_, request.source().format(), "source.format", report_);
    }
    return ContextFor(request.source_profile(), "source_profile");
  }

  template <typename Request>
  absl::StatusOr<Input> Read(const Request& request, const Context& context) {
    return request.has_job() ? ReadInput(request.job(), context, report_)
                             : ReadInput(request.source(), catalog_, context, report_);
  }

  absl::StatusOr<std::vector<v1::Document>> Translate(const v1::TranslateRequest& request) {
    const Context source = CheckRequest(request);
    const Destination destination{FindBackend(catalog_, request.target(), "target", report_),
                                  ContextFor(request.profile(), "profile")};
    JOBGLOT_RETURN_IF_ERROR(report_.status());
    JOBGLOT_ASSIGN_OR_RETURN(Input input, Read(request, source));
    return WriteOutput(input, destination, request.image(), catalog_.backends, report_);
  }

  // Translates, and keeps only what was said about it.
  absl::Status Judge(Input input, const Destination& destination,
                     const v1::ValidateRequest& request, v1::Verdict& verdict) const {
    Report report(limits_.diagnostics);
    const auto documents =
        WriteOutput(input, destination, request.image(), catalog_.backends, report);
    if (!documents.ok() && !report.has_errors()) return documents.status();
    verdict.set_valid(
        Conclude(documents.status(), request.strict(), report, *verdict.mutable_diagnostics())
            .ok());
    for (v1::Admission& each : report.ReleaseAdmissions())
      *verdict.add_admissions() = std::move(each);
    for (v1::Diagnostic& diagnostic : *verdict.mutable_diagnostics()) {
      diagnostic.set_target(destination.backend->traits().name);
    }
    return absl::OkStatus();
  }

  // With no target named: a file must suit its own manager, and a Job must have something to run.
  void CheckAlone(Input& input, const Context& source, const std::string& image) {
    if (input.source != nullptr) {
      WriteOutput(input, {input.source, {nullptr, source.limits, source.cluster}}, image,
                  catalog_.backends, report_)
          .IgnoreError();
    } else {
      SupplyImages(input.jobs.front().job, image, {.name = "any manager"}, nullptr, report_);
    }
  }

 private:
  const Catalog& catalog_;
  const Limits& limits_;
  Report report_;
};

}  // namespace

absl::Status Engine::Translate(const v1::TranslateRequest& request,
                               v1::TranslateResponse& response) const {
  response.set_config_revision(catalog_->revision);
  Call call(*catalog_, limits_);
  absl::StatusOr<std::vector<v1::Document>> documents = call.Translate(request);
  for (v1::Admission& each : call.report().ReleaseAdmissions())
    *response.add_admissions() = std::move(each);
  JOBGLOT_RETURN_IF_ERROR(Conclude(documents.status(), request.strict(), call.report(),
                                   *response.mutable_diagnostics()));
  for (v1::Document& document : *documents) *response.add_documents() = std::move(document);
  return absl::OkStatus();
}

absl::Status Engine::Detranslate(const v1::DetranslateRequest& request,
                                 v1::DetranslateResponse& response) const {
  response.set_config_revision(catalog_->revision);
  Call call(*catalog_, limits_);
  const Context context = call.ContextFor(request.source_profile(), "source_profile");
  absl::StatusOr<Input> input =
      call.report().has_errors() ? call.report().status()
                                 : ReadInput(request.source(), *catalog_, context, call.report());
  JOBGLOT_RETURN_IF_ERROR(
      Conclude(input.status(), false, call.report(), *response.mutable_diagnostics()));
  response.set_format(input->source->traits().name);
  for (ParsedJob& parsed : input->jobs) *response.add_jobs() = std::move(parsed.job);
  return absl::OkStatus();
}

absl::Status Engine::Validate(const v1::ValidateRequest& request,
                              v1::ValidateResponse& response) const {
  response.set_config_revision(catalog_->revision);
  Diagnostics& diagnostics = *response.mutable_diagnostics();
  Call call(*catalog_, limits_);
  const Context source = call.CheckRequest(request);
  std::vector<Destination> destinations;
  for (const v1::Target& target : request.targets()) {
    const std::string field = JoinPath("", "targets", static_cast<int>(destinations.size()));
    destinations.push_back(
        {FindBackend(*catalog_, target.format(), JoinPath(field, "format"), call.report()),
         call.ContextFor(target.profile(), JoinPath(field, "profile"))});
  }
  if (call.report().has_errors())
    return Conclude(absl::OkStatus(), false, call.report(), diagnostics);

  absl::StatusOr<Input> input = call.Read(request, source);
  if (!input.ok() && !call.report().has_errors()) return input.status();
  if (input.ok() && destinations.empty()) call.CheckAlone(*input, source, request.image());
  const bool input_is_valid =
      Conclude(input.status(), request.strict(), call.report(), diagnostics).ok();

  response.set_valid(input_is_valid);
  if (std::vector<v1::Admission> admissions = call.report().ReleaseAdmissions();
      !admissions.empty()) {
    v1::Verdict& own = *response.add_verdicts();
    own.mutable_target()->set_format(input->source->traits().name);
    own.set_valid(input_is_valid);
    own.mutable_admissions()->Add(admissions.begin(), admissions.end());
  }
  for (int i = 0; i < request.targets_size(); ++i) {
    v1::Verdict& verdict = *response.add_verdicts();
    *verdict.mutable_target() = request.targets(i);
    if (input.ok()) JOBGLOT_RETURN_IF_ERROR(call.Judge(*input, destinations[i], request, verdict));
    verdict.set_valid(input_is_valid && verdict.valid());
    response.set_valid(response.valid() && verdict.valid());
    diagnostics.MergeFrom(verdict.diagnostics());
  }
  return absl::OkStatus();
}

absl::Status Engine::ListQueues(const v1::ListQueuesRequest& request,
                                v1::ListQueuesResponse& response) const {
  response.set_config_revision(catalog_->revision);
  Call call(*catalog_, limits_);
  const Context context = call.ContextFor(request.profile(), "profile");
  JOBGLOT_RETURN_IF_ERROR(
      Conclude(absl::OkStatus(), false, call.report(), *response.mutable_diagnostics()));
  for (const auto& backend : catalog_->backends.all()) {
    for (v1::Queue& queue : backend->ListQueues(context, request.namespace_())) {
      queue.set_manager(backend->traits().name);
      *response.add_queues() = std::move(queue);
    }
  }
  return absl::OkStatus();
}

absl::Status Engine::ListBackends(const v1::ListBackendsRequest& /*request*/,
                                  v1::ListBackendsResponse& response) const {
  for (const auto& backend : catalog_->backends.all()) {
    const BackendTraits& traits = backend->traits();
    v1::BackendInfo& info = *response.add_backends();
    info.set_name(traits.name);
    info.set_description(traits.description);
    info.set_reads(true);
    info.set_writes(true);
    info.set_needs_image(traits.needs_image);
    info.set_file_extension(traits.file_extension);
    info.set_document_separator(traits.document_separator);
    for (std::string& field : traits.unsupported.fields())
      info.add_unsupported_fields(std::move(field));
  }
  return absl::OkStatus();
}

}  // namespace jobglot
