#include "translators/backends/slurm/native.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/backends/slurm/syntax/forms.h"
#include "translators/backends/slurm/syntax/options.h"
#include "translators/backends/slurm/syntax/slurm_values.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_values.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch::slurm {
namespace {

struct NativeEntry {
  Directive directive;
  bool removes = false;
};

bool CheckNativeValue(const OptionInfo& option, const Directive& directive, Report& report) {
  if (option.reach == Reach::kCommandLine) {
    report.Add(Code::kDirectiveIgnored, directive.field, "sbatch ignores this option in a script",
               "give it on the command line");
  } else if (!directive.value && option.takes == Takes::kValue) {
    report.Add(Code::kWrongType, directive.field, "this option needs a value, not true",
               absl::StrCat("write ", option.rule != nullptr ? option.rule->expected : "text"));
  } else if (directive.value && option.takes == Takes::kNothing) {
    report.Add(Code::kWrongType, directive.field, "this option takes no value", "write true");
  } else if (directive.value && option.rule != nullptr && !option.rule->accepts(*directive.value)) {
    report.Add(Code::kInvalidValue, directive.field,
               absl::StrCat("Slurm does not take the value ", Quoted(*directive.value)),
               absl::StrCat("write ", option.rule->expected));
  } else {
    return true;
  }
  return false;
}

void ReportUnknownEntry(const Directive& directive, Report& report) {
  const std::string path = directive.place().path;
  const bool reader_said_so = absl::c_any_of(report.diagnostics(), [&](const v1::Diagnostic& said) {
    return said.path() == path && said.code() == InfoOf(Code::kNativeUnknown).name;
  });
  if (reader_said_so) return;
  report.Add(Code::kNativeUnknown, directive.field, std::string(kUnknownOptionMessage),
             UnknownOptionHint(directive.name));
}

// Unset if the entry is refused.
std::optional<NativeEntry> ReadNativeEntry(absl::string_view key,
                                           const google::protobuf::Value& value, std::string field,
                                           Report& report) {
  const absl::string_view name = absl::StripPrefix(absl::StripPrefix(key, "-"), "-");
  if (!IsOptionName(name)) {
    report.Add(Code::kInvalidValue, field, absl::StrCat(Quoted(key), " cannot be an option's name"),
               "use a long option of sbatch as the key, and its value as the value");
    return std::nullopt;
  }
  const absl::StatusOr<const OptionInfo*> found =
      name.size() == 1 && FindShortOption(name[0]) != nullptr ? FindShortOption(name[0])
                                                              : FindOption(name);
  if (!found.ok()) {
    report.Add(Code::kInvalidValue, field, "this abbreviation fits several options",
               std::string(found.status().message()));
    return std::nullopt;
  }
  const OptionInfo* option = *found;
  NativeEntry entry = {{.name = std::string(option != nullptr ? option->name : name),
                        .value = OptionTextOf(value),
                        .field = std::move(field)}};
  entry.removes = value.has_null_value() || (value.has_bool_value() && !value.bool_value());
  if (entry.removes) return entry;
  if (!entry.directive.value && !value.has_bool_value()) {
    report.Add(Code::kWrongType, entry.directive.field, "an option of sbatch has no parts",
               "write text, a number, a list of those, true or null");
    return std::nullopt;
  }
  if (option == nullptr) {
    ReportUnknownEntry(entry.directive, report);
  } else if (!CheckNativeValue(*option, entry.directive, report)) {
    return std::nullopt;
  }
  return entry;
}

template <typename Message>
std::vector<NativeEntry> NativeEntriesOf(const Message& message, absl::string_view field,
                                         Report& report) {
  std::vector<NativeEntry> entries;
  const google::protobuf::Struct* config = NativeConfigOf(message, kManager);
  if (config == nullptr) return entries;
  const std::string root = JoinPath(field, "native_configs.slurm");
  for (const auto* pair : SortedEntries(config->fields())) {
    auto entry = ReadNativeEntry(pair->first, pair->second, JoinPath(root, pair->first), report);
    if (entry) entries.push_back(*std::move(entry));
  }
  return entries;
}

bool IsNativeDirective(const Directive& directive) {
  return absl::StrContains(directive.field, "native_configs.slurm.");
}

// Applies entries to one component.
class NativeMerger {
 public:
  NativeMerger(const v1::TaskGroup& group, Directives& out, Report& report)
      : gpu_last_(HasSpelling(group.containers(0), spelling::kGpuLast)),
        out_(out),
        report_(report) {}

