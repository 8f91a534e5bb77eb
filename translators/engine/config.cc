#include "translators/engine/config.h"

#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "translators/core/encoding.h"
#include "translators/core/names.h"
#include "translators/core/status_macros.h"
#include "translators/document/cursor.h"
#include "translators/document/parse.h"

namespace jobglot {
namespace {

using document::Cursor;

// A section for a manager that this build lacks is let through, unless it looks like a slip.
void RefuseUnknownKeys(const Cursor& entry, const Registry& backends) {
  std::vector<absl::string_view> known = backends.names();
  known.insert(known.end(), {"name", "default_image"});
  std::vector<absl::string_view> allowed = known;
  for (const document::Node& child : entry.node().children()) {
    if (child.is_map() && Nearest(child.key(), known).empty()) allowed.emplace_back(child.key());
  }
  entry.RefuseUnknown(allowed);
}

void LoadProfile(const Cursor& entry, Catalog& catalog) {
  if (!entry.Expect(document::Node::Kind::kMap)) return;
  RefuseUnknownKeys(entry, catalog.backends);
  auto profile = std::make_shared<Profile>();
  profile->name = entry.TakeString("name").value_or("");
  profile->default_image = entry.TakeString("default_image").value_or("");
  for (const auto& backend : catalog.backends.all()) {
    const Cursor section = entry.Map(backend->traits().name);
    if (section) profile->sections.emplace(backend->traits().name, backend->LoadSettings(section));
  }
  if (profile->name.empty()) {
    entry.Add(Code::kMissingField, "the profile has no name", "add one");
  } else if (!catalog.profiles.emplace(profile->name, profile).second) {
    entry.At("name").Add(Code::kConflict,
                         absl::StrCat("there is already a profile ", Quoted(profile->name)),
                         "rename one");
  }
}

absl::Status LoadFile(const ConfigFile& file, Catalog& catalog) {
  Report report;
  JOBGLOT_ASSIGN_OR_RETURN(const std::string text, DecodeText(file.bytes, report));
  JOBGLOT_ASSIGN_OR_RETURN(std::vector<document::Node> documents,
                           document::Parse(text, Limits(), report, document::Dialect::kPlain));
  for (document::Node& node : documents) {
    const Cursor root(node, "", report);
    if (!root.Expect(document::Node::Kind::kMap)) continue;
    root.RefuseUnknown({"profiles"});
    for (const Cursor& entry : root.Items("profiles")) LoadProfile(entry, catalog);
  }
  return report.status();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Catalog>> LoadCatalog(absl::Span<const ConfigFile> files) {
  auto catalog = std::make_shared<Catalog>(*BuiltinCatalog());
  std::vector<absl::string_view> texts;
  for (const ConfigFile& file : files) {
    if (const absl::Status status = LoadFile(file, *catalog); !status.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(file.name, ": ", status.message()));
    }
    texts.emplace_back(file.bytes);
  }
  catalog->revision = RevisionOf(std::move(texts));
  return catalog;
}

}  // namespace jobglot
