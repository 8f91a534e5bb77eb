#include "translators/batch/stand_in/script_notes.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_options.h"
#include "translators/batch/header/option_table.h"
#include "translators/batch/header/spellings.h"
#include "translators/batch/header/values.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/batch/stand_in/pack_script.h"
#include "translators/batch/stand_in/under_runtime.h"
#include "translators/core/backend.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/core/shape.h"
#include "translators/emulation/settings.h"
#include "translators/shell/words.h"

namespace jobglot::batch {
namespace {

using emulation::FindSetting;
using emulation::Words;

constexpr absl::string_view kNativeNote = "--option=";
constexpr absl::string_view kSpellingNote = "--form=";

void RestoreNames(const Words& notes, v1::Job& job) {
  const std::string name(FindSetting(notes, "--name=").value_or(""));
  // The name counts only if the manifest's own is still the one that was made from it.
  const size_t room = std::max<size_t>(job.name().size(), 10);
  if (!name.empty() && (job.name().empty() || ToDnsLabel(name, room) == job.name() ||
                        ToDnsLabel(name, room + 1) == job.name()))
    job.set_name(name);
  if (job.queue().empty()) job.set_queue(std::string(FindSetting(notes, "--queue=").value_or("")));
  if (job.account().empty())
    job.set_account(std::string(FindSetting(notes, "--account=").value_or("")));
}

void RestoreTasks(const Words& notes, v1::Job& job) {
  for (int i = 0; i < job.groups_size(); ++i) {
    v1::TaskGroup& group = *job.mutable_groups(i);
    if (ShapeOf(group).tasks_per_replica > 1) continue;
    const auto count = [&](absl::string_view name) {
      return ParseCount(
                 FindSetting(notes, absl::StrCat(name, i > 0 ? absl::StrCat("-", i) : "", "="))
                     .value_or(""))
          .value_or(0);
    };
    if (const int32_t each = count("--tasks-per-node")) group.set_tasks_per_replica(each);
    if (const int32_t tasks = count("--tasks"); tasks >= ShapeOf(group).replicas && tasks > 0)
      group.set_tasks(tasks);
  }
}

// For nodes that have come back as a number of slots.
void RestoreNodes(const Words& notes, v1::TaskGroup& group) {
  const auto count = [&](absl::string_view note) {
    return ParseCount(FindSetting(notes, note).value_or(""));
  };
  const Shape shape = ShapeOf(group);
  const bool slots_are_cpus =
      count("--cpus=") == shape.tasks_per_replica && !AmountsOf(group).millicores;
  if (slots_are_cpus)
    group.mutable_containers(0)->mutable_resources()->set_cpu(
        absl::StrCat(shape.tasks_per_replica));
  const int32_t each = count("--tasks-per-node=").value_or(1);
  if (count("--tasks=") || !group.has_tasks() ||
      (each != shape.tasks_per_replica && !slots_are_cpus) ||
      shape.tasks != shape.replicas * shape.tasks_per_replica)
    return;
  group.set_replicas(static_cast<int32_t>(shape.replicas));
  group.clear_tasks();
  each > 1 ? group.set_tasks_per_replica(each) : group.clear_tasks_per_replica();
}

void RestoreOwnLogs(absl::string_view manager, const Environment& environment, const Words& notes,
                    v1::Job& job) {
  v1::Job restored = job;
  restored.clear_logs();
  if (const auto output = FindSetting(notes, "--output="))
    restored.mutable_logs()->set_output(std::string(*output));
  if (const auto error = FindSetting(notes, "--error="))
    restored.mutable_logs()->set_error(std::string(*error));
  if (const auto append = FindSetting(notes, "--append="))
    restored.mutable_logs()->set_append(append == "yes");
  v1::Job prepared = restored;
  Report unheard(/*capacity=*/0);
  environment.prepare(prepared, NativeOptionsOf(*environment.options, manager, prepared), unheard);
  // Some managers have no sign for the job's name.
  v1::Job found = job;
  for (v1::Job* each : {&prepared, &found}) SpellOutNameInLogs(*each);
  const bool is_unchanged = prepared.logs().output() == found.logs().output() &&
                            prepared.logs().error() == found.logs().error();
  if (!job.has_logs() || is_unchanged) job = std::move(restored);
}

void AddNativeNotes(absl::string_view manager, const Environment& environment, const v1::Job& job,
                    const Directives& natives, Words& notes) {
  for (const Directive& native : natives.all()) {
    if (shell::IsAmong(native.name, environment.carried_options) ||
        OptionOf(native.name) == environment.variables_option)
      notes.push_back(absl::StrCat(kNativeNote, native.name, native.value ? "=" : "",
                                   native.value.value_or("")));
  }
  for (absl::string_view spelling : job.spellings()) {
    if (spelling == kExportsEnvironment) notes.emplace_back("--exports");
    if (absl::ConsumePrefix(&spelling, absl::StrCat(manager, ":")))
      notes.push_back(absl::StrCat(kSpellingNote, spelling));
  }
}

}  // namespace

Words NotesOf(absl::string_view manager, const Environment& environment, const v1::Job& job,
              const Directives& natives, const BackendTraits& target) {
  Words notes;
  const auto note = [&](absl::string_view name, const absl::AlphaNum& value) {
    if (value.size() > 0) notes.push_back(absl::StrCat(name, "=", value));
  };
  if (!target.allocates_nodes()) {
    note("--name", job.name());
    note("--queue", job.queue());
    note("--account", job.account());
    if (job.has_time_limit()) note("--time", job.time_limit().seconds());
  }
  // A batch manager gets all groups as one.
  for (int i = 0; i < job.groups_size() && (job.groups_size() == 1 || !target.allocates_nodes());
       ++i) {
    const v1::TaskGroup& group = job.groups(i);
    const std::string suffix = i > 0 ? absl::StrCat("-", i) : "";
    if (group.tasks() > 1) note("--tasks" + suffix, group.tasks());
    if (group.tasks_per_replica() > 1) note("--tasks-per-node" + suffix, group.tasks_per_replica());
  }
  // A manager that counts slots cannot tell these CPUs from tasks.
  if (target.node_shell != nullptr && !target.node_shell->counts_tasks && job.groups_size() == 1)
    note("--cpus", job.groups(0).containers(0).resources().cpu());
  note("--output", job.logs().output());
  note("--error", job.logs().error());
  if (job.logs().has_append()) note("--append", job.logs().append() ? "yes" : "no");
  AddNativeNotes(manager, environment, job, natives, notes);
  return notes;
}

void RestoreFromNotes(absl::string_view manager, const Environment& environment, const Words& notes,
                      v1::Job& job) {
  EraseIf(*job.mutable_spellings(),
          [](const std::string& spelling) { return spelling == kExportsEnvironment; });
  for (absl::string_view note : notes) {
    if (note == "--exports") AddSpelling(job, kExportsEnvironment);
    if (absl::ConsumePrefix(&note, kSpellingNote)) {
      AddSpelling(job, absl::StrCat(manager, ":", note));
    } else if (absl::ConsumePrefix(&note, kNativeNote)) {
      Directive native = {.name = std::string(note.substr(0, note.find('=')))};
      if (native.name.size() < note.size())
        native.value = std::string(note.substr(native.name.size() + 1));
      SetNativeOption(*environment.options, manager, native, job);
    }
  }
  RestoreNames(notes, job);
  RestoreLimits(notes, job);
  RestoreTasks(notes, job);
  RestoreNodes(notes, *job.mutable_groups(0));
  RestoreOwnLogs(manager, environment, notes, job);
}

}  // namespace jobglot::batch
