// The commands that help to write job files and profiles.
#include <memory>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/commands.h"
#include "clients/cli/input.h"
#include "support/schema/messages.h"
#include "translators/config/schema.h"
#include "translators/core/encoding.h"
#include "translators/core/names.h"
#include "translators/core/status_macros.h"
#include "translators/document/emit.h"
#include "translators/engine/catalog.h"

namespace jobglot::cli {

absl::StatusOr<ExitCode> PrintSchema(const Options& options) {
  document::Node schema = options.schema == "api"   ? schema::OfService()
                          : options.schema == "job" ? schema::OfJobFile()
                                                    : config::JsonSchema();
  if (options.schema != "api")
    schema.children().emplace(schema.children().begin(), "$schema",
                              "http://json-schema.org/draft-07/schema#");
  Print(document::ToJson(schema));
  return ExitCode::kSuccess;
}

absl::StatusOr<ExitCode> InitProfile(const Options& options, const Reporter& reporter) {
  if (!options.name.empty() &&
      (options.name.size() > kMaxDnsLabel || !IsDnsSubdomain(options.name))) {
    return Refusal(absl::StrCat(Quoted(options.name), " cannot be a profile's name"),
                   "use up to 63 lower-case letters, digits, dots and hyphens");
  }
  Input all;
  Report report;
  std::string text;
  for (const std::string& file : options.files) {
    JOBGLOT_ASSIGN_OR_RETURN(all, ReadInput(file, ""));
    JOBGLOT_ASSIGN_OR_RETURN(const std::string part,
                             DecodeText(all.document.raw_content(), "", report));
    absl::StrAppend(&text, part, "\n");
  }
  // A large cluster's nodes take far more than a job.
  const Limits limits = {.document_bytes = std::ssize(text), .nodes = std::ssize(text)};
  document::Node profile;
  profile.Add("name", options.name.empty() ? "cluster" : options.name);
  const std::shared_ptr<const Catalog> catalog = BuiltinCatalog();
  if (absl::c_none_of(catalog->backends.all(), [&](const auto& backend) {
        return backend->site_settings.draft &&
               backend->site_settings.draft(text, limits, profile, report);
      })) {
    return Refusal(absl::StrCat(all.label, " describes no cluster"),
                   "give the output of `kubectl get nodes --output yaml`, or of `scontrol show` "
                   "for partition, node and config");
  }
  reporter.Show({.label = all.label},
                Diagnostics(report.diagnostics().begin(), report.diagnostics().end()));
  if (report.has_errors()) return ExitCode::kRefused;
  document::Node file;
  file.At("profiles").Append(std::move(profile));
  Print(document::ToYaml(file));
  return ExitCode::kSuccess;
}

}  // namespace jobglot::cli
