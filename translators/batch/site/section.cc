#include "translators/batch/site/section.h"

#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/batch/header/option_text.h"
#include "translators/batch/header/values.h"
#include "translators/batch/site/cluster.h"
#include "translators/batch/site/stated.h"
#include "translators/core/codes.h"
#include "translators/core/names.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/document/struct.h"
#include "translators/launch/container_settings.h"

namespace jobglot::batch {
namespace {

void LoadGresNames(const document::Cursor& entries, Site& settings) {
  absl::flat_hash_set<std::string> taken;
  for (const document::Cursor& entry : entries.Children()) {
    const std::optional<std::string> gres = entries.TakeString(entry.node().key());
    if (!gres) continue;
    const std::vector<absl::string_view> parts = absl::StrSplit(*gres, ':');
    if (parts.size() > 2 || !absl::c_all_of(parts, IsPlainName) || ParseCount(parts.back())) {
      entry.Add(Code::kInvalidValue, absl::StrCat(Quoted(*gres), " cannot be a generic resource"),
                "write NAME or NAME:TYPE as the manager shows it, without a count, or none");
    } else if (*gres != kNoGres && !taken.insert(*gres).second) {
      entry.Add(Code::kConflict,
                absl::StrCat("another resource maps to ", Quoted(*gres),
                             " too, so the map cannot be read backwards"),
                "tell them apart by type, as in gpu:mi250");
    }
    settings.gres[entry.node().key()] = *gres;
  }
}

void LoadArraySize(const document::Cursor& section, Cluster& cluster) {
  cluster.max_array_size = section.TakeInt32("max_array_size");
  if (cluster.max_array_size.value_or(0) < 0 || cluster.max_array_size > kMaxArrayIndex + 1) {
    section.At("max_array_size")
        .Add(Code::kInvalidValue, absl::StrCat("the size must be from 0 to ", kMaxArrayIndex + 1),
             "write the manager's limit, such as the MaxArraySize of `scontrol show config`");
  }
}

}  // namespace

void LoadSite(const document::Cursor& section, std::vector<absl::string_view> own_keys,
              Site& site) {
  own_keys.insert(own_keys.begin(), launch::kContainerKeys.begin(), launch::kContainerKeys.end());
  own_keys.insert(own_keys.end(), {"partitions", "gres", "max_array_size"});
  section.RefuseUnknown(own_keys);
  LoadArraySize(section, site.partitions);
  LoadGresNames(section.Map("gres"), site);
  launch::LoadContainerSettings(section, site.containers);
  LoadStatedPartitions(section, site.partitions);
}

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

void CheckAsNativeOption(const document::Cursor& entry, const IsFlag& is_flag,
                         absl::FunctionRef<void(const google::protobuf::Struct&)> check) {
  SourceMap origins;
  origins.Record("", entry.place());
  document::Node single;
  single.Add(entry.node().key(), entry.node());
  KeepOptionsAsWritten(is_flag, single);
  const google::protobuf::Struct fields = document::ToStruct(single, "", entry.report());
  entry.report().set_origins(&origins);
  check(fields);
  entry.report().set_origins(nullptr);
}

}  // namespace jobglot::batch
