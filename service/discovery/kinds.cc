#include "service/discovery/kinds.h"

#include <initializer_list>
#include <map>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "translators/document/parse_json.h"

namespace jobglot::service {
namespace {

using document::JsonPart;

using JsonParts = std::vector<JsonPart>;
using JsonKeys = std::initializer_list<absl::string_view>;

// Nearly no limits: a reply's size is bounded already, and each source has its own limits later.
constexpr Limits kReplyLimits = {.document_bytes = int64_t{1} << 30, .nodes = int64_t{1} << 30};

JsonParts MembersOf(absl::string_view object) {
  return document::JsonPartsOf(object).value_or(JsonParts());
}

// The member's JSON text, or empty if there is no such member.
absl::string_view MemberAt(const JsonParts& members, absl::string_view key) {
  for (const JsonPart& member : members) {
    if (member.key == key) return member.text;
  }
  return {};
}

// Parses the members with these keys into a mapping. `failure` is set if one cannot be parsed.
document::Node ReadMembers(const JsonParts& members, JsonKeys keys,
                           std::string* failure = nullptr) {
  document::Node read = document::Node::Map();
  for (const absl::string_view key : keys) {
    const absl::string_view text = MemberAt(members, key);
    if (text.empty()) continue;
    Report report;
    auto list = document::ParseJson(absl::StrCat("[", text, "]"), kReplyLimits, report);
    if (list && list->ok() && !(*list)->front().empty()) {
      read.Add(key, std::move((*list)->front().children().front()));
    } else if (failure != nullptr) {
      *failure = absl::StrCat("its ", key, " is nested too deeply, or is not valid JSON");
    }
  }
  return read;
}

document::Node ReadMetadata(const JsonParts& members, JsonKeys keys,
                            std::string* failure = nullptr) {
  return ReadMembers(MembersOf(MemberAt(members, "metadata")), keys, failure);
}

}  // namespace

std::string WatchedKind::Resource() const {
  return group.empty() ? plural : absl::StrCat(plural, ".", group);
}

std::string WatchedKind::ApiVersion(size_t version) const {
  return group.empty() ? versions[version] : absl::StrCat(group, "/", versions[version]);
}

std::string WatchedKind::Path(size_t version) const {
  return absl::StrCat(group.empty() ? "/api/" : "/apis/", ApiVersion(version), "/", plural);
}

std::vector<WatchedKind> KindsOf(const std::set<v1::SourceKind>& source_kinds) {
  constexpr const char* kKueue = "kueue.x-k8s.io";
  // The versions are those that translators/kube/kueue/objects.cc reads.
  std::vector<WatchedKind> kinds = {
      {.kind = "ConfigMap",
       .plural = "configmaps",
       .label_selector = absl::StrCat(config::kLabel, "=true"),
       .source_kind = v1::SOURCE_KIND_CONFIG_MAP},
      {"Namespace", "namespaces"},
      {"LocalQueue", "localqueues", kKueue, {"v1beta2", "v1beta1"}},
      {"ClusterQueue", "clusterqueues", kKueue, {"v1beta2", "v1beta1"}},
      {"ResourceFlavor", "resourceflavors", kKueue, {"v1beta2", "v1beta1"}},
      {"Cohort", "cohorts", kKueue, {"v1beta2", "v1beta1", "v1alpha1"}},
  };
  std::erase_if(kinds,
                [&](const WatchedKind& each) { return !source_kinds.contains(each.source_kind); });
  return kinds;
}

absl::Status StatusOfFailure(absl::string_view body, int http_code) {
  const std::map<int, absl::StatusCode> codes = {{401, absl::StatusCode::kUnauthenticated},
                                                 {403, absl::StatusCode::kPermissionDenied},
                                                 {404, absl::StatusCode::kNotFound},
                                                 {410, absl::StatusCode::kOutOfRange}};
  const document::Node status = ReadMembers(MembersOf(body), {"code", "message"});
  if (http_code == 0 && !absl::SimpleAtoi(status.TextAt("code"), &http_code)) http_code = 0;
  const auto known = codes.find(http_code);
  const absl::string_view message = status.TextAt("message");
  return {
      known == codes.end() ? absl::StatusCode::kUnavailable : known->second,
      absl::StrCat("the API server answered ", http_code, message.empty() ? "" : ": ", message)};
}

absl::StatusOr<ListPage> ReadListPage(absl::string_view body) {
  const JsonParts members = MembersOf(body);
  const document::Node metadata = ReadMetadata(members, {"resourceVersion", "continue"});
  ListPage page{.resource_version = std::string(metadata.TextAt("resourceVersion")),
                .continue_token = std::string(metadata.TextAt("continue"))};
  const absl::string_view items = MemberAt(members, "items");
  if (page.resource_version.empty() || items.empty()) {
    return absl::DataLossError("the API server's answer is not a whole list");
  }
  for (const JsonPart& item : MembersOf(items)) page.objects.push_back(item.text);
  return page;
}

absl::StatusOr<WatchEvent> ReadWatchEvent(absl::string_view line) {
  const std::map<absl::string_view, WatchEvent::Type> types = {
      {R"("ADDED")", WatchEvent::Type::kChanged},
      {R"("MODIFIED")", WatchEvent::Type::kChanged},
      {R"("DELETED")", WatchEvent::Type::kDeleted},
      {R"("BOOKMARK")", WatchEvent::Type::kBookmark}};
  const JsonParts members = MembersOf(line);
  const absl::string_view object = MemberAt(members, "object");
  if (MemberAt(members, "type") == R"("ERROR")") return StatusOfFailure(object);
  const auto type = types.find(MemberAt(members, "type"));
  const document::Node metadata = ReadMetadata(MembersOf(object), {"resourceVersion"});
  if (type == types.end() || metadata.TextAt("resourceVersion").empty()) {
    return absl::DataLossError("the API server sent a line that is not an event");
  }
  return WatchEvent{type->second, object, std::string(metadata.TextAt("resourceVersion"))};
}

config::Source SourceOfReply(absl::string_view object, const WatchedKind& kind, size_t version) {
  const JsonParts members = MembersOf(object);
  std::string failure;
  document::Node read = ReadMembers(members, {"spec", "data", "binaryData"}, &failure);
  // The items of a list need not state their type.
  read.Add("apiVersion", kind.ApiVersion(version));
  read.Add("kind", kind.kind);
  read.Add("metadata",
           ReadMetadata(members, {"name", "namespace", "labels", "creationTimestamp"}, &failure));
  config::Source source = kind.source_kind == v1::SOURCE_KIND_CONFIG_MAP
                              ? config::SourceOfConfigMap(read)
                              : config::SourceOfClusterObject(read);
  if (!failure.empty()) {
    source.files.clear();
    source.read_error = std::move(failure);
  }
  return source;
}

}  // namespace jobglot::service
