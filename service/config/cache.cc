#include "service/config/cache.h"

#include <filesystem>
#include <system_error>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "support/files.h"
#include "translators/core/status_macros.h"
#include "translators/document/cursor.h"
#include "translators/document/emit.h"
#include "translators/document/parse.h"

namespace jobglot::service {
namespace {

using document::Cursor;
using document::Node;

// Every later release must read this format. docs/profiles/configuration.md describes it.
constexpr int kCacheFormat = 1;
constexpr int64_t kMostCacheBytes = int64_t{1} << 30;

std::string CachePath(const std::string& folder) { return absl::StrCat(folder, "/last-good.json"); }

// Names and file contents may be any bytes, which JSON cannot hold, so they are escaped as in C.
std::string TakeEscaped(const Cursor& parent, absl::string_view key) {
  std::string bytes;
  if (!absl::CUnescape(parent.TakeString(key).value_or(""), &bytes)) {
    parent.At(key).Add(Code::kInvalidValue, "an escape is malformed");
  }
  return bytes;
}

Node CacheEntryOf(const std::string& origin, const config::Source& source) {
  Node entry = Node::Map();
  entry.Add("origin", origin);
  entry.Add("kind", v1::SourceKind_Name(source.kind));
  entry.Add("name", absl::CEscape(source.name));
  entry.Add("namespace", source.name_space);
  entry.Add("created", source.created);
  entry.Add("from_team", Node::Bool(source.from_team));
  Node& files = entry.Add("files", Node::List());
  for (const config::File& file : source.files) {
    Node& item = files.Append(Node::Map());
    item.Add("name", absl::CEscape(file.name));
    item.Add("bytes", absl::CEscape(file.bytes));
  }
  return entry;
}

config::Source SourceOfCacheEntry(const Cursor& entry) {
  config::Source source{.name = TakeEscaped(entry, "name"),
                        .name_space = entry.TakeString("namespace").value_or(""),
                        .created = entry.TakeString("created").value_or(""),
                        .from_team = entry.TakeBool("from_team").value_or(true)};
  if (!v1::SourceKind_Parse(entry.TakeString("kind").value_or(""), &source.kind)) {
    entry.Add(Code::kInvalidValue, "the source's kind is not known");
  }
  for (const Cursor& file : entry.Items("files")) {
    source.files.push_back({TakeEscaped(file, "name"), TakeEscaped(file, "bytes")});
  }
  return source;
}

}  // namespace

absl::StatusOr<Cache> ReadCache(const std::string& folder) {
  const std::string path = CachePath(folder);
  Cache cache;
  if (std::error_code error; !std::filesystem::exists(path, error) && !error) return cache;
  JOBGLOT_ASSIGN_OR_RETURN(const std::string text, support::ReadFile(path, kMostCacheBytes));
  Report report;
  std::vector<Node> documents =
      document::Parse(text, {.document_bytes = kMostCacheBytes, .nodes = kMostCacheBytes}, report)
          .value_or(std::vector<Node>());
  documents.resize(1);
  const Cursor root(documents.front(), "", report);
  if (root.TakeInt("format") != kCacheFormat) {
    return absl::DataLossError(absl::StrCat(path, " is damaged, or from a later release"));
  }
  for (const Cursor& entry : root.Items("sources")) {
    cache.sources[entry.TakeString("origin").value_or("")].push_back(
        std::make_shared<const config::Source>(SourceOfCacheEntry(entry)));
  }
  for (const Cursor& entry : root.Items("holders")) {
    cache.owners[TakeEscaped(entry, "name")] = {v1::SOURCE_KIND_FILE, TakeEscaped(entry, "file")};
  }
  if (report.has_errors()) {
    return absl::DataLossError(absl::StrCat(path, " is damaged: ", report.status().message()));
  }
  return cache;
}

absl::Status WriteCache(const std::string& folder, const Cache& cache) {
  Node root = Node::Map();
  root.Add("format", Node::Int(kCacheFormat));
  Node& entries = root.Add("sources", Node::List());
  for (const auto& [origin, own] : cache.sources) {
    for (const auto& source : own) entries.Append(CacheEntryOf(origin, *source));
  }
  Node& owners = root.Add("holders", Node::List());
  for (const auto& [name, key] : std::map(cache.owners.begin(), cache.owners.end())) {
    Node& owner = owners.Append(Node::Map());
    owner.Add("name", absl::CEscape(name));
    owner.Add("file", absl::CEscape(key.second));
  }
  std::error_code ignored;  // If this fails, writing the file reports the cause.
  std::filesystem::create_directories(folder, ignored);
  return support::ReplaceFile(CachePath(folder), document::ToJson(root));
}

}  // namespace jobglot::service
