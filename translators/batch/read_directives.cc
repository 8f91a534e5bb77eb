#include "translators/batch/read_directives.h"

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/numbers.h"
#include "translators/batch/body/launcher.h"
#include "translators/batch/dialect.h"
#include "translators/batch/dialect_site.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_options.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/spellings.h"
#include "translators/batch/site/gpu_models.h"
#include "translators/batch/start_block.h"
#include "translators/core/backend.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/core/source_map.h"

namespace jobglot::batch {
namespace {

void LiftVariables(const Bindings& bindings, const Reading& from) {
  if (from.Has(bindings.export_all)) {
    from.directives.Remove(bindings.export_all);
    AddSpelling(from.job, kExportsEnvironment);
  }
  for (const Directive& entry : std::vector<Directive>(from.directives.all())) {
    if (OptionOf(entry.name) != bindings.variables || !entry.value) continue;
    const std::string field = ContainerId().Field(JoinPath("", "env", from.container().env_size()));
    AppendVariable(from.container(), entry.name.substr(bindings.variables.size() + 1))
        .set_value(from.Take(entry.name, field));
  }
}

void LiftBindings(const Bindings& bindings, const Reading& from) {
  v1::Job& job = from.job;
  if (from.Has(bindings.name)) job.set_name(from.TakeText(bindings.name, "name"));
  if (from.Has(bindings.queue)) job.set_queue(from.TakeText(bindings.queue, "queue"));
  job.set_account(from.TakeText(bindings.account, "account"));
  if (from.Has(bindings.directory))
    from.container().set_working_directory(
        from.TakeText(bindings.directory, ContainerId().Field("working_directory")));
  if (from.Has(bindings.hold)) {
    from.Take(bindings.hold, "suspended");
    job.set_suspended(true);
  }
  if (int32_t priority = 0; absl::SimpleAtoi(from.Peek(bindings.priority), &priority)) {
    from.Take(bindings.priority, "priority");
    job.set_priority(priority);
  }
  LiftVariables(bindings, from);
}

}  // namespace

void StartJob(const Dialect& dialect, v1::Job& job) {
  job.set_written_for(std::string(dialect.name));
  job.add_groups()->add_containers();
  // A batch manager does not by itself run a job again that has failed.
  job.mutable_retries()->set_limit(0);
}

void ReadDirectives(const Dialect& dialect, const Launcher& launcher, Directives directives,
                    bool lacks_interpreter, const Context& context, ParsedJob& parsed,
                    Report& report) {
  v1::Job& job = parsed.job;
  const DialectSite& site = SiteOf(dialect, context.profile);
  const Reading from = {
      {directives, parsed.origins, report}, job, site, context.limits, lacks_interpreter};
  dialect.read(from);
  LiftBindings(dialect.bindings, from);
  for (const Directive& directive : directives.all())
    parsed.origins.Record(SetNativeOption(dialect.options, dialect.name, directive, job),
                          directive.place());
  if (report.has_errors()) return;
  if (from.container().args().empty())
    ReadBackBody(dialect, launcher, site, context.limits, parsed, report);
  if (context.profile == nullptr) return;
  report.set_origins(&parsed.origins);
  for (int i = 0; i < job.groups_size(); ++i) {
    if (AmountsOf(job.groups(i)).milligpus)
      RecognizeGpuModel(*job.mutable_groups(i), i, *context.profile, report);
  }
  report.set_origins(nullptr);
}

}  // namespace jobglot::batch
