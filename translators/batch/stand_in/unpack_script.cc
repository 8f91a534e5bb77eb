#include "translators/batch/stand_in/unpack_script.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "runtime/contract.h"
#include "translators/batch/stand_in/environment.h"
#include "translators/batch/stand_in/pack_script.h"
#include "translators/batch/stand_in/script_notes.h"
#include "translators/batch/stand_in/under_runtime.h"
#include "translators/batch/stand_in/wrapper_lines.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/emulation/delivery.h"
#include "translators/emulation/pod_setup.h"
#include "translators/emulation/runtime_call.h"
#include "translators/emulation/settings.h"
#include "translators/shell/blocks.h"
#include "translators/shell/container_call.h"

namespace jobglot::batch {
namespace {

using emulation::Words;

// Each of these takes the manager's block off, and returns its notes.

std::optional<Words> TakeFromWrapper(absl::string_view manager, v1::Container& container) {
  const std::vector<shell::Block> blocks = shell::FindBlocks(container.wrapper());
  if (blocks.size() != 1 || !shell::IsOnlyBlocks(container.wrapper(), manager)) return std::nullopt;
  Words notes = emulation::NotesIn(blocks.front());
  container.clear_wrapper();
  shell::ReadBackCommandLine(container);
  return notes;
}

std::optional<Words> TakeFromScript(absl::string_view manager, v1::Container& container) {
  std::string& script = *container.mutable_script();
  const std::vector<shell::Block> blocks = shell::FindBlocks(script);
  if (blocks.empty() || blocks.front().name != manager || blocks.front().edited)
    return std::nullopt;
  const size_t start = script.find('\n') + 1;
  const size_t end = blocks.front().whole.data() + blocks.front().whole.size() - script.data();
  const absl::string_view head = absl::string_view(script).substr(start, end - start);
  const std::optional<Words> variables =
      shell::IsOnlyBlocks(head) ? Words() : SettingsInWrapper(head, manager);
  if (!variables || !absl::c_all_of(*variables, [](const std::string& word) {
        return absl::StrContains(word, '=') && IsShellName(word.substr(0, word.find('=')));
      }))
    return std::nullopt;
  for (const std::string& word : *variables)
    AppendVariable(container, word.substr(0, word.find('=')))
        .set_value(word.substr(word.find('=') + 1));
  Words notes = emulation::NotesIn(blocks.front());
  script.erase(start, end - start);
  return notes;
}

}  // namespace

bool UnpackScript(absl::string_view manager, const Environment& environment, v1::Job& job,
                  Report& report) {
  const v1::Container& packed = job.groups(0).containers(0);
  if (!Mentions(packed, absl::StrCat("# jobglot: begin ", manager, "\n"))) return false;
  const bool under_runtime = emulation::RuntimeCommandOf(packed) == contract::kBatchCommand;
  v1::Job bare = job;
  v1::Container& container = *bare.mutable_groups(0)->mutable_containers(0);
  std::optional<Words> notes;
  if (under_runtime ? TakeAllFromRuntime(contract::kBatchCommand, bare) : job.groups_size() == 1)
    notes = container.wrapper().empty() ? TakeFromScript(manager, container)
                                        : TakeFromWrapper(manager, container);
  if (!notes) {
    const bool in_script = container.wrapper().empty();
    shell::ReportNotReadBack(in_script ? container.script() : container.wrapper(),
                             ContainerId().Field(in_script ? "script" : "command"), report);
    return false;
  }
  if (absl::c_linear_search(*notes, kShellNote))
    container.mutable_script()->erase(0, container.script().find('\n') + 1);
  if (under_runtime) emulation::RemoveRuntime(bare, report);
  RemoveLentSettings(bare);
  for (v1::TaskGroup& group : *bare.mutable_groups()) emulation::RemovePodSetup(group);
  RestoreFromNotes(manager, environment, *notes, bare);
  job = std::move(bare);
  return true;
}

}  // namespace jobglot::batch
