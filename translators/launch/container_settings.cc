#include "translators/launch/container_settings.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/names.h"

namespace jobglot::launch {
namespace {

// In the order of ContainerRuntime.
constexpr auto kRuntimeNames =
    std::to_array<absl::string_view>({"apptainer", "singularity", "pyxis", "podman", "none"});

}  // namespace

absl::string_view NameOf(ContainerRuntime runtime) {
  return kRuntimeNames[static_cast<size_t>(runtime)];
}

void LoadContainerSettings(const document::Cursor& section, ContainerSettings& site) {
  section.At("container_runtime").OfferValues(kRuntimeNames);
  if (const auto name = section.TakeString("container_runtime")) {
    const auto* found = std::find(kRuntimeNames.begin(), kRuntimeNames.end(), *name);
    if (found == kRuntimeNames.end()) {
      section.At("container_runtime")
          .Add(Code::kInvalidValue, absl::StrCat(Quoted(*name), " is no container runtime"),
               SuggestName(*name, kRuntimeNames));
    } else {
      site.runtime = static_cast<ContainerRuntime>(found - kRuntimeNames.begin());
    }
  }
  site.flags = section.TakeStrings("container_flags");
  if (!site.flags.empty() && site.runtime == ContainerRuntime::kNone) {
    section.At("container_flags")
        .Add(Code::kConflict, "there is no container runtime to give these flags to",
             "remove them, or set container_runtime");
  }
  site.setup = section.TakeStrings("setup");
  for (auto& [claim, path] : section.TakeStringMap("claims")) {
    if (!absl::StartsWith(path, "/")) {
      section.At("claims").At(claim).Add(Code::kInvalidValue,
                                         absl::StrCat(Quoted(path), " is not an absolute path"),
                                         "give the folder's path on the nodes, from \"/\"");
    }
    site.claims[claim] = std::move(path);
  }
}

}  // namespace jobglot::launch
