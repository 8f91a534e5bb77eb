#include "translators/engine/foreign_settings.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"

namespace jobglot {
namespace {

using google::protobuf::Struct;

const Struct& StructAt(const Struct& fields, const std::string& key) {
  const auto found = fields.fields().find(key);
  return found == fields.fields().end() ? Struct::default_instance() : found->second.struct_value();
}

std::string StringAt(const Struct& fields, const std::string& key) {
  const auto found = fields.fields().find(key);
  return found == fields.fields().end() ? "" : found->second.string_value();
}

// A list such as "env" holds only the entries that the job has no field for, so those are named.
std::string EntriesOf(const google::protobuf::Value& setting) {
  constexpr size_t kMostNamed = 5;
  std::vector<std::string> names;
  for (const google::protobuf::Value& item : setting.list_value().values()) {
    const std::string name = StringAt(item.struct_value(), "name");
    // An entry with nothing but its name only keeps the list's order.
    if (name.empty() || item.struct_value().fields_size() == 1) continue;
    names.push_back(names.size() < kMostNamed ? Quoted(name) : "...");
    if (names.size() > kMostNamed) break;
  }
  return names.empty() ? "" : absl::StrCat(" for ", absl::StrJoin(names, ", "));
}

// Whether the object holds a list of containers anywhere, as one with a pod template does.
bool StartsContainers(const Struct& object) {
  const auto is_container = [](const google::protobuf::Value& item) {
    return item.struct_value().fields().contains("image");
  };
  const auto holds_some = [](const google::protobuf::Value& item) {
    return StartsContainers(item.struct_value());
  };
  return absl::c_any_of(object.fields(), [&](const auto& entry) {
    const auto& items = entry.second.list_value().values();
    return (entry.first == "containers" && absl::c_any_of(items, is_container)) ||
           holds_some(entry.second) || absl::c_any_of(items, holds_some);
  });
}

// A section, or a template around the last kind of section, as a pod's is around its spec.
bool IsSection(const Backend& owner, const std::string& key, const Struct& below) {
  const std::vector<std::string>& sections = owner.emulation.native_sections;
  return absl::c_linear_search(sections, key) ||
         (!sections.empty() && below.fields().contains(sections.back()));
}

class ForeignSettings {
 public:
  ForeignSettings(const v1::Job& job, const BackendTraits& target, const Context& context,
                  const Catalog& catalog, Report& report)
      : stays_with_its_manager_(IsReadFrom(job, target.name)),
        target_(target),
        context_(context),
        catalog_(catalog),
        report_(report) {}

  // `has_place`: a target that keeps other managers' settings keeps these too.
  void ReportConfigs(const google::protobuf::Map<std::string, Struct>& configs, bool has_place,
                     absl::FunctionRef<std::string()> owner) {
    for (const auto* entry : SortedEntries(configs)) {
      const std::string& manager = entry->first;
      if (target_.Includes(manager)) continue;
      const std::string field = JoinPath(owner(), absl::StrCat("native_configs.", manager));
      const Backend* backend = catalog_.backends.Find(manager);
      if (backend != nullptr && has_place && target_.UseOfNatives(manager) == NativeUse::kKept) {
        report_.Add(Code::kConverted, field,
                    absl::StrCat("these settings are kept for when the file goes to ", manager,
                                 "; ", target_.name, " itself does not act on them yet"));
        if (!stays_with_its_manager_)
          ReportSettings(entry->second, *backend, field, "", /*only_losses=*/true);
      } else if (backend != nullptr) {
        ReportSettings(entry->second, *backend, field, "");
      } else if (catalog_.plugins.contains(manager)) {
        for (const auto* setting : SortedEntries(entry->second.fields())) {
          const std::string& key = setting->first;
          ReportLoss(v1::IMPACT_UNSPECIFIED, JoinPath(field, key),
                     {Quoted(key) + EntriesOf(setting->second)}, manager, "");
        }
      } else {
        report_.Add(
            {Code::kNativeNotApplied, v1::IMPACT_PREREQUISITE}, field,
            absl::StrCat("there is no backend ", Quoted(manager), ", so these are not applied"),
            SuggestName(manager, FormatNames(catalog_)));
      }
    }
  }

