#include "translators/engine/engine.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "translators/core/allowances.h"
#include "translators/core/names.h"
#include "translators/core/status_macros.h"
#include "translators/engine/images.h"
#include "translators/engine/input.h"
#include "translators/engine/open_plugins.h"
#include "translators/engine/output.h"
#include "translators/engine/overrides.h"
#include "translators/engine/reply_limits.h"
#include "translators/engine/request_volumes.h"
#include "translators/engine/site_names.h"
#include "translators/engine/statuses.h"

namespace jobglot {
namespace {

using Diagnostics = google::protobuf::RepeatedPtrField<v1::Diagnostic>;

// As opposed to a plugin that has failed, or a caller that has left.
bool IsAboutTheJob(const absl::Status& outcome, const Report& report) {
  return outcome.ok() || (absl::IsInvalidArgument(outcome) && report.has_errors());
}

// Moves the report's diagnostics to `out`, in the order of their lines, and gives the outcome.
absl::Status Conclude(const absl::Status& outcome, bool strict, Report& report, Diagnostics& out) {
  const bool about_the_job = IsAboutTheJob(outcome, report);
  if (strict && about_the_job) report.RefuseLoss();
  report.EnforceRefusals();
  absl::Status status = about_the_job ? report.status() : outcome;
  std::vector<v1::Diagnostic> diagnostics = report.Release();
  std::stable_sort(diagnostics.begin(), diagnostics.end(), [](const auto& a, const auto& b) {
    return a.line() > 0 && (b.line() == 0 || a.line() < b.line());
  });
  for (v1::Diagnostic& diagnostic : diagnostics) out.Add(std::move(diagnostic));
  return status;
}

template <typename Item>
void SortByName(google::protobuf::RepeatedPtrField<Item>& items) {
  std::sort(items.pointer_begin(), items.pointer_end(),
            [](const Item* a, const Item* b) { return a->name() < b->name(); });
}

template <typename Reply>
void AddRequirements(const Report& report, Reply& reply) {
  for (v1::Requirement& each : report.Requirements()) *reply.add_requirements() = std::move(each);
}

// Adds the verdicts' diagnostics to the input's, as far as the limit allows.
void Gather(const google::protobuf::RepeatedPtrField<v1::Verdict>& verdicts, const Limits& limits,
            Diagnostics& all) {
  Report report(limits.diagnostics);
  for (v1::Diagnostic& diagnostic : all) report.Adopt(std::move(diagnostic));
  for (const v1::Verdict& verdict : verdicts) {
    for (const v1::Diagnostic& diagnostic : verdict.diagnostics()) report.Adopt(diagnostic);
  }
  all.Clear();
  for (v1::Diagnostic& diagnostic : report.Release()) all.Add(std::move(diagnostic));
}

template <typename Request>
Allowances AllowancesOf(const Request& request, absl::Span<const Context> sites) {
  Allowances allowances({request.allow().begin(), request.allow().end()});
  for (const Context& site : sites)
    allowances.AddSite(site.profile == nullptr ? nullptr : &site.profile->allow);
  return allowances;
}

// What the items of a batch share. Any other call has one to itself.
struct CallResources {
  CallResources(const Caller& caller, const Limits& limits)
      : plugins(caller),
        own_budget(limits.reply_bytes),
        budget(caller.budget == nullptr ? own_budget : *caller.budget) {}

  OpenPlugins plugins;
  OutputBudget own_budget;
  OutputBudget& budget;
};

// One call's view of the engine.
class Call {
 public:
  Call(const Catalog& catalog, const Limits& limits, CallResources& resources)
      : catalog_(catalog),
        limits_(limits),
        caller_(resources.plugins.caller()),
        plugins_(resources.plugins),
        report_(limits.diagnostics, resources.budget) {
    report_.set_allowances(&allowances_);
  }

  Report& report() { return report_; }

  Context ContextFor(const std::string& profile, absl::string_view field) {
    const Profile* found = FindProfile(catalog_, profile, field, report_);
    if (found != nullptr) NoteIfStale(profile, field);
    const bool has_own = found != nullptr && found->cluster != nullptr;
    return {found, limits_, (has_own ? found->cluster : catalog_.default_cluster).get()};
  }

  // Reports what is wrong with the request, as opposed to its job.
  template <typename Request>
  Context CheckRequest(const Request& request) {
    if (request.input_case() == Request::INPUT_NOT_SET && request.submission().command().empty()) {
      report_.AddAt(Code::kMissingField, {"source"}, "the request has no input",
                    "set job or source");
    }
    volumes_ = CheckVolumes(request.volumes(), report_);
    CheckOverrides(request.overrides(), report_);
    return CheckSource(request);
  }

