#include "translators/engine/config_source.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "translators/core/encoding.h"
#include "translators/core/status_macros.h"
#include "translators/document/cursor.h"
#include "translators/document/parse.h"
#include "translators/engine/detect.h"

namespace jobglot {
namespace {

void ReadProfileEntries(document::Node& document, ConfigSource& source, Report& report) {
  const document::Cursor root(document, "", report);
  if (!root.Expect(document::Node::Kind::kMap)) return;
  root.RefuseUnknown({"profiles"});
  for (const document::Cursor& entry : root.Items("profiles")) {
    if (!entry.Expect(document::Node::Kind::kMap)) continue;
    document::Node untouched = entry.node();
    ProfileEntry profile{entry.TakeScalar("name").value_or(""),
                         entry.TakeScalar("extends").value_or(""), entry.path(),
                         std::move(untouched)};
    if (profile.name.empty()) entry.Add(Code::kMissingField, "the profile has no name", "add one");
    source.profiles.push_back(std::move(profile));
  }
}

}  // namespace

absl::StatusOr<ConfigSource> ReadConfigSource(const ConfigFile& file, const Registry& backends,
                                              const Limits& limits, Report& report) {
  JOBGLOT_ASSIGN_OR_RETURN(const std::string text, DecodeText(file.bytes, report));
  Report parsing;
  std::vector<document::Node> documents =
      document::Parse(text, limits, parsing, document::Dialect::kPlain)
          .value_or(std::vector<document::Node>());
  ConfigSource source{.name = file.name};

  const Sample sample = SampleOf(text, documents);
  const auto describer = absl::c_find_if(
      backends.all(), [&](const auto& backend) { return backend->DescribesCluster(sample); });
  if (describer != backends.all().end()) {
    source.cluster_manager = (*describer)->traits().name;
    source.cluster_part = (*describer)->ReadClusterPart(text, limits, report);
  } else {
    for (v1::Diagnostic& diagnostic : parsing.Release()) report.Adopt(std::move(diagnostic));
    for (document::Node& document : documents) ReadProfileEntries(document, source, report);
  }
  JOBGLOT_RETURN_IF_ERROR(report.status());
  return source;
}

}  // namespace jobglot
