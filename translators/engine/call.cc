#include "translators/engine/call.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "translators/core/names.h"
#include "translators/engine/images.h"
#include "translators/engine/output.h"
#include "translators/engine/reply_limits.h"
#include "translators/engine/site_names.h"

namespace jobglot {
namespace {

Allowances AllowancesOf(const Call::AllowEntries& entries, absl::Span<const Context> sites) {
  Allowances allowances({entries.begin(), entries.end()});
  for (const Context& site : sites)
    allowances.AddSite(site.profile == nullptr ? nullptr : &site.profile->allow);
  return allowances;
}

}  // namespace

bool IsAboutTheJob(const absl::Status& outcome, const Report& report) {
  return outcome.ok() || (absl::IsInvalidArgument(outcome) && report.has_errors());
}

absl::Status Conclude(const absl::Status& outcome, bool strict, Report& report,
                      DiagnosticsOut& out) {
  const bool about_the_job = IsAboutTheJob(outcome, report);
  if (strict && about_the_job) report.RefuseLoss();
  report.EnforceRefusals();
  absl::Status status = about_the_job ? report.status() : outcome;
  for (v1::Diagnostic& diagnostic : report.Release()) out.Add(std::move(diagnostic));
  std::stable_sort(out.pointer_begin(), out.pointer_end(), [](const auto* a, const auto* b) {
    return a->line() > 0 && (b->line() == 0 || a->line() < b->line());
  });
  return status;
}

Call::Call(const Catalog& catalog, const Limits& limits, CallResources& resources)
    : catalog_(catalog),
      limits_(limits),
      caller_(resources.plugins.caller()),
      plugins_(resources.plugins),
      report_(limits.diagnostics, resources.budget) {
  report_.set_allowances(&allowances_);
}

Context Call::ContextFor(const std::string& profile, absl::string_view field) {
  const Profile* found = FindProfile(catalog_, profile, field, report_);
  NoteIfStale(profile, field, report_);
  return ContextOf(found);
}

Context Call::ContextOf(const Profile* profile) const {
  const bool has_own = profile != nullptr && profile->cluster != nullptr;
  return {profile, limits_, (has_own ? profile->cluster : catalog_.default_cluster).get()};
}

Context Call::CheckSource(const v1::Document& source, const std::string& profile) {
  if (!source.format().empty()) CheckFormatName(source.format(), "source.format");
  return profile.empty() ? ContextOf(nullptr) : ContextFor(profile, "source_profile");
}

void Call::Allow(const AllowEntries& entries, absl::Span<const Context> sites) {
  if (entries.size() > kMostAllowEntries) {
    return report_.AddAt(Code::kLimitExceeded, {"allow"},
                         absl::StrCat("there are more than ", kMostAllowEntries, " entries"),
                         "allow whole codes, or shorter paths");
  }
  for (int i = 0; i < entries.size(); ++i)
    CheckAllowEntry(entries[i], names_plugin_, {JoinPath("", "allow", i)}, report_);
  allowances_ = AllowancesOf(entries, sites);
}

std::vector<Context> Call::CheckTargets(const v1::ValidateRequest& request) {
  CheckBatchSize(request.targets_size(), "targets", limits_, report_);
  if (request.targets_size() > limits_.batch_size) return {};
  std::vector<Context> sites;
  for (int i = 0; i < request.targets_size() && report_.error_count() < kMostSuggestions; ++i) {
    const std::string field = JoinPath("", "targets", i);
    const TargetName target =
        CheckTargetName(request.targets(i).format(), JoinPath(field, "format"));
    const auto profile = catalog_.profiles.find(request.targets(i).profile());
    sites.push_back(
        ContextOf(profile == catalog_.profiles.end() ? nullptr : profile->second.get()));
    sites.back().variant = target.variant;
  }
  return sites;
}

bool Call::CheckTargetProfile(int index, v1::Verdict& verdict) const {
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

absl::StatusOr<Input> Call::Read(const v1::Document& source, const v1::Submission& submission,
                                 const Context& context, Report& report) {
  JOBGLOT_RETURN_IF_ERROR(report.status());
  const Backend* reader = nullptr;
  if (!source.format().empty()) {
    JOBGLOT_ASSIGN_OR_RETURN(reader, Open(source.format()));
  }
  return ReadInput(source, submission, reader, catalog_, context, report);
}

absl::StatusOr<std::vector<v1::Document>> Call::Translate(const v1::TranslateRequest& request) {
  const Context source = CheckRequest(request);
  const TargetName name = CheckTargetName(request.target(), "target");
  Context site = ContextFor(request.profile(), "profile");
  site.variant = name.variant;
  Allow(request.allow(), {site});
  JOBGLOT_RETURN_IF_ERROR(report_.status());
  JOBGLOT_ASSIGN_OR_RETURN(Input input, Read(request, source, report_));
  JOBGLOT_ASSIGN_OR_RETURN(const Backend* target, Open(name.format));
  return Write(input, *target, site, request.image(), report_);
}

absl::Status Call::Judge(Input input, const Context& site, const v1::ValidateRequest& request,
                         v1::Verdict& verdict) {
  JOBGLOT_ASSIGN_OR_RETURN(const Backend* target,
                           Open(SplitTarget(catalog_, verdict.target().format()).format));
  const Allowances allowances = AllowancesOf(request.allow(), {site});
  Report report(limits_.diagnostics, &report_);
  report.set_allowances(&allowances);
  NoteIfStale(verdict.target().profile(), "", report);
  const auto documents = Write(input, *target, site, request.image(), report);
  if (!IsAboutTheJob(documents.status(), report)) return documents.status();
  verdict.set_valid(
      Conclude(documents.status(), request.strict(), report, *verdict.mutable_diagnostics()).ok());
  for (v1::Admission& each : report.ReleaseAdmissions())
    *verdict.add_admissions() = std::move(each);
  if (verdict.valid()) AddRequirements(report, verdict);
  for (v1::Diagnostic& diagnostic : *verdict.mutable_diagnostics()) {
    diagnostic.set_target(verdict.target().format());
  }
  return absl::OkStatus();
}

absl::StatusOr<bool> Call::SiteAcceptsInput(const v1::ValidateRequest& request,
                                            const Context& source, const Context& site) {
  if (site.profile == nullptr || site.profile->allow.empty()) return false;
  const auto [known, is_new] = accepted_inputs_.emplace(site.profile, false);
  if (!is_new) return known->second;
  const Allowances allowances = AllowancesOf(request.allow(), {site});
  Report report(limits_.diagnostics, &report_);
  report.set_allowances(&allowances);
  absl::Status read = Read(request, source, report).status();
  if (!IsAboutTheJob(read, report)) return read;
  DiagnosticsOut said_already;
  return known->second = Conclude(read, request.strict(), report, said_already).ok();
}

absl::Status Call::CheckAlone(Input& input, const Context& source, const std::string& image) {
  if (input.source == nullptr) {
    v1::Job& job = input.jobs.front().job;
    if (!HasImageElsewhere(job, catalog_.backends))
      SupplyImages(job, image, {.name = "any manager"}, nullptr, catalog_.backends, report_);
    return report_.status();
  }
  const auto plugin = catalog_.plugins.find(input.source->name());
  if (plugin != catalog_.plugins.end() && !plugin->second->Info().writes()) return absl::OkStatus();
  return Write(input, *input.source, source, image, report_).status();
}

void Call::CheckFormatName(const std::string& format, absl::string_view field) {
  CheckFormat(catalog_, format, field, report_);
  names_plugin_ |= catalog_.plugins.contains(format);
}

TargetName Call::CheckTargetName(const std::string& target, absl::string_view field) {
  TargetName name = SplitTarget(catalog_, target);
  CheckFormatName(name.format, field);
  if (name.format != target) CheckVariant(catalog_, name, field, report_);
  return name;
}

void Call::NoteIfStale(const std::string& profile, absl::string_view field, Report& report) const {
  const auto origin = catalog_.origins.find(profile);
  const bool is_stale = origin != catalog_.origins.end()
                            ? origin->second.state == v1::SOURCE_STATE_STALE
                            : profile.empty() && catalog_.default_cluster_is_stale;
  if (!is_stale) return;
  report.AddAt(
      Code::kProfileStale, {std::string(field)},
      absl::StrCat(profile.empty() ? "the cluster's description" : "the profile " + Quoted(profile),
                   " is served as it was before one of its sources was last changed"),
      "`jobglot config status` says what is wrong with the newest version");
}

absl::StatusOr<const Backend*> Call::Open(const std::string& format) {
  if (const Backend* built_in = catalog_.backends.Find(format)) return built_in;
  return plugins_.Open(*catalog_.plugins.at(format));
}

absl::StatusOr<std::vector<v1::Document>> Call::Write(Input& input, const Backend& target,
                                                      Context site, const std::string& image,
                                                      Report& report) {
  if (site.profile != nullptr) CheckProfileSuits(*site.profile, target, report);
  std::optional<Profile> with_volumes;
  if (!volumes_.empty()) site.profile = &with_volumes.emplace(WithVolumes(site.profile, volumes_));
  return WriteOutput(input, {&target, site}, image, catalog_, caller_, report);
}

}  // namespace jobglot
