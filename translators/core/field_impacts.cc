#include "translators/core/field_impacts.h"

#include <array>
#include <string>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace jobglot {
namespace {

struct FieldImpacts {
  // With blanks between them. A field also stands for all below it, unless it ends in "$".
  absl::string_view fields;
  v1::Impact impact;
};

// The first row that names a field counts. Any other loss changes only how the job is handled.
constexpr auto kFieldImpacts = std::to_array<FieldImpacts>({
    {"array.max_running groups.volumes.scratch.size_limit", v1::IMPACT_HANDLING},
    {"suspended schedule dependencies data array kind submit_directory files written_for "
     "retries.exit_rules "
     "groups$ groups.replicas groups.auxiliary groups.volumes groups.containers$ "
     "groups.containers.command groups.containers.args groups.containers.script "
     "groups.containers.wrapper groups.containers.working_directory groups.containers.env "
     "groups.containers.env_from groups.containers.mounts groups.containers.sidecar",
     v1::IMPACT_RESULT},
    {"config_maps groups.containers.image groups.containers.ports "
     "groups.containers.resources.gpus groups.containers.resources.gpus_per_task "
     "groups.containers.resources.gpus_per_group groups.containers.resources.other "
     "groups.containers.limits.other",
     v1::IMPACT_PREREQUISITE},
});

// The path without its indices, and with an init container's as a main one's.
std::string PlainField(absl::string_view field) {
  std::string plain;
  bool in_index = false;
  for (const char c : field) {
    in_index |= c == '[';
    if (!in_index) plain += c;
    in_index &= c != ']';
  }
  return absl::StrReplaceAll(plain, {{"groups.init_containers", "groups.containers"}});
}

}  // namespace

v1::Impact ImpactOfDropping(absl::string_view field) {
  // What follows a sidecar waits for this probe. For a main container it is only a time limit.
  if (absl::StrContains(field, ".init_containers") && absl::StrContains(field, ".startup_probe"))
    return v1::IMPACT_RESULT;
  const std::string plain = PlainField(field);
  const auto names_it = [&](absl::string_view name) {
    return name == plain || name == absl::StrCat(plain, "$") ||
           absl::StartsWith(plain, absl::StrCat(name, "."));
  };
  for (const FieldImpacts& row : kFieldImpacts) {
    if (absl::c_any_of(absl::StrSplit(row.fields, ' '), names_it)) return row.impact;
  }
  return v1::IMPACT_HANDLING;
}

}  // namespace jobglot