  template <typename Request>
  Context CheckSource(const Request& request) {
    if (!request.source().format().empty()) {
      CheckFormatName(request.source().format(), "source.format");
    }
    return ContextFor(request.source_profile(), "source_profile");
  }

  // Checks the request's `allow`. From now on, what it accepts is allowed, and so is what all of
  // `sites` accept.
  template <typename Request>
  void Allow(const Request& request, absl::Span<const Context> sites) {
    if (request.allow_size() > kMostAllowEntries) {
      return report_.AddAt(Code::kLimitExceeded, {"allow"},
                           absl::StrCat("there are more than ", kMostAllowEntries, " entries"),
                           "allow whole codes, or shorter paths");
    }
    for (int i = 0; i < request.allow_size(); ++i)
      CheckAllowEntry(request.allow(i), names_plugin_, {JoinPath("", "allow", i)}, report_);
    allowances_ = AllowancesOf(request, sites);
  }

  void CheckFormatName(const std::string& format, absl::string_view field) {
    CheckFormat(catalog_, format, field, report_);
    names_plugin_ |= catalog_.plugins.contains(format);
  }

  void CheckTargetName(const std::string& target, absl::string_view field) {
    CheckFormatName(SplitTarget(catalog_, target).format, field);
    CheckVariant(catalog_, target, field, report_);
  }

  // Each target's site, unless one of them is wrong. An unknown profile is left for its verdict.
  std::vector<Context> CheckTargets(const v1::ValidateRequest& request) {
    CheckBatchSize(request.targets_size(), "targets", limits_, report_);
    if (request.targets_size() > limits_.batch_size) return {};
    std::vector<Context> sites;
    for (int i = 0; i < request.targets_size() && report_.error_count() < kMostSuggestions; ++i) {
      const std::string field = JoinPath("", "targets", i);
      CheckTargetName(request.targets(i).format(), JoinPath(field, "format"));
      const std::string& profile = request.targets(i).profile();
      sites.push_back(ContextFor(catalog_.profiles.contains(profile) ? profile : "", ""));
      sites.back().variant = SplitTarget(catalog_, request.targets(i).format()).variant;
    }
    return sites;
  }

  // Whether the target's profile exists. If it does not, the verdict says so.
  bool CheckTargetProfile(int index, v1::Verdict& verdict) const {
    Report report;
    FindProfile(catalog_, verdict.target().profile(),
                JoinPath(JoinPath("", "targets", index), "profile"), report);
    if (!report.has_errors()) return true;
    for (v1::Diagnostic& diagnostic : report.Release()) {
      diagnostic.set_target(verdict.target().format());
      *verdict.add_diagnostics() = std::move(diagnostic);
    }
    verdict.set_valid(false);
    return false;
  }

  // For a name that CheckFormat has passed. The backend lasts as long as the call.
  absl::StatusOr<const Backend*> Open(const std::string& format) {
    if (const Backend* built_in = catalog_.backends.Find(format)) return built_in;
    return plugins_.Open(*catalog_.plugins.at(format));
  }

  absl::StatusOr<Input> Read(const v1::Document& source, const v1::Submission& submission,
                             const Context& context, Report& report) {
    JOBGLOT_RETURN_IF_ERROR(report.status());
    const Backend* reader = nullptr;
    if (!source.format().empty()) {
      JOBGLOT_ASSIGN_OR_RETURN(reader, Open(source.format()));
    }
    return ReadInput(source, submission, reader, catalog_, context, report);
  }

  template <typename Request>
  absl::StatusOr<Input> Read(const Request& request, const Context& context, Report& report) {
    absl::StatusOr<Input> input =
        request.has_job() ? ReadInput(request.job(), request.submission(), context, report)
                          : Read(request.source(), request.submission(), context, report);
    if (!input.ok() || !request.has_overrides()) return input;
    ApplyOverrides(request.overrides(), catalog_.backends, *input, report);
    JOBGLOT_RETURN_IF_ERROR(report.status());
    return input;
  }

  // Writes for the site, with the request's volumes among its paths.
  absl::StatusOr<std::vector<v1::Document>> Write(Input& input, const Backend& target, Context site,
                                                  const std::string& image, Report& report) {
    if (site.profile != nullptr) CheckProfileSuits(*site.profile, target, report);
    std::optional<Profile> with_volumes;
    if (!volumes_.empty())
      site.profile = &with_volumes.emplace(WithVolumes(site.profile, volumes_));
    return WriteOutput(input, {&target, site}, image, catalog_, caller_, report);
  }

