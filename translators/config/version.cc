#include "translators/config/version.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/config/hidden_backends.h"
#include "translators/core/encoding.h"
#include "translators/document/cursor.h"
#include "translators/document/parse.h"
#include "translators/engine/catalog.h"
#include "translators/engine/detect.h"

namespace jobglot::config {
namespace {

// Turns a limit in bytes into one in YAML nodes. Real configuration has about 16 bytes a node.
constexpr int64_t kBytesPerNode = 8;
// Bounded because names appear in other teams' lists and hints.
constexpr size_t kLongestProfileName = 63;
// The entries of a mapping or list in a team's profile. Calls search them linearly.
constexpr size_t kMostEntries = 1000;

void CheckWidths(const document::Node& node, const std::string& path, Report& report) {
  if (node.children().size() > kMostEntries) {
    report.AddAt(Code::kLimitExceeded, {path, node.line()},
                 absl::StrCat("it has ", node.children().size(),
                              " entries, more than the limit of ", kMostEntries),
                 "split the profile");
    return;
  }
  int index = 0;
  for (const document::Node& child : node.children()) {
    if (!child.empty()) {
      CheckWidths(child,
                  node.is_map() ? JoinPath(path, child.key()) : absl::StrCat(path, "[", index, "]"),
                  report);
    }
    ++index;
  }
}

class VersionReader {
 public:
  VersionReader(const Policy& policy, Version& version)
      : policy_(policy), source_(*version.source), version_(version) {}

  void Read() {
    int64_t bytes = 0;
    for (const File& file : source_.files) bytes += std::ssize(file.bytes);
    if (!source_.read_error.empty()) {
      Refuse(Code::kUnreadable, AsText(source_.read_error), "");
    } else if (!IsWithin(bytes, policy_.limits.BytesFor(source_), "bytes")) {
      return;
    } else if (source_.files.empty()) {
      version_.findings.push_back(Finding(Code::kSettingIgnored, "", {}, "it holds no data",
                                          "add a key such as profiles.yaml"));
    }
    for (const File& file : source_.files) {
      Report report;
      ReadFile(file, bytes, report);
      Collect(report, file.name, version_.findings);
    }
    IsWithin(std::ssize(version_.profiles), policy_.limits.profiles, "profiles");
    IsWithin(std::ssize(version_.backends), policy_.limits.backends, "backends");
    version_.findings = Capped(std::move(version_.findings));
    if (!HasErrors(version_.findings)) return;
    // Nothing of it will be served, and its trees are many times larger than its text.
    version_.profiles = std::vector<ProfileEntry>();
  }

 private:
  void Refuse(Code code, std::string message, std::string hint) {
    const std::string file = source_.kind == v1::SOURCE_KIND_FILE ? source_.name : "";
    version_.findings.push_back(Finding(code, file, {}, std::move(message), std::move(hint)));
  }

  bool IsWithin(int64_t count, int64_t limit, absl::string_view what) {
    if (count <= limit) return true;
    Refuse(Code::kLimitExceeded,
           absl::StrCat("it has ", count, " ", what, ", more than the limit of ", limit),
           "split it, or ask the operator for a higher limit");
    return false;
  }

  // The files share the source's limits, so that many small files cannot each expand aliases up to
  // them. A file's share is by its size or is an equal share, whichever is larger.
  Limits LimitsFor(const File& file, int64_t all_bytes) const {
    const int64_t whole = policy_.limits.BytesFor(source_);
    const double part =
        std::max(static_cast<double>(file.bytes.size()) / static_cast<double>(all_bytes),
                 1.0 / static_cast<double>(source_.files.size()));
    const auto share = static_cast<int64_t>(static_cast<double>(whole) * part);
    return {.document_bytes = share + 1, .nodes = share / kBytesPerNode + 1};
  }

  void ReadFile(const File& file, int64_t all_bytes, Report& report) {
    if (source_.kind == v1::SOURCE_KIND_CONFIG_MAP && !HasConfigExtension(file.name)) {
      report.AddAt(Code::kSettingIgnored, {}, "this key is not read",
                   "end its name in .yaml, .yml, .json or .txt");
      return;
    }
    const absl::StatusOr<std::string> text = DecodeText(file.bytes, report);
    if (!text.ok()) return;
    // A shell empties a file when it redirects a command's output there, also if the command fails.
    if (absl::StripLeadingAsciiWhitespace(*text).empty()) {
      report.AddAt(Code::kMissingField, {}, "the file is empty",
                   "delete it, or write profiles: []");
      return;
    }
    const Limits limits = LimitsFor(file, all_bytes);
    Report parsing;
    std::vector<document::Node> documents =
        document::Parse(*text, limits, parsing, document::Dialect::kJobglot)
            .value_or(std::vector<document::Node>());

    const Sample sample = SampleOf(*text, documents);
    const auto describer = absl::c_find_if(built_in_->backends.all(), [&](const auto& backend) {
      return backend->queues.recognize && backend->queues.recognize(sample);
    });
    if (describer != built_in_->backends.all().end()) {
      // A short host list may expand to many hosts, so a ConfigMap's key counts as its whole share.
      const size_t bytes = source_.kind == v1::SOURCE_KIND_CONFIG_MAP
                               ? static_cast<size_t>(limits.document_bytes)
                               : text->size();
      version_.cluster_files.push_back({file.name, (*describer)->name(),
                                        (*describer)->queues.read_part(*text, limits, report),
                                        RevisionOf({*text}), bytes});
      return;
    }
    for (v1::Diagnostic& diagnostic : parsing.Release()) report.Adopt(std::move(diagnostic));
    for (document::Node& document : documents) ReadEntries({document, "", report}, file.name);
  }

