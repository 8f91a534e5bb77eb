#include "translators/backends/slurm/syntax/options.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/backends/slurm/syntax/value_rules.h"
#include "translators/core/names.h"

namespace jobglot::batch::slurm {
namespace {

using enum Takes;
using enum Reach;

// Those of Slurm 26.11, --power of older releases, and the container options of the Pyxis plugin.
constexpr auto kOptionTable = std::to_array<OptionInfo>({
    {"account", 'A', kValue, kOnward},
    {"acctg-freq", 0, kValue, kOnward},
    {"array", 'a', kValue, kOnward, &rule::kArray},
    {"autocomplete", 0, kValue, kCommandLine},
    {"batch", 0, kValue, kOnward},
    {"bb", 0, kValue, kComponent},
    {"bbf", 0, kValue, kOnward},
    {"begin", 'b', kValue, kOnward, &rule::kDate},
    {"chdir", 'D', kValue, kOnward},
    {"cluster", 0, kValue, kOnward, nullptr, "clusters"},
    {"cluster-constraint", 0, kValue, kOnward},
    {"clusters", 'M', kValue, kOnward},
    {"comment", 0, kValue, kOnward},
    {"consolidate-segments", 0, kNothing, kComponent},
    {"constraint", 'C', kValue, kComponent},
    {"container", 0, kValue, kOnward},
    {"container-entrypoint", 0, kNothing, kComponent},
    {"container-entrypoint-log", 0, kNothing, kComponent},
    {"container-env", 0, kValue, kComponent},
    {"container-id", 0, kValue, kOnward},
    {"container-image", 0, kValue, kComponent},
    {"container-mount-home", 0, kNothing, kComponent},
    {"container-mounts", 0, kValue, kComponent},
    {"container-name", 0, kValue, kComponent},
    {"container-readonly", 0, kNothing, kComponent},
    {"container-remap-root", 0, kNothing, kComponent},
    {"container-save", 0, kValue, kComponent},
    {"container-workdir", 0, kValue, kComponent},
    {"container-writable", 0, kNothing, kComponent},
    {"context", 0, kValue, kOnward},
    {"contiguous", 0, kNothing, kComponent},
    {"core-spec", 'S', kValue, kComponent, &rule::kCount},
    {"cores-per-socket", 0, kValue, kComponent, &rule::kPositive},
    {"cpu-freq", 0, kValue, kComponent},
    {"cpus-per-gpu", 0, kValue, kComponent, &rule::kPositive},
    {"cpus-per-task", 'c', kValue, kComponent, &rule::kPositive},
    {"deadline", 0, kValue, kOnward, &rule::kDate},
    {"delay-boot", 0, kValue, kOnward, &rule::kDuration},
    {"dependency", 'd', kValue, kOnward},
    {"distribution", 'm', kValue, kComponent, &rule::kDistribution},
    {"error", 'e', kValue, kOnward},
    {"exclude", 'x', kValue, kOnward},
    {"exclusive", 0, kOptionalValue, kComponent, &rule::kExclusive},
    {"export", 0, kValue, kOnward},
    {"export-file", 0, kValue, kOnward},
    {"external", 0, kNothing, kComponent},
    {"extra", 0, kValue, kOnward},
    {"extra-node-info", 'B', kValue, kComponent},
    {"get-user-env", 0, kOptionalValue, kOnward},
    {"gid", 0, kValue, kOnward},
    {"gpu-bind", 0, kValue, kComponent},
    {"gpu-freq", 0, kValue, kComponent},
    {"gpus", 'G', kValue, kComponent, &rule::kGpus},
    {"gpus-per-node", 0, kValue, kComponent, &rule::kGpus},
    {"gpus-per-socket", 0, kValue, kComponent, &rule::kGpus},
    {"gpus-per-task", 0, kValue, kComponent, &rule::kGpus},
    {"gres", 0, kValue, kComponent, &rule::kGpus},
    {"gres-flags", 0, kValue, kComponent, &rule::kGresFlags},
    {"help", 'h', kNothing, kCommandLine},
    {"hint", 0, kValue, kComponent, &rule::kHint},
    {"hold", 'H', kNothing, kOnward},
    {"ignore-pbs", 0, kNothing, kOnward},
    {"input", 'i', kValue, kOnward},
    {"job-name", 'J', kValue, kOnward},
    {"kill-on-invalid-dep", 0, kValue, kOnward, &rule::kYesOrNo},
    {"licenses", 'L', kValue, kComponent},
    {"mail-type", 0, kValue, kComponent, &rule::kMailType},
    {"mail-user", 0, kValue, kComponent},
    {"mcs-label", 0, kValue, kOnward},
    {"mem", 0, kValue, kOnward, &rule::kSize},
    {"mem-bind", 0, kValue, kComponent},
    {"mem-per-cpu", 0, kValue, kComponent, &rule::kSize},
    {"mem-per-gpu", 0, kValue, kComponent, &rule::kSize},
    {"mem-update", 0, kValue, kOnward},
    {"mincpus", 0, kValue, kComponent, &rule::kPositive},
    {"network", 0, kValue, kComponent},
    {"nice", 0, kOptionalValue, kOnward},
    {"no-container-entrypoint", 0, kNothing, kComponent},
    {"no-container-mount-home", 0, kNothing, kComponent},
    {"no-container-remap-root", 0, kNothing, kComponent},
    {"no-kill", 'k', kOptionalValue, kOnward, &rule::kNoKill},
    {"no-requeue", 0, kNothing, kOnward},
    {"nodefile", 'F', kValue, kComponent},
    {"nodelist", 'w', kValue, kComponent},
    {"nodes", 'N', kValue, kComponent, &rule::kNodes},
    {"ntasks", 'n', kValue, kComponent, &rule::kPositive},
    {"ntasks-per-core", 0, kValue, kComponent, &rule::kPositive},
    {"ntasks-per-gpu", 0, kValue, kComponent, &rule::kPositive},
    {"ntasks-per-node", 0, kValue, kComponent, &rule::kPositive},
    {"ntasks-per-socket", 0, kValue, kComponent, &rule::kPositive},
    {"ntasks-per-tres", 0, kValue, kComponent, &rule::kPositive},
    {"oom-kill-step", 0, kOptionalValue, kOnward, &rule::kZeroOrOne},
    {"open-mode", 0, kValue, kOnward, &rule::kOpenMode},
    {"output", 'o', kValue, kOnward},
    {"overcommit", 'O', kNothing, kComponent},
    {"oversubscribe", 's', kNothing, kComponent},
    {"parsable", 0, kNothing, kOnward},
    {"partition", 'p', kValue, kComponent},
    {"power", 0, kValue, kComponent},
    {"prefer", 0, kValue, kOnward},
    {"priority", 0, kValue, kOnward, &rule::kPriority},
    {"profile", 0, kValue, kOnward},
    {"propagate", 0, kOptionalValue, kOnward},
    {"qos", 'q', kValue, kOnward},
    {"quiet", 'Q', kNothing, kCommandLine},
    {"reboot", 0, kNothing, kOnward},
    {"requeue", 0, kOptionalValue, kOnward, &rule::kRequeue},
    {"reservation", 0, kValue, kOnward},
    {"resources", 0, kValue, kComponent},
    {"resv-ports", 0, kOptionalValue, kComponent, &rule::kCount},
    {"runtime", 0, kValue, kOnward},
    {"segment", 0, kValue, kComponent, &rule::kCount},
    {"signal", 0, kValue, kOnward, &rule::kSignal},
    {"sockets-per-node", 0, kValue, kComponent, &rule::kPositive},
    {"spread-job", 0, kNothing, kComponent},
    {"spread-segments", 0, kNothing, kComponent},
    {"stepmgr", 0, kNothing, kOnward},
    {"switches", 0, kValue, kComponent, &rule::kSwitches},
    {"tasks-per-node", 0, kValue, kComponent, nullptr, "ntasks-per-node"},
    {"test-only", 0, kNothing, kOnward},
    {"thread-spec", 0, kValue, kComponent, &rule::kPositive},
    {"threads-per-core", 0, kValue, kComponent, &rule::kPositive},
    {"time", 't', kValue, kOnward, &rule::kDuration},
    {"time-min", 0, kValue, kOnward, &rule::kDuration},
    {"tmp", 0, kValue, kComponent, &rule::kSize},
    {"tres-bind", 0, kValue, kComponent},
    {"tres-per-task", 0, kValue, kComponent},
    {"uid", 0, kValue, kOnward},
    {"usage", 0, kNothing, kCommandLine},
    {"use-min-nodes", 0, kNothing, kComponent},
    {"verbose", 'v', kNothing, kCommandLine},
    {"version", 'V', kNothing, kCommandLine},
    {"wait", 'W', kNothing, kOnward},
    {"wait-all-nodes", 0, kValue, kOnward, &rule::kZeroOrOne},
    {"wckey", 0, kValue, kOnward},
    {"wrap", 0, kValue, kCommandLine},
});

struct Rivalry {
  absl::string_view one;
  absl::string_view other;
  bool refused;
};

constexpr auto kRivalries = std::to_array<Rivalry>({
    {"mem", "mem-per-cpu", true},
    {"mem", "mem-per-gpu", true},
    {"mem-per-cpu", "mem-per-gpu", true},
    {"cpus-per-task", "cpus-per-gpu", true},
    {"ntasks-per-gpu", "gpus-per-task", true},
    {"ntasks-per-gpu", "gpus-per-socket", true},
    {"ntasks-per-gpu", "ntasks-per-node", true},
    {"ntasks-per-gpu", "tres-per-task", true},
    {"core-spec", "thread-spec", true},
    {"bb", "bbf", true},
    {"exclusive", "oversubscribe", false},
    {"requeue", "no-requeue", false},
    {"nodelist", "nodefile", false},
    {"container-entrypoint", "no-container-entrypoint", false},
    {"container-mount-home", "no-container-mount-home", false},
    {"container-remap-root", "no-container-remap-root", false},
    {"container-readonly", "container-writable", false},
});

// Names that older releases took, with today's.
constexpr auto kRetiredOptions = std::to_array<std::pair<absl::string_view, absl::string_view>>({
    {"share", "oversubscribe"},
    {"workdir", "chdir"},
});

const OptionInfo* FirstOptionFrom(absl::string_view name) {
  return absl::c_lower_bound(kOptionTable, name,
                             [](const OptionInfo& option, absl::string_view key) {
                               return absl::c_lexicographical_compare(option.name, key);
                             });
}

}  // namespace

absl::Span<const OptionInfo> AllOptions() { return kOptionTable; }

absl::StatusOr<const OptionInfo*> FindOption(absl::string_view name) {
  const OptionInfo* first = FirstOptionFrom(name);
  const OptionInfo* end = std::find_if(first, kOptionTable.end(), [&](const OptionInfo& option) {
    return !absl::StartsWith(option.name, name);
  });
  if (name.empty() || first == end) return nullptr;
  if (first->name != name && end - first > 1) {
    return absl::InvalidArgumentError(absl::StrCat(
        "write one of ", absl::StrJoin(first, end, ", ", [](std::string* out, const auto& option) {
          absl::StrAppend(out, "--", option.name);
        })));
  }
  return first->alias_of.empty() ? first : FirstOptionFrom(first->alias_of);
}

const OptionInfo* FindShortOption(char letter) {
  const OptionInfo* found = absl::c_find_if(
      kOptionTable, [&](const OptionInfo& option) { return option.letter == letter; });
  return letter == 0 || found == kOptionTable.end() ? nullptr : found;
}

bool IsPerComponent(absl::string_view name) {
  const OptionInfo* option = FirstOptionFrom(name);
  return option == kOptionTable.end() || option->name != name || option->reach == kComponent;
}

bool SubmitsNothing(absl::string_view name) {
  return name == "autocomplete" || name == "help" || name == "usage" || name == "version";
}

bool ConcernsOnlySubmitter(absl::string_view name) {
  constexpr std::array<absl::string_view, 5> kNames = {"parsable", "quiet", "test-only", "verbose",
                                                       "wait"};
  return absl::c_linear_search(kNames, name);
}

bool IsOptionName(absl::string_view name) {
  return !name.empty() && absl::ascii_isalnum(name.front()) && absl::c_all_of(name, [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  });
}

std::string UnknownOptionHint(absl::string_view name) {
  for (const auto& [retired, successor] : kRetiredOptions) {
    if (name == retired) return absl::StrCat("Slurm has replaced it with --", successor);
  }
  std::vector<absl::string_view> names;
  names.reserve(kOptionTable.size());
  for (const OptionInfo& option : kOptionTable) names.push_back(option.name);
  const absl::string_view nearest = Nearest(name, names);
  if (nearest.empty()) return "sbatch refuses it unless one of the site's plugins defines it";
  return absl::StrCat("did you mean --", nearest, "?");
}

std::vector<Rival> RivalsOf(absl::string_view name) {
  std::vector<Rival> rivals;
  for (const Rivalry& rivalry : kRivalries) {
    if (rivalry.one == name) rivals.push_back({rivalry.other, rivalry.refused});
    if (rivalry.other == name) rivals.push_back({rivalry.one, rivalry.refused});
  }
  return rivals;
}

bool CanStandAlone(absl::string_view key) {
  const absl::string_view name = absl::StripPrefix(absl::StripPrefix(key, "-"), "-");
  const OptionInfo* option =
      name.size() == 1 ? FindShortOption(name[0]) : FindOption(name).value_or(nullptr);
  return option != nullptr && option->takes != Takes::kValue;
}

}  // namespace jobglot::batch::slurm
