// The steps that the engine's methods share: checking a request, reading its input, and writing it
// for a target.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_CALL_H_
#define JOBGLOT_TRANSLATORS_ENGINE_CALL_H_

#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "jobglot/v1/translation_service.pb.h"
#include "translators/core/allowances.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"
#include "translators/core/status_macros.h"
#include "translators/engine/caller.h"
#include "translators/engine/catalog.h"
#include "translators/engine/input.h"
#include "translators/engine/open_plugins.h"
#include "translators/engine/overrides.h"
#include "translators/engine/request_volumes.h"

namespace jobglot {

using DiagnosticsOut = google::protobuf::RepeatedPtrField<v1::Diagnostic>;

// As opposed to a plugin that has failed, or a caller that has left.
bool IsAboutTheJob(const absl::Status& outcome, const Report& report);

// Moves the report's diagnostics to `out`, in the order of their lines, and gives the outcome.
absl::Status Conclude(const absl::Status& outcome, bool strict, Report& report,
                      DiagnosticsOut& out);

template <typename Reply>
void AddRequirements(const Report& report, Reply& reply) {
  for (v1::Requirement& each : report.Requirements()) *reply.add_requirements() = std::move(each);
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
  using AllowEntries = google::protobuf::RepeatedPtrField<std::string>;

  Call(const Catalog& catalog, const Limits& limits, CallResources& resources);

  Report& report() { return report_; }

  Context ContextFor(const std::string& profile, absl::string_view field);

  // Reports what is wrong with the request, as opposed to its job. Returns the source's site.
  template <typename Request>
  Context CheckRequest(const Request& request) {
    if (request.input_case() == Request::INPUT_NOT_SET && request.submission().command().empty()) {
      report_.AddAt(Code::kMissingField, {"source"}, "the request has no input",
                    "set job or source");
    }
    volumes_ = CheckVolumes(request.volumes(), report_);
    CheckOverrides(request.overrides(), report_);
    return CheckSource(request.source(), request.source_profile());
  }

  Context CheckSource(const v1::Document& source, const std::string& profile);

  // Checks the request's `allow`. From now on, what it accepts is allowed, and so is what all of
  // `sites` accept.
  void Allow(const AllowEntries& entries, absl::Span<const Context> sites);

  // Each target's site, unless one of them is wrong. An unknown profile is left for its verdict.
  std::vector<Context> CheckTargets(const v1::ValidateRequest& request);

  // Whether the target's profile exists. If it does not, the verdict says so.
  bool CheckTargetProfile(int index, v1::Verdict& verdict) const;

  absl::StatusOr<Input> Read(const v1::Document& source, const v1::Submission& submission,
                             const Context& context, Report& report);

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

  absl::StatusOr<std::vector<v1::Document>> Translate(const v1::TranslateRequest& request);

  // Translates, and keeps only what was said about it.
  absl::Status Judge(Input input, const Context& site, const v1::ValidateRequest& request,
                     v1::Verdict& verdict);

  // For an input that is refused where some targets' profiles do not allow what its reader found.
  // Whether this one's does. The input is read again, since a report keeps only so many findings.
  absl::StatusOr<bool> SiteAcceptsInput(const v1::ValidateRequest& request, const Context& source,
                                        const Context& site);

  // With no target named: a file must suit its own manager, and a Job must have something to run.
  absl::Status CheckAlone(Input& input, const Context& source, const std::string& image);

 private:
  void CheckFormatName(const std::string& format, absl::string_view field);
  TargetName CheckTargetName(const std::string& target, absl::string_view field);
  // `profile` may be null.
  Context ContextOf(const Profile* profile) const;
  void NoteIfStale(const std::string& profile, absl::string_view field, Report& report) const;

  // For a name that CheckFormat has passed. The backend lasts as long as the call.
  absl::StatusOr<const Backend*> Open(const std::string& format);

  // Writes for the site, with the request's volumes among its paths.
  absl::StatusOr<std::vector<v1::Document>> Write(Input& input, const Backend& target, Context site,
                                                  const std::string& image, Report& report);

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

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_CALL_H_
