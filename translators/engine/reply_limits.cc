#include "translators/engine/reply_limits.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"

namespace jobglot {
namespace {

// Leaves room for the messages around the settings, in a reply and in a batch's request.
constexpr int kDeepestSettings = 30;

int DepthOf(const google::protobuf::Value& value);

int DepthOf(const google::protobuf::Struct& fields) {
  int deepest = 0;
  for (const auto& [key, value] : fields.fields()) deepest = std::max(deepest, DepthOf(value));
  return deepest + 1;
}

int DepthOf(const google::protobuf::Value& value) {
  if (value.has_struct_value()) return DepthOf(value.struct_value());
  int deepest = 0;
  for (const auto& item : value.list_value().values()) deepest = std::max(deepest, DepthOf(item));
  return value.has_list_value() ? deepest + 1 : 0;
}

void CheckDepth(const google::protobuf::Struct& settings, const std::string& field,
                Report& report) {
  if (DepthOf(settings) <= kDeepestSettings) return;
  report.Add(Code::kLimitExceeded, field,
             absl::StrCat("these settings nest deeper than the ", kDeepestSettings,
                          " levels that a Job message can carry"),
             "give the file itself to Translate, or keep this part out of it");
}

template <typename Owner>
void CheckNativeDepth(const Owner& owner, const std::string& field, Report& report) {
  for (const auto* entry : SortedEntries(owner.native_configs()))
    CheckDepth(entry->second, JoinPath(JoinPath(field, "native_configs"), entry->first), report);
}

}  // namespace

void CheckBatchSize(int size, const char* field, const Limits& limits, Report& report) {
  if (size <= limits.batch_size) return;
  report.AddAt(Code::kLimitExceeded, {field},
               absl::StrCat("there are ", size, ", more than the limit of ", limits.batch_size),
               "send them in several calls");
}

absl::Status CheckBatchOutput(const OutputBudget& budget, const char* field) {
  if (!budget.exhausted()) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat(field, ": the output would have more than the limit of ", budget.limit(),
                   " bytes (send them in several calls)"));
}

void CheckNestingForReply(const v1::Job& job, Report& report) {
  CheckNativeDepth(job, "", report);
  for (int i = 0; i < job.groups_size(); ++i)
    CheckNativeDepth(job.groups(i), GroupField(i), report);
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    CheckNativeDepth(container, id.Field(), report);
  });
  for (int i = 0; i < job.config_maps_size(); ++i)
    CheckNativeDepth(job.config_maps(i), JoinPath("", "config_maps", i), report);
  for (int i = 0; i < job.companions_size(); ++i)
    CheckDepth(job.companions(i).object(), JoinPath("", "companions", i), report);
}

}  // namespace jobglot