  void ReadEntries(const document::Cursor& root, const std::string& file) {
    if (!root.Expect(document::Node::Kind::kMap)) return;
    root.RefuseUnknown({"profiles", "backends"});
    for (const document::Cursor& entry : root.Items("profiles")) {
      if (entry.Expect(document::Node::Kind::kMap)) ReadProfile(entry, file);
    }
    for (const document::Cursor& entry : root.Items("backends")) {
      if (entry.Expect(document::Node::Kind::kMap)) ReadBackend(entry, file);
    }
  }

  void ReadProfile(const document::Cursor& entry, const std::string& file) {
    document::Node untouched = entry.node();
    const std::string name = entry.TakeScalar("name").value_or("");
    if (name.empty()) {
      entry.Add(Code::kMissingField, "the profile has no name", "add one");
    } else if (absl::StrContains(name, '/')) {
      entry.At("name").Add(Code::kInvalidValue, "a name cannot hold a slash",
                           "remove it; a ConfigMap's names get their namespace by themselves");
    } else if (name.size() > kLongestProfileName) {
      entry.At("name").Add(
          Code::kInvalidValue,
          absl::StrCat("a name cannot be longer than ", kLongestProfileName, " characters"),
          "shorten it");
    } else {
      CheckIsNew(entry, "profile", name);
    }
    if (source_.from_team) CheckWidths(untouched, entry.path(), entry.report());
    const int64_t memory_size = MemorySizeOf(untouched);
    version_.profiles.push_back({QualifiedName(source_, name),
                                 entry.TakeScalar("extends").value_or(""), file, entry.path(),
                                 std::move(untouched), memory_size});
  }

  void ReadBackend(const document::Cursor& entry, const std::string& file) {
    BackendEntry backend{.spec = ReadPluginSpec(entry),
                         .file = file,
                         .name_place = entry.At("name").place(),
                         .endpoint_place = entry.At("endpoint").place()};
    backend.key = std::exchange(backend.spec.name, QualifiedName(source_, backend.spec.name));
    if (!backend.key.empty()) CheckIsNew(entry, "backend", backend.key);
    CheckAgainstBuiltIn(entry.At("name"), backend.spec.name);
    const std::string& endpoint = backend.spec.endpoint;
    if (!endpoint.empty() && !policy_.AllowsEndpoint(source_, endpoint)) {
      entry.At("endpoint")
          .Add(Code::kNotAllowed,
               absl::StrCat("this configuration may not dial ", Quoted(endpoint)),
               "ask the operator to allow it, with --allow-endpoint");
    }
    version_.backends.push_back(std::move(backend));
  }

  // `name` is as requests say it. A ConfigMap's has its namespace, and so is never a built-in one.
  void CheckAgainstBuiltIn(const document::Cursor& place, const std::string& name) const {
    if (!CanBeHidden(name) && built_in_->backends.Find(name) != nullptr) {
      place.Add(Code::kConflict, absl::StrCat(Quoted(name), " is built in"), "choose another name");
    } else if (CanBeHidden(name) && source_.from_team) {
      place.Add(Code::kSuspiciousValue,
                absl::StrCat("every team's calls that name ", Quoted(name),
                             " go to this plugin, and not to the built-in backend"),
                "rename the plugin, or move it to a ConfigMap");
    }
  }

  void CheckIsNew(const document::Cursor& entry, absl::string_view what, const std::string& name) {
    if (names_.insert(absl::StrCat(what, " ", name)).second) return;
    entry.At("name").Add(Code::kConflict,
                         absl::StrCat("there is already a ", what, " ", Quoted(name), " here"),
                         "rename one");
  }

  const std::shared_ptr<const Catalog> built_in_ = BuiltinCatalog();
  const Policy& policy_;
  const Source& source_;
  Version& version_;
  absl::flat_hash_set<std::string> names_;
};

}  // namespace

Place ProfileEntry::PlaceOf(absl::string_view key) const {
  const document::Node* value = node.Find(key);
  return value == nullptr ? Place{path, node.line()} : Place{JoinPath(path, key), value->line()};
}

int64_t MemorySizeOf(const document::Node& node) {
  auto memory_size = static_cast<int64_t>(sizeof(node) + node.key().size() + node.text().size());
  for (const document::Node& child : node.children()) memory_size += MemorySizeOf(child);
  return memory_size;
}

std::shared_ptr<Version> UnreadVersion(std::shared_ptr<const Source> source) {
  auto version = std::make_shared<Version>(Version{.source = std::move(source), .unread = true});
  std::vector<absl::string_view> texts;
  for (const File& file : version->source->files) texts.emplace_back(file.bytes);
  version->revision = RevisionOf(std::move(texts));
  return version;
}

std::shared_ptr<const Version> ReadVersion(std::shared_ptr<const Source> source,
                                           const Policy& policy) {
  const std::shared_ptr<Version> version = UnreadVersion(std::move(source));
  version->unread = false;
  VersionReader(policy, *version).Read();
  return version;
}

std::string QualifiedName(const Source& source, absl::string_view name) {
  return absl::StrCat(source.name_space, source.name_space.empty() ? "" : "/", name);
}

}  // namespace jobglot::config
