#include "translators/backends/slurm/environment/prelude.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/backends/slurm/environment/embedded.h"

namespace jobglot::slurm {
namespace {

namespace shell = environment::embedded;

void Provide(absl::string_view command, absl::string_view text, std::string& prelude) {
  absl::StrAppend(&prelude, "provide ", command, " <<'END'\n", text, "END\n");
}

}  // namespace

std::string PreludeFor(const Needs& needs) {
  std::string prelude;
  prelude.reserve(needs.srun ? 2 * shell::kSrunSh.size() : 0);
  const auto add_if = [&](bool needed, absl::string_view piece) {
    if (needed) absl::StrAppend(&prelude, piece);
  };
  add_if(true, shell::kVariablesSh);
  add_if(needs.array, shell::kArraySh);
  add_if(needs.gpus, shell::kGpusSh);
  add_if(needs.several_nodes, needs.several_groups ? shell::kComponentsSh : shell::kNodesSh);
  add_if(true, shell::kOldSpellingsSh);
  if (!needs.srun && !needs.scontrol && !needs.modules && !needs.several_nodes) {
    return prelude + "exec \"$@\"\n";
  }
  add_if(true, shell::kCommandsSh);
  if (needs.srun) Provide("srun", shell::kSrunSh, prelude);
  if (needs.scontrol) Provide("scontrol", shell::kScontrolSh, prelude);
  if (needs.modules) {
    Provide("module", shell::kModuleSh, prelude);
    Provide("ml", shell::kModuleSh, prelude);
  }
  if (needs.several_nodes) Provide("hostname", shell::kHostnameSh, prelude);
  add_if(needs.several_nodes, shell::kAwaitNodesSh);
  add_if(true, shell::kRunSh);
  return prelude;
}

bool LooksLikePrelude(absl::string_view wrapper) {
  return absl::StartsWith(wrapper, shell::kVariablesSh.substr(0, shell::kVariablesSh.find('\n')));
}

}  // namespace jobglot::slurm
