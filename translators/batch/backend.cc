#include "translators/batch/backend.h"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/dialect_launcher.h"
#include "translators/batch/dialect_site.h"
#include "translators/batch/header/native_values.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/script.h"
#include "translators/batch/job_rules.h"
#include "translators/batch/read_script.h"
#include "translators/batch/site/cluster.h"
#include "translators/batch/stand_in/pack_script.h"
#include "translators/batch/stand_in/under_runtime.h"
#include "translators/batch/stand_in/unpack_script.h"
#include "translators/batch/write_script.h"
#include "translators/core/backend.h"
#include "translators/core/report.h"
#include "translators/core/status_macros.h"

namespace jobglot::batch {
namespace {

NativeLoss LossOfOption(const Dialect& dialect, absl::string_view name) {
  const Option* option = dialect.options.Find(name);
  if (option == nullptr) return {v1::IMPACT_HANDLING};
  // Without a hint, the entries of a list are reported one by one.
  if (HasEntries(option->form) && OptionOf(name) == name) return {option->impact};
  return {option->impact, option->hint, option->hint == kMailHint ? "mail" : ""};
}

// Native options are applied last, so one that says the same would beat an override.
void FollowOverrides(const Dialect& dialect, const v1::Overrides& overrides, v1::Job& job) {
  if (!overrides.name().empty()) EraseNative(job, dialect.name, dialect.bindings.name);
  if (!overrides.queue().empty()) EraseNative(job, dialect.name, dialect.bindings.queue);
}

std::vector<std::string> ListsOf(const OptionTable& table) {
  std::vector<std::string> names;
  for (const Option& row : table.rows) {
    if (HasEntries(row.form)) names.emplace_back(row.names);
  }
  return names;
}

}  // namespace

Backend BackendOf(const Dialect& dialect) {
  const std::string priority_hint =
      absl::StrCat("set priority, or the site's counterpart under native_configs.", dialect.name);
  return {
      .traits = {.name = std::string(dialect.name),
                 .description = std::string(dialect.description),
                 .file_extension = std::string(dialect.file_extension),
                 .replica = ReplicaKind::kNode,
                 .unsupported = FieldsWithoutDirective(
                     {dialect.title, dialect.header.submit_command, priority_hint,
                      "put what you need to find the job into its name", "submit it from cron"})},
      .format = {.submit_command = std::string(dialect.header.submit_command),
                 .follow_overrides = [&dialect](
                                         auto& overrides, auto*, v1::Job& job,
                                         Report&) { FollowOverrides(dialect, overrides, job); }},
      .emulation = {.loss_of_native = [&dialect](
                                          absl::string_view name,
                                          const Context&) { return LossOfOption(dialect, name); },
                    .native_sections = ListsOf(dialect.options)},
      .site_settings = {.load = [&dialect](auto& section,
                                           auto&) { return LoadDialectSite(dialect, section); }},
      .queues = {.list = [&dialect](const Context& context, auto) {
        return QueuesOf({.stated = &SiteOf(dialect, context.profile).partitions});
      }}};
}

Backend ScriptBackendOf(const Dialect& dialect) {
  struct Parts {
    Launcher launcher;
    NodeShell nodes;
  };
  const auto parts = std::make_shared<Parts>(Parts{LauncherOf(dialect), dialect.start.nodes});
  // The start block sets these two.
  parts->nodes.job_id = "$JOBGLOT_BATCH_ID";
  parts->nodes.array_index = "$JOBGLOT_BATCH_INDEX";
  Backend backend = BackendOf(dialect);
  backend.traits.node_shell = &parts->nodes;
  Format& format = backend.format;
  format.recognize = [&dialect](const Sample& sample) {
    return LikenessOfScript(dialect.header, sample);
  };
  format.find_script = [&dialect](auto command, Report& report) {
    return FindScript(dialect, command, report);
  };
  format.read = [&dialect, parts](absl::string_view text, const Context& context,
                                  Report& report) -> absl::StatusOr<std::vector<ParsedJob>> {
    std::vector<ParsedJob> jobs(1);
    JOBGLOT_ASSIGN_OR_RETURN(jobs.front(),
                             ReadScript(dialect, parts->launcher, text, context, report));
    return jobs;
  };
  format.write = [&dialect, parts](const v1::Job& job, const Context& context,
                                   Report& report) -> absl::StatusOr<std::vector<v1::Document>> {
    JOBGLOT_ASSIGN_OR_RETURN(std::string script,
                             WriteScript(dialect, parts->launcher, job, context, report));
    return DocumentsOf(dialect, job, std::move(script));
  };
  Emulation& emulation = backend.emulation;
  emulation.pack = [&dialect](v1::Job& job, const BackendTraits& target, const Context& context,
                              Report& report) {
    PackScript(dialect.name, dialect.environment, job, target, context, report);
  };
  emulation.unpack = [&dialect](v1::Job& job, Report& report) {
    return UnpackScript(dialect.name, dialect.environment, job, report);
  };
  // An image has none of the manager's files and commands.
  emulation.is_needed_at_home = [](const v1::Job& job, const Context& context) {
    return RunsInImage(job, {}, context);
  };
  return backend;
}

std::vector<v1::Document> DocumentsOf(const Dialect& dialect, const v1::Job& job,
                                      std::string content) {
  std::vector<v1::Document> documents(1);
  documents.front().set_name(
      absl::StrCat(job.name().empty() ? "job" : job.name(), dialect.file_extension));
  documents.front().set_content(std::move(content));
  return documents;
}

}  // namespace jobglot::batch