  void ReportCompanion(const v1::Companion& companion, int index) {
    if (target_.Includes(companion.manager())) return;
    const std::string kind = StringAt(companion.object(), "kind");
    const std::string name = StringAt(StructAt(companion.object(), "metadata"), "name");
    const std::string field = JoinPath("", "companions", index);
    const std::string object = absl::StrCat("the ", Quoted(kind), " object ", Quoted(name));
    if (StartsContainers(companion.object())) {
      return report_.Add(
          {Code::kNativeNotApplied, v1::IMPACT_RESULT}, field,
          absl::StrCat(object, " starts containers, which would not run on ", target_.name),
          "write its pods as a Job or a Deployment, or take it out of the file");
    }
    const auto [impact, hint, topic] = LossOf(catalog_.backends.Find(companion.manager()), kind);
    report_.Add(
        {Code::kNativeNotApplied, impact}, field,
        absl::StrCat(object, " is not written for ", target_.name),
        hint.empty() ? "if the job needs it, provide its like at the target" : std::string(hint));
  }

 private:
  NativeLoss LossOf(const Backend* owner, absl::string_view key) const {
    if (owner == nullptr || !owner->emulation.loss_of_native) return {};
    return owner->emulation.loss_of_native(key, context_);
  }

  // Names each setting about as a person would: "spec.affinity", not every leaf below it.
  // With `only_losses`, it leaves out those that their owner does not say to matter.
  void ReportSettings(const Struct& settings, const Backend& owner, const std::string& field,
                      const std::string& parent, bool only_losses = false) {
    const auto entries = SortedEntries(settings.fields());
    for (size_t i = 0; i < entries.size(); ++i) {
      const auto& [name, value] = *entries[i];
      const std::string key = JoinPath(parent, name);
      const Struct& below = value.struct_value();
      const NativeLoss loss = LossOf(&owner, key);
      if (loss.hint.empty() && !below.fields().empty() && IsSection(owner, name, below)) {
        ReportSettings(below, owner, field, key, only_losses);
        continue;
      }
      if (only_losses && loss.impact <= v1::IMPACT_NONE) continue;
      std::vector<std::string> names = {Quoted(key) + EntriesOf(value)};
      while (!loss.topic.empty() && i + 1 < entries.size()) {
        const std::string next = JoinPath(parent, entries[i + 1]->first);
        if (LossOf(&owner, next).topic != loss.topic) break;
        names.push_back(Quoted(next));
        ++i;
      }
      ReportLoss(loss.impact, JoinPath(field, key), names, owner.name(), std::string(loss.hint));
    }
  }

  void ReportLoss(v1::Impact impact, const std::string& field,
                  const std::vector<std::string>& names, const std::string& manager,
                  std::string hint) {
    if (hint.empty() && impact != v1::IMPACT_NONE) {
      hint = absl::StrCat("if ", target_.name, " has its like, set that under native_configs.",
                          target_.name);
    }
    const bool several = names.size() > 1;
    report_.Add({Code::kNativeNotApplied, impact}, field,
                absl::StrCat(absl::StrJoin(names, " and "),
                             several ? " are settings of " : " is a setting of ", manager,
                             several ? ", and are" : ", and is", " not applied on ", target_.name),
                std::move(hint));
  }

  // Settings that were only carried before are then no more lost than they were.
  bool stays_with_its_manager_;
  const BackendTraits& target_;
  const Context& context_;
  const Catalog& catalog_;
  Report& report_;
};

}  // namespace

void ReportForeignSettings(const v1::Job& job, const BackendTraits& target, const Context& context,
                           const Catalog& catalog, Report& report) {
  ForeignSettings foreign(job, target, context, catalog, report);
  foreign.ReportConfigs(job.native_configs(), /*has_place=*/true, [] { return std::string(); });
  for (int i = 0; i < job.groups_size(); ++i) {
    foreign.ReportConfigs(job.groups(i).native_configs(), /*has_place=*/true,
                          [&] { return GroupField(i); });
  }
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    foreign.ReportConfigs(container.native_configs(), /*has_place=*/true,
                          [&] { return id.Field(); });
  });
  for (int i = 0; i < job.config_maps_size(); ++i) {
    foreign.ReportConfigs(job.config_maps(i).native_configs(), /*has_place=*/false,
                          [&] { return JoinPath("", "config_maps", i); });
  }
  for (int i = 0; i < job.companions_size(); ++i) foreign.ReportCompanion(job.companions(i), i);
}

}  // namespace jobglot
