#include "translators/backends/slurm/releases.h"

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "translators/backends/slurm/syntax/options.h"
#include "translators/backends/slurm/syntax/slurm_values.h"
#include "translators/batch/header/directives.h"
#include "translators/core/codes.h"
#include "translators/core/report.h"

namespace jobglot::batch::slurm {
namespace {

// The releases from `first` up to, but without, `end` lack an option, or its values that hold
// `part`.
struct ReleaseGap {
  absl::string_view option;
  int end;
  absl::string_view part;
  int first = 0;
};

constexpr int kNoEnd = 9999;

// From the last tag of each release of Slurm: src/common/slurm_opt.c and the changelog.
constexpr auto kReleaseGaps = std::to_array<ReleaseGap>({
    {"container", 2108},
    {"context", 2108},
    {"prefer", 2205},
    {"container-id", 2302},
    {"extra", 2302},
    {"nodes", 2302, ","},
    {"nodes", 2302, ":"},
    {"tres-per-task", 2302},
    {"gres-flags", 2311, "-per-sharing"},
    {"tres-bind", 2311},
    {"export-file", 2405, "", 2311},
    {"exclusive", 2405, "topo"},
    {"resv-ports", 2405},
    {"segment", 2405},
    {"stepmgr", 2405},
    {"power", kNoEnd, "", 2405},
    {"error", 2411, "%b"},
    {"oom-kill-step", 2411},
    {"output", 2411, "%b"},
    {"external", 2505},
    {"consolidate-segments", 2511},
    {"requeue", 2511, "expedite"},
    {"resources", 2511},
    {"spread-segments", 2511},
    {"exclusive", 2605, "allocation"},
    {"mem-update", 2605},
    {"runtime", 2611},
});

std::string ReleaseName(int release) {
  return absl::StrFormat("Slurm %d.%02d", release / 100, release % 100);
}

// Each of these gives the older options that say the same, or none if there are no such.
using OlderOptions = std::vector<Directive>;

// "cpu=4,gres/gpu:a100=2", or with colons as 23.02 wrote it.
OlderOptions PerTaskOptions(absl::string_view value) {
  OlderOptions options;
  const std::string entries = absl::StrReplaceAll(value, {{"=", ":"}, {"gres/", "gres:"}});
  for (absl::string_view entry : absl::StrSplit(entries, ',')) {
    const bool cpus = absl::ConsumePrefix(&entry, "cpu:");
    if (!cpus && !absl::ConsumePrefix(&entry, "gres:gpu:")) return {};
    const char* name = cpus ? "cpus-per-task" : "gpus-per-task";
    if (!ParseTypedCount(entry) || (!options.empty() && options.front().name == name)) return {};
    options.push_back({name, std::string(entry)});
  }
  return options.size() <= 2 ? options : OlderOptions();
}

OlderOptions GpuBindOption(absl::string_view value) {
  if (!absl::ConsumePrefix(&value, "gres/gpu:") || absl::StrContains(value, '+')) return {};
  return {{"gpu-bind", std::string(value)}};
}

OlderOptions BareExclusive(absl::string_view value) {
  return absl::EqualsIgnoreCase(value, "allocation") ? OlderOptions{{"exclusive"}} : OlderOptions();
}

struct Respelling {
  absl::string_view option;
  // The first release that needs none.
  int end;
  OlderOptions (*older)(absl::string_view value);
};

constexpr auto kRespellings = std::to_array<Respelling>({
    {"tres-per-task", 2405, PerTaskOptions},
    {"tres-bind", 2311, GpuBindOption},
    {"exclusive", 2605, BareExclusive},
});

void Respell(const Respelling& respelling, int release, Directives& out, Report& report) {
  const Directive* stated = out.Find(respelling.option);
  if (stated == nullptr || release >= respelling.end) return;
  const OlderOptions older = respelling.older(out.ValueOf(respelling.option));
  const auto is_opposed = [&](const Directive& option) {
    const Directive* own = out.Find(option.name);
    return (own != nullptr && own != stated && own->field != kFromProfile &&
            own->value != option.value) ||
           absl::c_any_of(RivalsOf(option.name),
                          [&](const Rival& rival) { return out.Find(rival.name) != nullptr; });
  };
  if (older.empty() || absl::c_any_of(older, is_opposed)) return;
  const std::string field = stated->field;
  out.Remove(respelling.option);
  for (const Directive& option : older) {
    out.Set(option.name, option.value, field);
    report.Add(Code::kConverted, field,
               absl::StrCat("for ", ReleaseName(release), ", this is written as --", option.name));
  }
}

// Where a job has both --gres=gpu and --gpus-per-node, they say the same.
void StateNodeGpusOnce(int release, Directives& out, Report& report) {
  constexpr int kRefusesBoth = 2605;
  const Directive* gres = out.Find("gres");
  if (release < kRefusesBoth || gres == nullptr || out.Find("gpus-per-node") == nullptr) return;
  const std::vector<absl::string_view> entries = absl::StrSplit(out.ValueOf("gres"), ',');
  if (absl::c_none_of(entries, [](auto entry) { return GresNameOf(entry) == "gpu"; })) return;
  report.Add(Code::kConverted, gres->field,
             absl::StrCat(ReleaseName(release),
                          " refuses --gpus-per-node beside --gres=gpu, which "
                          "says the same"));
  out.Remove("gpus-per-node");
}

}  // namespace

std::string WhyReleaseLacks(int release, const Directive& directive) {
  if (release == 0) return "";
  const std::string value = absl::StrReplaceAll(directive.value.value_or(""), {{"%%", ""}});
  for (const ReleaseGap& gap : kReleaseGaps) {
    if (gap.option != directive.name || release < gap.first || release >= gap.end) continue;
    const bool is_pattern = absl::StartsWith(gap.part, "%");
    if (!absl::StrContains(is_pattern ? value : absl::AsciiStrToLower(value), gap.part)) continue;
    return absl::StrCat(ReleaseName(release), " has no ",
                        gap.part.empty() ? "" : Quoted(gap.part) + " in ", "--", gap.option,
                        gap.first == 0 ? ", which came with " + ReleaseName(gap.end) : "");
  }
  return "";
}

void FitToRelease(int release, Directives& component, Report& report) {
  if (release == 0) return;
  for (const Respelling& respelling : kRespellings) Respell(respelling, release, component, report);
  StateNodeGpusOnce(release, component, report);
  for (const Directive& directive : std::vector<Directive>(component.all())) {
    std::string reason = WhyReleaseLacks(release, directive);
    if (reason.empty()) continue;
    report.Add({Code::kFieldDropped, v1::IMPACT_RESULT}, directive.field, std::move(reason),
               "remove the option, or correct slurm.version in the profile");
    component.Remove(directive.name);
  }
}

}  // namespace jobglot::batch::slurm
