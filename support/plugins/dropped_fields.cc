#include "support/plugins/dropped_fields.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/job_fields.h"

namespace jobglot::plugins {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// Spellings hold no values, and the engine turns the others into further fields.
bool NeedsNoWriter(const FieldDescriptor& field) {
  return field.name() == "written_for" || field.name() == "read_from" ||
         field.name() == "spellings" || field.name() == "submit_directory" ||
         field.name() == "files";
}

// A map, a Duration or a Struct is written whole or not at all.
bool HasNamedParts(const FieldDescriptor& field) {
  return field.message_type() != nullptr && !field.is_map() &&
         field.message_type()->file() == field.file();
}

void ListUnwritten(const Descriptor& message, const std::string& parent,
                   const absl::flat_hash_set<std::string>& written,
                   std::vector<std::string>& unwritten) {
  for (int i = 0; i < message.field_count(); ++i) {
    const FieldDescriptor& field = *message.field(i);
    std::string path = JoinPath(parent, field.name());
    if (NeedsNoWriter(field) || written.contains(path)) continue;
    const auto is_part = [prefix = absl::StrCat(path, ".")](const std::string& name) {
      return absl::StartsWith(name, prefix);
    };
    if (HasNamedParts(field) && absl::c_any_of(written, is_part)) {
      ListUnwritten(*field.message_type(), path, written, unwritten);
    } else {
      unwritten.push_back(std::move(path));
    }
  }
}

// The engine has reported other managers' settings already, one by one.
void RemoveForeignSettings(v1::Job& job, const std::string& backend) {
  const auto keep_own = [&](auto& owner) {
    auto& configs = *owner.mutable_native_configs();
    for (auto each = configs.begin(); each != configs.end();)
      each = each->first == backend ? std::next(each) : configs.erase(each);
  };
  keep_own(job);
  for (v1::TaskGroup& group : *job.mutable_groups()) keep_own(group);
  for (v1::ConfigMap& config_map : *job.mutable_config_maps()) keep_own(config_map);
  ForEachMutableContainer(
      job, [&](v1::Container& container, ContainerId /*id*/) { keep_own(container); });
  const auto is_own = [&](const v1::Companion& each) { return each.manager() == backend; };
  if (absl::c_none_of(job.companions(), is_own)) job.clear_companions();
}

}  // namespace

DroppedFields::DroppedFields(std::string backend, const absl::flat_hash_set<std::string>& written)
    : backend_(std::move(backend)),
      hint_(absl::StrCat("if its manager has the like, set that under native_configs.", backend_)) {
  ListUnwritten(*v1::Job::descriptor(), "", written, fields_);
  std::sort(fields_.begin(), fields_.end());
  std::vector<FieldRule> rules;
  rules.reserve(fields_.size());
  for (const std::string& field : fields_) {
    std::string hint = hint_;
    if (absl::EndsWith(field, "native_configs"))
      hint = "ask the plugin's owner where it reads them";
    if (absl::EndsWith(field, ".wrapper"))
      hint =
          "the job then runs without the variables, commands and included files that its wrapper "
          "provides";
    // The place in a file may be a whole container's, so the message names the field.
    const absl::string_view name =
        absl::StripPrefix(absl::StripPrefix(field, "groups."), "containers.");
    rules.push_back({field, absl::StrCat(backend_, " does not write ", Quoted(name)), hint});
  }
  rules_ = FieldRules(std::move(rules));
}

void DroppedFields::Apply(v1::Job job, Report& report) const {
  RemoveForeignSettings(job, backend_);
  // These values mean what an unset field does.
  if (job.kind() == v1::JOB_KIND_BATCH) job.clear_kind();
  if (!job.suspended()) job.clear_suspended();
  for (v1::TaskGroup& group : *job.mutable_groups()) {
    if (group.replicas() == 1) group.clear_replicas();
  }
  rules_.Apply(job, report);
}

}  // namespace jobglot::plugins
