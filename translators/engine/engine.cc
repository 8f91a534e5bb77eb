#include "translators/engine/engine.h"

#include <algorithm>
#include <memory>
#include <set>
#include <vector>

#include "translators/core/status_macros.h"
#include "translators/engine/call.h"
#include "translators/engine/input.h"
#include "translators/engine/reply_limits.h"
#include "translators/engine/statuses.h"

namespace jobglot {
namespace {

template <typename Item>
void SortByName(google::protobuf::RepeatedPtrField<Item>& items) {
  std::sort(items.pointer_begin(), items.pointer_end(),
            [](const Item* a, const Item* b) { return a->name() < b->name(); });
}

// Adds the verdicts' diagnostics to the input's, as far as the limit allows.
void Gather(const google::protobuf::RepeatedPtrField<v1::Verdict>& verdicts, const Limits& limits,
            DiagnosticsOut& all) {
  Report report(limits.diagnostics);
  for (v1::Diagnostic& diagnostic : all) report.Adopt(std::move(diagnostic));
  for (const v1::Verdict& verdict : verdicts) {
    for (const v1::Diagnostic& diagnostic : verdict.diagnostics()) report.Adopt(diagnostic);
  }
  all.Clear();
  for (v1::Diagnostic& diagnostic : report.Release()) all.Add(std::move(diagnostic));
}

absl::Status TranslateOne(const Engine& engine, const v1::TranslateRequest& request,
                          v1::TranslateResponse& response, CallResources& resources) {
  response.set_config_revision(engine.catalog().revision);
  Call call(engine.catalog(), engine.limits(), resources);
  absl::StatusOr<std::vector<v1::Document>> documents = call.Translate(request);
  for (v1::Admission& each : call.report().ReleaseAdmissions())
    *response.add_admissions() = std::move(each);
  JOBGLOT_RETURN_IF_ERROR(Conclude(documents.status(), request.strict(), call.report(),
                                   *response.mutable_diagnostics()));
  for (v1::Document& document : *documents) *response.add_documents() = std::move(document);
  AddRequirements(call.report(), response);
  return absl::OkStatus();
}

void TranslateItem(const Engine& engine, const v1::TranslateRequest& request,
                   CallResources& resources, v1::TranslateResult& result) {
  const absl::Status status = TranslateOne(engine, request, *result.mutable_response(), resources);
  // The documents are counted already.
  for (const v1::Diagnostic& diagnostic : result.response().diagnostics())
    resources.budget.Spend(diagnostic.ByteSizeLong());
  if (status.ok()) return;
  DiagnosticsOut diagnostics = std::move(*result.mutable_response()->mutable_diagnostics());
  v1::TranslateError& error = *result.mutable_error();
  error.set_code(status.raw_code());
  error.set_message(std::string(status.message()));
  *error.mutable_diagnostics() = std::move(diagnostics);
}

}  // namespace

absl::Status Engine::Translate(const v1::TranslateRequest& request, v1::TranslateResponse& response,
                               const Caller& caller) const {
  CallResources resources(caller, limits_);
  return TranslateOne(*this, request, response, resources);
}

absl::Status Engine::BatchTranslate(const v1::BatchTranslateRequest& request,
                                    v1::BatchTranslateResponse& response, const Caller& caller,
                                    const ForEachIndex& for_each) const {
  response.set_config_revision(catalog_->revision);
  const int count = request.requests_size();
  Report report;
  CheckBatchSize(count, "requests", limits_, report);
  JOBGLOT_RETURN_IF_ERROR(report.status());
  for (int i = 0; i < count; ++i) response.add_results();
  CallResources resources(caller, limits_);
  const auto step = [&](int i) {
    if (resources.budget.exhausted() || !caller.Check().ok()) return;
    TranslateItem(*this, request.requests(i), resources, *response.mutable_results(i));
  };
  if (for_each) {
    for_each(count, step);
  } else {
    for (int i = 0; i < count; ++i) step(i);
  }
  absl::Status status = CheckBatchOutput(resources.budget, "requests");
  status.Update(caller.Check());
  if (!status.ok()) response.clear_results();
  return status;
}

absl::Status Engine::Detranslate(const v1::DetranslateRequest& request,
                                 v1::DetranslateResponse& response, const Caller& caller) const {
  response.set_config_revision(catalog_->revision);
  CallResources resources(caller, limits_);
  Call call(*catalog_, limits_, resources);
  const Context source = call.CheckSource(request.source(), request.source_profile());
  call.Allow(request.allow(), {});
  absl::StatusOr<Input> input =
      call.Read(request.source(), request.submission(), source, call.report());
  if (input.ok()) {
    for (const ParsedJob& parsed : input->jobs) {
      call.report().set_origins(input->OriginsOf(parsed));
      CheckNestingForReply(parsed.job, call.report());
      call.report().Spend(parsed.job.ByteSizeLong());
    }
    call.report().set_origins(nullptr);
  }
  JOBGLOT_RETURN_IF_ERROR(
      Conclude(input.status(), false, call.report(), *response.mutable_diagnostics()));
  response.set_format(input->source->name());
  for (ParsedJob& parsed : input->jobs) *response.add_jobs() = std::move(parsed.job);
  return absl::OkStatus();
}

absl::Status Engine::Validate(const v1::ValidateRequest& request, v1::ValidateResponse& response,
                              const Caller& caller) const {
  response.set_config_revision(catalog_->revision);
  DiagnosticsOut& diagnostics = *response.mutable_diagnostics();
  CallResources resources(caller, limits_);
  Call call(*catalog_, limits_, resources);
  const Context source = call.CheckRequest(request);
  const std::vector<Context> sites = call.CheckTargets(request);
  call.Allow(request.allow(), sites.empty() ? absl::MakeConstSpan(&source, 1) : sites);
  if (call.report().has_errors())
    return Conclude(absl::OkStatus(), false, call.report(), diagnostics);

  absl::StatusOr<Input> input = call.Read(request, source, call.report());
  absl::Status outcome = input.ok() && sites.empty()
                             ? call.CheckAlone(*input, source, request.image())
                             : input.status();
  if (!IsAboutTheJob(outcome, call.report())) return outcome;
  const bool input_is_valid = Conclude(outcome, request.strict(), call.report(), diagnostics).ok();

  response.set_valid(input_is_valid);
  if (std::vector<v1::Admission> admissions = call.report().ReleaseAdmissions();
      !admissions.empty()) {
    v1::Verdict& own = *response.add_verdicts();
    own.mutable_target()->set_format(input->source->name());
    own.set_valid(input_is_valid);
    own.mutable_admissions()->Add(admissions.begin(), admissions.end());
  }
  for (int i = 0; i < request.targets_size(); ++i) {
    v1::Verdict& verdict = *response.add_verdicts();
    *verdict.mutable_target() = request.targets(i);
    if (call.CheckTargetProfile(i, verdict) && input.ok())
      JOBGLOT_RETURN_IF_ERROR(call.Judge(*input, sites[i], request, verdict));
    if (verdict.valid() && !input_is_valid) {
      JOBGLOT_ASSIGN_OR_RETURN(const bool accepted,
                               call.SiteAcceptsInput(request, source, sites[i]));
      verdict.set_valid(accepted);
    }
    response.set_valid(response.valid() && verdict.valid());
    // Among several targets, the one that exhausts the budget may not be at fault.
    if (request.targets_size() == 1) break;
    resources.budget.Spend(verdict.ByteSizeLong());
    JOBGLOT_RETURN_IF_ERROR(CheckBatchOutput(resources.budget, "targets"));
  }
  Gather(response.verdicts(), limits_, diagnostics);
  return absl::OkStatus();
}

absl::Status Engine::ListQueues(const v1::ListQueuesRequest& request,
                                v1::ListQueuesResponse& response) const {
  response.set_config_revision(catalog_->revision);
  const Caller caller;
  CallResources resources(caller, limits_);
  Call call(*catalog_, limits_, resources);
  const Context context = call.ContextFor(request.profile(), "profile");
  JOBGLOT_RETURN_IF_ERROR(
      Conclude(absl::OkStatus(), false, call.report(), *response.mutable_diagnostics()));
  for (const auto& backend : catalog_->backends.all()) {
    if (!backend->queues.list) continue;
    for (v1::Queue& queue : backend->queues.list(context, request.namespace_())) {
      queue.set_manager(backend->name());
      *response.add_queues() = std::move(queue);
    }
  }
  return absl::OkStatus();
}

absl::Status Engine::TranslateStatus(const v1::TranslateStatusRequest& request,
                                     v1::TranslateStatusResponse& response,
                                     const Caller& caller) const {
  CallResources resources(caller, limits_);
  Report report(limits_.diagnostics, resources.budget);
  absl::Status status =
      Conclude(ReadStatuses(request, catalog_->backends, limits_, response, report), false, report,
               *response.mutable_diagnostics());
  if (!status.ok()) response.clear_statuses();
  return status;
}

absl::Status Engine::ListProfiles(const v1::ListProfilesRequest& /*request*/,
                                  v1::ListProfilesResponse& response) const {
  response.set_config_revision(catalog_->revision);
  for (const auto& [name, profile] : catalog_->profiles) {
    v1::ProfileInfo& info = *response.add_profiles();
    info.set_name(name);
    std::set<std::string> managers;
    for (const auto& [manager, section] : profile->sections) managers.insert(manager);
    for (const auto& backend : catalog_->backends.all()) {
      if (profile->sections.contains(backend->section_name())) managers.insert(backend->name());
    }
    info.mutable_managers()->Add(managers.begin(), managers.end());
    if (const auto origin = catalog_->origins.find(name); origin != catalog_->origins.end()) {
      info.set_source(origin->second.source);
      info.set_state(origin->second.state);
    }
  }
  SortByName(*response.mutable_profiles());
  return absl::OkStatus();
}

absl::Status Engine::ListBackends(const v1::ListBackendsRequest& /*request*/,
                                  v1::ListBackendsResponse& response) const {
  response.set_config_revision(catalog_->revision);
  for (const auto& backend : catalog_->backends.all()) {
    const BackendTraits& traits = backend->traits;
    v1::BackendInfo& info = *response.add_backends();
    info.set_name(traits.name);
    info.set_description(traits.description);
    info.set_reads(true);
    info.set_writes(true);
    info.set_health(v1::BACKEND_HEALTH_SERVING);
    info.set_needs_image(traits.needs_image);
    info.set_file_extension(traits.file_extension);
    info.set_document_separator(traits.document_separator);
    for (std::string& field : traits.unsupported.fields())
      info.add_unsupported_fields(std::move(field));
  }
  for (const auto& [name, plugin] : catalog_->plugins) *response.add_backends() = plugin->Info();
  SortByName(*response.mutable_backends());
  return absl::OkStatus();
}

}  // namespace jobglot