  void Apply(const NativeEntry& entry) {
    const Directive& directive = entry.directive;
    if (out_.full()) {
      return report_.Add(Code::kLimitExceeded, directive.field,
                         "the job has far more options than sbatch knows",
                         "remove the unknown ones");
    }
    if (entry.removes) return Displace(directive.name, directive);
    for (const Rival& rival : RivalsOf(directive.name)) Displace(rival.name, directive);
    if (directive.name == "gres") return MergeGres(directive);
    if (directive.name == "gpus-per-node") {
      if (std::optional<Directive> rest = GresWithout({"gpu"}, directive))
        out_.Set(*std::move(rest));
    }
    const Directive* earlier = out_.Find(directive.name);
    if (earlier != nullptr && earlier->value != directive.value) NoteOverride(*earlier, directive);
    out_.Set(directive);
  }

 private:
  void NoteOverride(const Directive& earlier, const Directive& by) {
    // Over a site's default, and between entries, the narrower scope wins as a matter of course.
    if (earlier.field == kFromProfile) return;
    if (IsNativeDirective(earlier) && earlier.name == by.name) return;
    report_.Add(Code::kNativeOverride, by.field,
                absl::StrCat("this entry takes the place of --", earlier.name,
                             earlier.field.empty() ? "" : ", which came from ", earlier.field),
                "keep one of the two");
  }

  void Displace(absl::string_view name, const Directive& by) {
    if (const std::optional<Directive> earlier = out_.Remove(name)) NoteOverride(*earlier, by);
  }

  // Removes --gres, and returns what it asks for besides the named resources.
  std::optional<Directive> GresWithout(const absl::flat_hash_set<absl::string_view>& names,
                                       const Directive& by) {
    std::optional<Directive> gres = out_.Remove("gres");
    if (!gres) return std::nullopt;
    std::vector<absl::string_view> kept = absl::StrSplit(gres->value.value(), ',');
    const auto displaced = [&](absl::string_view entry) {
      return names.contains(GresNameOf(entry)) || names.contains("none") || names.contains("NONE");
    };
    if (std::erase_if(kept, displaced) > 0 && gres->value != by.value) NoteOverride(*gres, by);
    if (kept.empty()) return std::nullopt;
    gres->value = absl::StrJoin(kept, ",");
    return gres;
  }

  // The entry replaces only the resources that it names.
  void MergeGres(Directive gres) {
    absl::flat_hash_set<absl::string_view> names;
    for (const absl::string_view entry : absl::StrSplit(gres.value.value(), ',')) {
      names.insert(GresNameOf(entry));
    }
    const Directive* per_node = out_.Find("gpus-per-node");
    if (names.contains("gpu") && per_node != nullptr) Displace("gpus-per-node", gres);
    if (const std::optional<Directive> rest = GresWithout(names, gres)) {
      gres.value = gpu_last_ ? absl::StrCat(*gres.value, ",", *rest->value)
                             : absl::StrCat(*rest->value, ",", *gres.value);
    }
    out_.Set(std::move(gres));
  }

  bool gpu_last_;
  Directives& out_;
  Report& report_;
};

}  // namespace

std::optional<Directive> CheckedOption(absl::string_view key, const google::protobuf::Value& value,
                                       Report& report) {
  std::optional<NativeEntry> entry = ReadNativeEntry(key, value, "", report);
  if (!entry || entry->removes) return std::nullopt;
  return std::move(entry->directive);
}

bool HasNativeOption(const v1::Job& job, const v1::TaskGroup& group,
                     absl::Span<const absl::string_view> names) {
  const auto has_any = [&](const google::protobuf::Struct* native) {
    return native != nullptr && absl::c_any_of(names, [&](absl::string_view name) {
             return native->fields().contains(std::string(name));
           });
  };
  return has_any(NativeConfigOf(job, kManager)) || has_any(NativeConfigOf(group, kManager));
}

void ApplyNativeOptions(const v1::Job& job, std::vector<Directives>& components, Report& report) {
  const std::vector<NativeEntry> of_job = NativeEntriesOf(job, "", report);
  for (int i = 0; i < job.groups_size(); ++i) {
    const v1::TaskGroup& group = job.groups(i);
    NativeMerger merger(group, components[i], report);
    for (const NativeEntry& entry : of_job) {
      if (i > 0 && !IsPerComponent(entry.directive.name)) continue;
      merger.Apply(entry);
      if (i == 1)
        report.Add(Code::kConverted, entry.directive.field, "each group gets this option");
    }
    for (const NativeEntry& entry : NativeEntriesOf(group, GroupField(i), report)) {
      merger.Apply(entry);
      if (job.groups_size() > 1 && (i > 0 || IsPerComponent(entry.directive.name))) continue;
      report.Add(Code::kConverted, entry.directive.field, "this option holds for the whole job");
    }
  }
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    if (container.native_configs().empty()) return;
    NativeMerger merger(job.groups(id.group), components[id.group], report);
    for (const NativeEntry& entry : NativeEntriesOf(container, id.Field(), report)) {
      merger.Apply(entry);
      report.Add(Code::kConverted, entry.directive.field,
                 "this option holds for all containers of the group");
    }
  });
}

}  // namespace jobglot::batch::slurm
