#include "translators/backends/slurm/site_settings.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "translators/backends/slurm/native.h"
#include "translators/backends/slurm/releases.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/options.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/site/cluster.h"
#include "translators/batch/site/section.h"
#include "translators/core/backend.h"
#include "translators/core/codes.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"

namespace jobglot::batch::slurm {

namespace {

void LoadOption(const document::Cursor& entry, int release, std::vector<Directive>& options) {
  if (!entry) return;
  std::optional<Directive> option;
  CheckAsNativeOption(entry, CanStandAlone, [&](const google::protobuf::Struct& single) {
    option = CheckedOption(entry.node().key(), single.fields().begin()->second, entry.report());
  });
  if (!option) return;
  const auto is_set = [&](absl::string_view name) {
    return absl::c_any_of(options, [&](const Directive& each) { return each.name == name; });
  };
  if (!FitsOnLine(option->value.value_or(""))) {
    entry.Add(Code::kInvalidValue, "a directive cannot hold a line break",
              "write the value on one line");
  } else if (is_set(option->name)) {
    entry.Add(Code::kConflict, absl::StrCat("--", option->name, " is set twice"),
              "keep one of the two");
  }
  if (std::string reason = WhyReleaseLacks(release, *option); !reason.empty())
    entry.Add(Code::kInvalidValue, std::move(reason), "remove the option, or correct the version");
  for (const Rival& rival : RivalsOf(option->name)) {
    if (!is_set(rival.name)) continue;
    entry.Add(Code::kConflict,
              absl::StrCat("--", option->name, " cannot be in force together with --", rival.name),
              "keep one of the two; in a profile that extends another, null removes an option");
  }
  option->field = std::string(kFromProfile);
  options.push_back(*std::move(option));
}

void LoadOptionsAndSpellings(const document::Cursor& section, SlurmSettings& settings) {
  const int release = settings.partitions.version;
  for (const absl::string_view key : {"account", "partition", "qos"})
    LoadOption(section.At(key), release, settings.defaults);
  for (const document::Cursor& entry : section.Map("options").Children())
    LoadOption(entry, release, settings.defaults);
  for (const document::Cursor& entry : section.Map("interruptible").Children())
    LoadOption(entry, release, settings.interruptible);
  settings.gpu_option =
      static_cast<GpuOption>(ChoiceOf(section, "gpu_option", {"gres", "gpus-per-node"}));
  settings.memory_option =
      static_cast<MemoryOption>(ChoiceOf(section, "memory_option", {"mem", "mem-per-cpu", "none"}));
}

void LoadVersion(const document::Cursor& section, Cluster& cluster) {
  if (const std::optional<std::string> text = section.TakeScalar("version")) {
    cluster.version = ParseVersion(*text);
    if (cluster.version < kOldestRelease) {
      section.At("version").Add(
          Code::kInvalidValue,
          absl::StrCat(Quoted(*text), " is not a version of Slurm from 20.11 on"),
          R"(write the number that `sbatch --version` prints, such as "24.11")");
    }
  }
}

}  // namespace

std::shared_ptr<const SlurmSettings> LoadSlurmSettings(const document::Cursor& section) {
  auto settings = std::make_shared<SlurmSettings>();
  LoadSite(section,
           {"account", "partition", "qos", "options", "interruptible", "gpu_option",
            "memory_option", "version"},
           *settings);
  LoadVersion(section, settings->partitions);
  LoadOptionsAndSpellings(section, *settings);
  return settings;
}

const SlurmSettings& SettingsOf(const Profile* profile) {
  static const auto* const kDefaults = new SlurmSettings();
  const auto* settings = SectionOf<SlurmSettings>(profile, kManager);
  return settings != nullptr ? *settings : *kDefaults;
}

Partitions PartitionsOf(const Context& context) {
  return {&SettingsOf(context.profile).partitions, SettingsIn<Cluster>(context.cluster, kManager)};
}

}  // namespace jobglot::batch::slurm
