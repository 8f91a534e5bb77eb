#include "translators/backends/slurm/site_settings.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/backends/slurm/native.h"
#include "translators/backends/slurm/partitions/stated.h"
#include "translators/backends/slurm/releases.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/option_text.h"
#include "translators/backends/slurm/syntax/options.h"
#include "translators/backends/slurm/syntax/values.h"
#include "translators/core/names.h"
#include "translators/document/struct.h"
#include "translators/launch/container_settings.h"

namespace jobglot::slurm {

namespace {

// The position of the key's value among `choices`, from 1, or zero if it is not set.
int ChoiceOf(const document::Cursor& section, absl::string_view key,
             absl::Span<const absl::string_view> choices) {
  const std::optional<std::string> text = section.TakeString(key);
  if (!text) return 0;
  const auto* const found = absl::c_find(choices, *text);
  if (found != choices.end()) return static_cast<int>(found - choices.begin()) + 1;
  section.At(key).Add(Code::kInvalidValue, absl::StrCat(Quoted(*text), " is not a value of ", key),
                      ListNames(*text, choices));
  return 0;
}

void LoadOption(const document::Cursor& entry, int release, std::vector<Directive>& options) {
  if (!entry) return;
  SourceMap origins;
  origins.Record("", entry.place());
  document::Node single;
  single.Add(entry.node().key(), entry.node());
  KeepOptionsAsWritten(single);
  Report& report = entry.report();
  const google::protobuf::Struct fields = document::ToStruct(single, "", report);
  report.set_origins(&origins);
  std::optional<Directive> option =
      CheckedOption(entry.node().key(), fields.fields().begin()->second, report);
  report.set_origins(nullptr);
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

void LoadVersionAndArraySize(const document::Cursor& section, Cluster& cluster) {
  if (const std::optional<std::string> text = section.TakeScalar("version")) {
    cluster.version = ParseVersion(*text);
    if (cluster.version < kOldestRelease) {
      section.At("version").Add(
          Code::kInvalidValue,
          absl::StrCat(Quoted(*text), " is not a version of Slurm from 20.11 on"),
          R"(write the number that `sbatch --version` prints, such as "24.11")");
    }
  }
  cluster.max_array_size = section.TakeInt32("max_array_size");
  if (cluster.max_array_size.value_or(0) < 0 || cluster.max_array_size > kMaxArrayIndex + 1) {
    section.At("max_array_size")
        .Add(Code::kInvalidValue, absl::StrCat("Slurm takes from 0 to ", kMaxArrayIndex + 1),
             "write the MaxArraySize that `scontrol show config` prints");
  }
}

void LoadGresNames(const document::Cursor& entries, SlurmSettings& settings) {
  absl::flat_hash_set<std::string> taken;
  for (const document::Cursor& entry : entries.Children()) {
    const std::optional<std::string> gres = entries.TakeString(entry.node().key());
    if (!gres) continue;
    const std::vector<absl::string_view> parts = absl::StrSplit(*gres, ':');
    if (parts.size() > 2 || !absl::c_all_of(parts, IsPlainName) || ParseCount(parts.back())) {
      entry.Add(Code::kInvalidValue, absl::StrCat(Quoted(*gres), " cannot be a generic resource"),
                "write NAME or NAME:TYPE as `sinfo -o %G` shows it, without a count, or none");
    } else if (*gres != kNoGres && !taken.insert(*gres).second) {
      entry.Add(Code::kConflict,
                absl::StrCat("another resource maps to ", Quoted(*gres),
                             " too, so the map cannot be read backwards"),
                "tell them apart by type, as in gpu:mi250");
    }
    settings.gres[entry.node().key()] = *gres;
  }
}

}  // namespace

std::shared_ptr<const SlurmSettings> LoadSlurmSettings(const document::Cursor& section) {
  auto settings = std::make_shared<SlurmSettings>();
  std::vector<absl::string_view> known(launch::kContainerKeys.begin(),
                                       launch::kContainerKeys.end());
  known.insert(known.end(),
               {"account", "partition", "qos", "options", "interruptible", "gpu_option",
                "memory_option", "partitions", "gres", "version", "max_array_size"});
  section.RefuseUnknown(known);
  LoadVersionAndArraySize(section, settings->partitions);
  LoadOptionsAndSpellings(section, *settings);
  LoadGresNames(section.Map("gres"), *settings);
  launch::LoadContainerSettings(section, settings->site);
  LoadStatedPartitions(section, settings->partitions);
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

}  // namespace jobglot::slurm
