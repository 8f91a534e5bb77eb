// ComparableForm of read_back.h.

#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "translators/launch/container_runtime.h"
#include "translators/launch/read_back.h"
#include "translators/launch/script_builder.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"

namespace jobglot::launch {
namespace {

// Whether the line pulls an image. It only repeats a container's image, and older scripts lack it.
bool IsPullCall(absl::string_view line) {
  if (!absl::StartsWith(line, kPullFunction)) return false;
  const auto words = shell::SplitLiteralWords(line);
  return words && words->size() == 2;
}

// Older scripts call Apptainer directly, with no "--" before the image, and make a host
// path without looking whether it exists. Gives those lines the form that is written today.
std::string WithCurrentCalls(absl::string_view code) {
  std::string result;
  bool before_image = false;
  for (const absl::string_view line : absl::StrSplit(code, '\n')) {
    if (IsPullCall(line)) continue;
    if (absl::StrContains(line, " --compat --no-home")) {
      result += absl::StrReplaceAll(line, {{"exec apptainer ", "in_image apptainer "},
                                           {"exec singularity ", "in_image singularity "},
                                           {" --compat --no-home", ""},
                                           {" --pwd=/ \\", " \\"}});
      before_image = true;
    } else if (before_image && !absl::StartsWith(line, "--")) {
      absl::StrAppend(&result, "-- ", line);
      before_image = false;
    } else if (absl::StartsWith(line, "mkdir -p \"${volume_")) {
      const absl::string_view path =
          line.substr(line.find('"'), line.rfind('"') - line.find('"') + 1);
      absl::StrAppend(&result, "[[ -e ", path, " ]] || ", line);
    } else {
      absl::StrAppend(&result, line);
    }
    result += '\n';
  }
  return result;
}

// Removes the words that only connect a command to the helpers and to the pod's setup.
std::string WithoutHelperCalls(absl::string_view code) {
  return absl::StrReplaceAll(code, {{"piped ", "exec "},
                                    {"in_pyxis srun ", "exec srun "},
                                    {absl::StrCat("\"", kEnterPod, "\" "), ""},
                                    {absl::StrCat(kSharedMemoryOption, " \\\n"), ""},
                                    {absl::StrCat(kHostNameOption, " \\\n"), ""},
                                    {absl::StrCat(kPodmanHostsOption, " \\\n"), ""}});
}

}  // namespace

std::string ComparableForm(absl::string_view script) {
  const std::optional<std::string> code = shell::CodeOutsideBlocks(script);
  if (!code) return std::string(script);
  return absl::StrCat(script.substr(0, script.find('\n')), "\n",
                      WithoutHelperCalls(WithCurrentCalls(*code)));
}

}  // namespace jobglot::launch