  absl::StatusOr<std::vector<v1::Document>> Translate(const v1::TranslateRequest& request) {
    const Context source = CheckRequest(request);
    CheckTargetName(request.target(), "target");
    Context site = ContextFor(request.profile(), "profile");
    site.variant = SplitTarget(catalog_, request.target()).variant;
    Allow(request, {site});
    JOBGLOT_RETURN_IF_ERROR(report_.status());
    JOBGLOT_ASSIGN_OR_RETURN(Input input, Read(request, source, report_));
    JOBGLOT_ASSIGN_OR_RETURN(const Backend* target,
                             Open(SplitTarget(catalog_, request.target()).format));
    return Write(input, *target, site, request.image(), report_);
  }

  // Translates, and keeps only what was said about it.
  absl::Status Judge(Input input, const Context& site, const v1::ValidateRequest& request,
                     v1::Verdict& verdict) {
    JOBGLOT_ASSIGN_OR_RETURN(const Backend* target,
                             Open(SplitTarget(catalog_, verdict.target().format()).format));
    const Allowances allowances = AllowancesOf(request, {site});
    Report report(limits_.diagnostics, &report_);
    report.set_allowances(&allowances);
    const auto documents = Write(input, *target, site, request.image(), report);
    if (!IsAboutTheJob(documents.status(), report)) return documents.status();
    verdict.set_valid(
        Conclude(documents.status(), request.strict(), report, *verdict.mutable_diagnostics())
            .ok());
    for (v1::Admission& each : report.ReleaseAdmissions())
      *verdict.add_admissions() = std::move(each);
    if (verdict.valid()) AddRequirements(report, verdict);
    for (v1::Diagnostic& diagnostic : *verdict.mutable_diagnostics()) {
      diagnostic.set_target(verdict.target().format());
    }
    return absl::OkStatus();
  }

  // For an input that is refused where some targets' profiles do not allow what its reader found.
  // Whether this one's does. The input is read again, since a report keeps only so many findings.
  absl::StatusOr<bool> SiteAcceptsInput(const v1::ValidateRequest& request, const Context& source,
                                        const Context& site) {
    if (site.profile == nullptr || site.profile->allow.empty()) return false;
    const auto [known, is_new] = accepted_inputs_.emplace(site.profile, false);
    if (!is_new) return known->second;
    const Allowances allowances = AllowancesOf(request, {site});
    Report report(limits_.diagnostics, &report_);
    report.set_allowances(&allowances);
    absl::Status read = Read(request, source, report).status();
    if (!IsAboutTheJob(read, report)) return read;
    Diagnostics said_already;
    return known->second = Conclude(read, request.strict(), report, said_already).ok();
  }

  // With no target named: a file must suit its own manager, and a Job must have something to run.
  absl::Status CheckAlone(Input& input, const Context& source, const std::string& image) {
    if (input.source == nullptr) {
      SupplyImages(input.jobs.front().job, image, {.name = "any manager"}, nullptr, report_);
      return report_.status();
    }
    const auto plugin = catalog_.plugins.find(input.source->name());
    if (plugin != catalog_.plugins.end() && !plugin->second->Info().writes())
      return absl::OkStatus();
    return Write(input, *input.source, source, image, report_).status();
  }

 private:
  void NoteIfStale(const std::string& profile, absl::string_view field) {
    const auto origin = catalog_.origins.find(profile);
    if (origin == catalog_.origins.end() || origin->second.state != v1::SOURCE_STATE_STALE) return;
    report_.AddAt(Code::kProfileStale, {std::string(field)},
                  absl::StrCat("the profile ", Quoted(profile),
                               " is served as it was before its source was last changed"),
                  "`jobglot config status` says what is wrong with the newest version");
  }

  const Catalog& catalog_;
  const Limits& limits_;
  const Caller& caller_;
  OpenPlugins& plugins_;
  bool names_plugin_ = false;
  FolderClaims volumes_;
  Allowances allowances_;
  absl::flat_hash_map<const Profile*, bool> accepted_inputs_;
  Report report_;
};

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
  Diagnostics diagnostics = std::move(*result.mutable_response()->mutable_diagnostics());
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
  const Context source = call.CheckSource(request);
  call.Allow(request, {});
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
  Diagnostics& diagnostics = *response.mutable_diagnostics();
  CallResources resources(caller, limits_);
  Call call(*catalog_, limits_, resources);
  const Context source = call.CheckRequest(request);
  const std::vector<Context> sites = call.CheckTargets(request);
  call.Allow(request, sites.empty() ? absl::MakeConstSpan(&source, 1) : sites);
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
      Conclude(ReadStatuses(request.source(), catalog_->backends, limits_, response, report), false,
               report, *response.mutable_diagnostics());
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
