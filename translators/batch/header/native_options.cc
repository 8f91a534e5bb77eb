#include "translators/batch/header/native_options.h"

#include <optional>
#include <string>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/native_values.h"
#include "translators/batch/header/option_table.h"
#include "translators/core/chars.h"
#include "translators/core/codes.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"

namespace jobglot::batch {
namespace {

using google::protobuf::Value;

// The name of the entry that `name` stands for, or empty if it is a whole option's.
std::string EntryOf(const OptionTable& table, absl::string_view name) {
  const Option* list = table.Find(OptionOf(name));
  if (list == nullptr || !HasEntries(list->form) || OptionOf(name) == name) return "";
  return std::string(name.substr(name.find('.') + 1));
}

std::optional<std::string> TextOf(const Option& option, const Value& value) {
  if (!HasLines(option.form) || !value.has_list_value()) return OptionTextOf(value);
  return absl::StrJoin(value.list_value().values(), "\n", [](std::string* out, const Value& item) {
    out->append(OptionTextOf(item).value_or(""));
  });
}

bool KeepsRule(const Option& option, const std::string& value) {
  if (option.rule == nullptr) return true;
  if (option.form != Form::kRepeated) return option.rule->accepts(value);
  return absl::c_all_of(absl::StrSplit(value, '\n'), option.rule->accepts);
}

// Empty if the submit command takes the directive.
std::string WrongTypeHint(const Option& option, const Directive& directive, const Value& value,
                          bool is_entry) {
  if (!directive.value && !value.has_bool_value()) return "write text, a number, true or null";
  if (is_entry) return "";
  if (HasEntries(option.form)) return "write a mapping from the entries' names to their values";
  if (directive.value.has_value() == (option.form != Form::kFlag)) return "";
  return directive.value ? "write true, as it takes no value"
                         : "write its value, in quotes if that is a word such as true";
}

void AddNativeOption(const OptionTable& table, const std::string& name, const Value& value,
                     const std::string& field, NativeOptions& options, Report& report) {
  static constexpr CharSet kInName = CharSet::AlnumAnd("_-+.@:");
  const Option* option = name.empty() || !kInName.HasAll(name) ? nullptr : table.Find(name);
  if (option == nullptr || options.set.full()) {
    const std::string nearest = report.error_count() < kMostSuggestions ? table.Suggest(name) : "";
    return report.Add(
        Code::kUnknownField, field, absl::StrCat("there is no option ", Quoted(name)),
        nearest.empty() ? "name an option of the submit command, without its dash" : nearest);
  }
  const bool is_entry = !EntryOf(table, name).empty();
  if (HasEntries(option->form) && !is_entry && value.has_struct_value()) {
    for (const auto* entry : SortedEntries(value.struct_value().fields()))
      AddNativeOption(table, absl::StrCat(name, ".", entry->first), entry->second,
                      JoinPath(field, entry->first), options, report);
    return;
  }
  Directive directive = {
      .name = name, .value = TextOf(*option, value), .field = field, .dashes = table.dashes};
  // Where a file may define names of its own, every name has a value.
  if (table.other != nullptr && value.has_bool_value())
    directive.value = value.bool_value() ? "true" : "false";
  if (value.has_null_value() ||
      (value.has_bool_value() && !value.bool_value() && !directive.value)) {
    options.set.Remove(name);
    options.removed.push_back(std::move(directive));
  } else if (std::string hint = WrongTypeHint(*option, directive, value, is_entry); !hint.empty()) {
    report.Add(Code::kWrongType, field, "the option does not take a value of this type",
               std::move(hint));
  } else if (!KeepsRule(*option, directive.value.value_or(""))) {
    report.Add(
        Code::kInvalidValue, field,
        absl::StrCat("the option does not take the value ", Quoted(directive.value.value_or(""))),
        absl::StrCat("write ", option->rule->expected));
  } else {
    options.set.Set(std::move(directive));
  }
}

}  // namespace

std::string SetNativeOption(const OptionTable& table, absl::string_view manager,
                            const Directive& directive, v1::Job& job) {
  auto& options = *(*job.mutable_native_configs())[std::string(manager)].mutable_fields();
  const std::string entry = EntryOf(table, directive.name);
  Value& value = entry.empty() ? options[directive.name]
                               : (*options[std::string(OptionOf(directive.name))]
                                       .mutable_struct_value()
                                       ->mutable_fields())[entry];
  value = NativeValueOf(directive.value);
  const Option* option = table.Find(directive.name);
  if (option != nullptr && HasLines(option->form) &&
      absl::StrContains(value.string_value(), '\n')) {
    for (const absl::string_view line : absl::StrSplit(*directive.value, '\n'))
      value.mutable_list_value()->add_values()->set_string_value(std::string(line));
  }
  return absl::StrCat("native_configs.", manager, ".", directive.name);
}

void EraseNativeOption(const OptionTable& table, absl::string_view manager, absl::string_view name,
                       v1::Job& job) {
  const std::string entry = EntryOf(table, name);
  const std::string option(OptionOf(name));
  const google::protobuf::Struct* native = NativeConfigOf(job, manager);
  if (!entry.empty() && native != nullptr && native->fields().contains(option)) {
    auto& entries = *job.mutable_native_configs()
                         ->at(std::string(manager))
                         .mutable_fields()
                         ->at(option)
                         .mutable_struct_value()
                         ->mutable_fields();
    entries.erase(entry);
    if (entries.empty()) EraseNative(job, manager, option);
  }
  EraseNative(job, manager, name);
}

void AddNativeOptions(const OptionTable& table, const google::protobuf::Struct& config,
                      const std::string& field, NativeOptions& options, Report& report) {
  for (const auto* entry : SortedEntries(config.fields()))
    AddNativeOption(table, entry->first, entry->second, JoinPath(field, entry->first), options,
                    report);
}

Directives NativeOptionsOf(const OptionTable& table, absl::string_view manager,
                           const v1::Job& job) {
  NativeOptions options = {Directives(table.dashes)};
  Report unheard(/*capacity=*/0);
  if (const google::protobuf::Struct* config = NativeConfigOf(job, manager))
    AddNativeOptions(table, *config, absl::StrCat("native_configs.", manager), options, unheard);
  return std::move(options.set);
}

}  // namespace jobglot::batch
