#include "translators/kube/pod/native.h"

#include <string>
#include <utility>

#include "translators/backends/skyshift/schema.h"
#include "translators/backends/skyshift/spec_parts.h"
#include "translators/core/job_fields.h"
#include "translators/document/merge.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/fields.h"

namespace jobglot::skyshift {
namespace {

using document::Cursor;
using document::Node;

// The section's keys are managers, with the job's settings. These two hold managers in turn.
constexpr absl::string_view kGroupKey = "group";
constexpr absl::string_view kContainerKey = "container";

void KeepConfig(const Node& settings, const Cursor& source, absl::string_view manager,
                absl::string_view owner, pod::NativeConfigs& configs, SourceMap& origins) {
  document::RecordOrigins(settings, source.path(), pod::NativeField(owner, manager), origins);
  configs[std::string(manager)] = document::ToStruct(settings, source.path(), source.report());
}

void ReadConfigs(const Cursor& section, absl::string_view owner, pod::NativeConfigs& configs,
                 SourceMap& origins) {
  for (const Cursor& entry : section.Children()) {
    if (entry.node().taken() || !entry.Expect(Node::Kind::kMap)) continue;
    if (entry.node().key() == kManager) {
      entry.Add(Code::kConflict, "this section is for the settings of other managers",
                "put SkyShift's own directly under spec");
    } else {
      KeepConfig(entry.node(), entry, entry.node().key(), owner, configs, origins);
    }
  }
  if (section) section.Take();
}

Node CarriedConfigs(const pod::NativeConfigs& configs) {
  Node section = Node::Map();
  for (const auto* entry : SortedEntries(configs)) {
    const std::string& manager = entry->first;
    // No backend has one of the last two names, and the engine has said so.
    if (manager == kManager || manager == kGroupKey || manager == kContainerKey) continue;
    section.Add(manager, document::FromStruct(entry->second));
  }
  return section;
}

// The check speaks of places in a file. Here they are parts of the Job's `field`.
void CheckMerged(Node spec, const std::string& field, Report& report) {
  Report found;
  CheckValue(Cursor(spec, field, found), "Spec");
  for (const v1::Diagnostic& each : found.diagnostics()) {
    if (each.severity() == v1::SEVERITY_INFO) continue;
    const Code code = FindCode(each.code())->code;
    report.Add(code == Code::kFieldDropped ? Code::kNativeUnknown : code, each.path(),
               each.message(), each.hint());
  }
}

template <typename Message>
void ApplyOwnConfig(const Message& message, absl::string_view owner, Node& spec, Report& report) {
  const google::protobuf::Struct* fragment = NativeConfigOf(message, kManager);
  if (fragment == nullptr) return;
  const std::string field = pod::NativeField(owner, kManager);
  document::MergeNative(document::FromStruct(*fragment), field, spec, report);
  if (!report.has_errors()) CheckMerged(spec, field, report);
}

}  // namespace

void ReadNative(const Cursor& spec, ParsedJob& parsed) {
  const Cursor section = spec.Map("native_configs");
  v1::TaskGroup& group = *parsed.job.mutable_groups(0);
  ReadConfigs(section.Map(kContainerKey), ContainerId().Field(),
              *group.mutable_containers(0)->mutable_native_configs(), parsed.origins);
  ReadConfigs(section.Map(kGroupKey), GroupField(0), *group.mutable_native_configs(),
              parsed.origins);
  pod::NativeConfigs& configs = *parsed.job.mutable_native_configs();
  ReadConfigs(section, "", configs, parsed.origins);
  if (!spec) return;
  if (const auto rest = spec.Rest(); rest && !rest->empty()) {
    KeepConfig(*rest, spec, kManager, "", configs, parsed.origins);
  }
}

void WriteNative(const v1::Job& job, Node& spec, Report& report) {
  const v1::TaskGroup& group = job.groups(0);
  const v1::Container& container = group.containers(0);
  ApplyOwnConfig(container, ContainerId().Field(), spec, report);
  ApplyOwnConfig(group, GroupField(0), spec, report);
  ApplyOwnConfig(job, "", spec, report);
  Node section = CarriedConfigs(job.native_configs());
  pod::AddFilled(section, kGroupKey, CarriedConfigs(group.native_configs()));
  pod::AddFilled(section, kContainerKey, CarriedConfigs(container.native_configs()));
  if (!section.empty()) spec.Set("native_configs", std::move(section));
}

}  // namespace jobglot::skyshift
