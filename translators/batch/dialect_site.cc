#include "translators/batch/dialect_site.h"

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/batch/dialect.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_options.h"
#include "translators/batch/site/section.h"
#include "translators/core/chars.h"
#include "translators/core/codes.h"
#include "translators/core/profile.h"
#include "translators/core/report.h"
#include "translators/document/cursor.h"
#include "translators/launch/container_settings.h"

namespace jobglot::batch {
namespace {

void LoadDefault(const Dialect& dialect, const document::Cursor& entry,
                 std::vector<Directive>& options) {
  NativeOptions loaded = {Directives(dialect.options.dashes)};
  CheckAsNativeOption(
      entry, [](absl::string_view /*key*/) { return false; },
      [&](const google::protobuf::Struct& single) {
        AddNativeOptions(dialect.options, single, "", loaded, entry.report());
      });
  for (Directive option : loaded.set.all()) {
    option.field = std::string(kFromProfile);
    options.push_back(std::move(option));
  }
}

void LoadDefaults(const Dialect& dialect, const document::Cursor& section, DialectSite& site) {
  for (const auto& [key, option] :
       {std::pair{"account", dialect.bindings.account}, {"partition", dialect.bindings.queue}}) {
    const std::optional<std::string> value = section.TakeScalar(key);
    if (value && option.empty())
      section.At(key).Add(Code::kInvalidValue, absl::StrCat(dialect.title, " has no such thing"),
                          "remove the key");
    if (value)
      site.defaults.push_back(
          {.name = std::string(option), .value = value, .field = std::string(kFromProfile)});
  }
  for (const document::Cursor& entry : section.Map("options").Children())
    LoadDefault(dialect, entry, site.defaults);
  for (const document::Cursor& entry : section.Map("interruptible").Children())
    LoadDefault(dialect, entry, site.interruptible);
}

void LoadFact(const SiteKey& key, const document::Cursor& section, DialectSite& site) {
  const std::vector<absl::string_view> choices =
      absl::StrSplit(key.choices, ' ', absl::SkipEmpty());
  if (!choices.empty()) {
    if (const int choice = ChoiceOf(section, key.key, choices))
      site.facts.emplace(key.key, choices[choice - 1]);
  } else if (const std::optional<std::string> name = section.TakeScalar(key.key)) {
    static constexpr CharSet kInName = CharSet::AlnumAnd("_-.*");
    if (name->empty() || !kInName.HasAll(*name))
      section.At(key.key).Add(Code::kInvalidValue, absl::StrCat(Quoted(*name), " is not a name"),
                              "write it as the manager shows it");
    site.facts.emplace(key.key, *name);
  }
}

}  // namespace

std::shared_ptr<const DialectSite> LoadDialectSite(const Dialect& dialect,
                                                   const document::Cursor& section) {
  auto site = std::make_shared<DialectSite>();
  std::vector<absl::string_view> keys = {"account", "partition", "options", "interruptible",
                                         "memory_option"};
  for (const SiteKey& key : dialect.site_keys) keys.push_back(key.key);
  LoadSite(section, keys, *site);
  LoadDefaults(dialect, section, *site);
  for (const SiteKey& key : dialect.site_keys) LoadFact(key, section, *site);
  site->asks_for_memory = ChoiceOf(section, "memory_option", {"none"}) == 0;
  if (site->containers.runtime == launch::ContainerRuntime::kPyxis) {
    section.At("container_runtime")
        .Add(Code::kInvalidValue, "pyxis is a plugin of Slurm's",
             "use apptainer, singularity, podman or none");
  }
  return site;
}

const DialectSite& SiteOf(const Dialect& dialect, const Profile* profile) {
  static const auto* const kDefaults = new DialectSite();
  const auto* site = SectionOf<DialectSite>(profile, dialect.name);
  return site != nullptr ? *site : *kDefaults;
}

}  // namespace jobglot::batch
