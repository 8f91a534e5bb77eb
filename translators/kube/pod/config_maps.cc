#include "absl/strings/escaping.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/document/cursor.h"
#include "translators/document/struct.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::pod {
namespace {

using document::Cursor;
using document::Node;

constexpr size_t kMaxConfigMapBytes = size_t{1} << 20;

void CheckConfigMapData(const v1::ConfigMap& config_map, const std::string& field, Report& report) {
  size_t bytes = 0;
  for (const bool binary : {false, true}) {
    for (const auto* entry : SortedEntries(binary ? config_map.binary_data() : config_map.data())) {
      const auto& [key, value] = *entry;
      bytes += value.size();
      const bool twice = binary && config_map.data().count(key) > 0;
      if (IsDataKey(key) && !twice) continue;
      RefuseText("a key of this config map", key, twice ? "use each key once" : kDataKeyRule,
                 JoinPath(JoinPath(field, binary ? "binary_data" : "data"), key), report);
    }
  }
  if (bytes > kMaxConfigMapBytes) {
    report.Add(Code::kLimitExceeded, field, "a ConfigMap holds at most 1 MiB",
               "split it, or put the files in the image or on a volume");
  }
}

}  // namespace

void ReadConfigMap(Node object, const std::string& path, ParsedJob& parsed, Report& report) {
  v1::Job& job = parsed.job;
  v1::ConfigMap& config_map = *job.add_config_maps();
  const Cursor source =
      ForItem(Cursor(object, path, report, &parsed.origins), "config_maps", job.config_maps_size());
  source.At("apiVersion").Take();
  source.At("kind").Take();
  config_map.set_name(TakeText(source.Map("metadata"), "name", "name"));
  TakeIf(source.Map("metadata"), "namespace", Node::String(job.namespace_()));
  TakeEntries(source, "data", "data", *config_map.mutable_data());
  for (const Cursor& entry : source.Map("binaryData").Children()) {
    const std::string& key = entry.node().key();
    if (!absl::Base64Unescape(entry.node().text(), &(*config_map.mutable_binary_data())[key])) {
      entry.Add(Code::kInvalidValue, "the value is not base64", "encode it, or move it to data");
    }
    entry.Take(JoinPath("binary_data", key));
  }
  KeepNative(source, "ConfigMap", *config_map.mutable_native_configs(), parsed.origins);
}

Node WriteConfigMap(const v1::Job& job, int index, Report& report) {
  const v1::ConfigMap& config_map = job.config_maps(index);
  const std::string field = JoinPath("", "config_maps", index);
  const std::string name = ConfigMapName(job, config_map.name());
  ReportRenamed("config map's name", config_map.name(), name, JoinPath(field, "name"), report);
  CheckConfigMapData(config_map, field, report);
  Node out = NewObject("v1", "ConfigMap", name, job);
  AddFilled(out, "data", document::FromStringMap(config_map.data()));
  for (const auto* entry : SortedEntries(config_map.binary_data())) {
    out.At("binaryData").Add(entry->first, absl::Base64Escape(entry->second));
  }
  ApplyNative(config_map.native_configs(), field, "ConfigMap", out, report);
  return out;
}

std::string ConfigMapName(const v1::Job& job, const std::string& name) {
  return IsDnsSubdomain(name) || FindConfigMap(job, name) == nullptr ? name : ToDnsLabel(name);
}

}  // namespace jobglot::pod
