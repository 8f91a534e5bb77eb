#include "translators/backends/slurm/environment/prelude.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/slurm/environment/embedded.h"

namespace jobglot::slurm {
namespace {

namespace parts = environment::embedded;

void Provide(absl::string_view command, absl::string_view text, std::string& prelude) {
  absl::StrAppend(&prelude, "provide ", command, " <<'END'\n", text, "END\n");
}

}  // namespace

std::string PreludeFor(const Needs& needs) {
  std::string prelude;
  prelude.reserve(needs.srun ? 2 * parts::kSrunSh.size() : 0);
  const auto add_if = [&](bool needed, absl::string_view piece) {
    if (needed) absl::StrAppend(&prelude, piece);
  };
  add_if(true, parts::kVariablesSh);
  add_if(needs.array, parts::kArraySh);
  add_if(needs.gpus, parts::kGpusSh);
  add_if(needs.several_nodes, needs.several_groups ? parts::kComponentsSh : parts::kNodesSh);
  add_if(true, parts::kOldSpellingsSh);
  if (!needs.srun && !needs.scontrol && !needs.modules && !needs.several_nodes) {
    return prelude + "exec \"$@\"\n";
  }
  add_if(true, parts::kCommandsSh);
  if (needs.srun) Provide("srun", parts::kSrunSh, prelude);
  if (needs.scontrol) Provide("scontrol", parts::kScontrolSh, prelude);
  if (needs.modules) {
    Provide("module", parts::kModuleSh, prelude);
    Provide("ml", parts::kModuleSh, prelude);
  }
  if (needs.several_nodes) Provide("hostname", parts::kHostnameSh, prelude);
  add_if(needs.several_nodes, parts::kAwaitNodesSh);
  add_if(true, parts::kRunSh);
  return prelude;
}

bool LooksLikePrelude(absl::string_view wrapper) {
  return absl::StartsWith(wrapper, parts::kVariablesSh.substr(0, parts::kVariablesSh.find('\n')));
}

}  // namespace jobglot::slurm
