#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/codes.h"
#include "translators/core/command_line.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/references.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"
#include "translators/kube/pod/container_parts.h"
#include "translators/kube/pod/downward_api.h"
#include "translators/kube/pod/facts.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/manifest.h"
#include "translators/kube/pod/metadata.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::pod {
namespace {

using document::Cursor;
using document::Node;

constexpr absl::string_view kRequiredEnvSpelling = "kubernetes:optional-false";
constexpr absl::string_view kOtherPathSpelling = "kubernetes:index-from-label";
constexpr absl::string_view kFieldVersionSpelling = "kubernetes:field-api-version";

class EnvReader {
 public:
  EnvReader(const Facts& facts, v1::Container& container) : facts_(facts), container_(container) {}

  void Read(const Cursor& source) {
    const std::vector<Cursor> items = source.Items("env");
    for (size_t i = 0; i < items.size(); ++i) {
      if (i + 1 < items.size() && IsOwnerVariable(items[i]) &&
          HostsFact(items[i + 1].node()) != v1::FACT_UNSPECIFIED) {
        items[i].Take();
        has_owner_variable_ = true;
        continue;
      }
      v1::EnvVar& variable = *container_.add_env();
      ReadVariable(ForItem(items[i], "env", container_.env_size()), variable);
    }
    for (const Cursor& item : source.Items("envFrom")) ReadSet(item);
    required_.Finish(kRequiredEnvSpelling, *container_.mutable_spellings());
    version_.Finish(kFieldVersionSpelling, *container_.mutable_spellings());
    if (other_path_.value_or(false)) container_.add_spellings(std::string(kOtherPathSpelling));
  }

 private:
  bool IsOwnerVariable(const Cursor& item) const {
    if (facts_.owner_path.empty() || item.node().TextAt("name") != kOwnerVariable) return false;
    return Below(item.node(), {"valueFrom", "fieldRef"}).TextAt("fieldPath") == facts_.owner_path;
  }

  // The list of hosts that the variable's value is, if any. With one group, the two are the same.
  v1::Fact HostsFact(const Node& variable) const {
    const absl::string_view value = variable.TextAt("value");
    const bool own = value == facts_[v1::FACT_HOSTS].text;
    const bool all = value == facts_[v1::FACT_ALL_HOSTS].text;
    if (all && (!own || variable.TextAt("name") == "JOBGLOT_ALL_HOSTS")) return v1::FACT_ALL_HOSTS;
    return own ? v1::FACT_HOSTS : v1::FACT_UNSPECIFIED;
  }

  void ReadVariable(const Cursor& item, v1::EnvVar& variable) {
    variable.set_name(TakeRequired(item, "name"));
    if (auto value = item.TakeString("value", "value")) variable.set_value(*std::move(value));
    const v1::Fact hosts = has_owner_variable_ ? HostsFact(item.node()) : v1::FACT_UNSPECIFIED;
    if (hosts != v1::FACT_UNSPECIFIED) variable.set_fact(hosts);
    const Cursor from = item.Map("valueFrom");
    if (!from) return;
    if (!variable.value().empty()) {
      from.Add(Code::kConflict, "a variable cannot have both value and valueFrom", "remove one");
    } else if (const Cursor secret = from.Map("secretKeyRef")) {
      ReadKey(secret, *variable.mutable_secret());
    } else if (const Cursor config_map = from.Map("configMapKeyRef")) {
      ReadKey(config_map, *variable.mutable_config_map());
    } else if (const v1::Fact fact = TakeFact(from.Map("fieldRef")); fact != v1::FACT_UNSPECIFIED) {
      variable.set_fact(fact);
    } else {
      variable.set_native(std::string(kManager));
    }
  }

  void ReadKey(const Cursor& source, v1::KeyReference& reference) {
    reference.set_name(TakeRequired(source, "name"));
    reference.set_key(TakeRequired(source, "key"));
    reference.set_optional(TakeOptional(source));
  }

  bool TakeOptional(const Cursor& source) {
    if (TakeIf(source, "optional", Node::Bool(true))) return true;
    required_.Add(source.At("optional"));
    return false;
  }

  v1::Fact TakeFact(const Cursor& reference) {
    const absl::string_view path = reference ? reference.node().TextAt("fieldPath") : "";
    for (int fact = v1::FACT_RANK; !path.empty() && fact <= v1::Fact_MAX; ++fact) {
      const FactSource& source = facts_.sources.at(fact);
      if (path != source.field_path && path != source.other_path) continue;
      if (!source.other_path.empty()) {
        // The first use decides the container's spelling, and the other form stays native.
        const bool other = path == source.other_path;
        if (other_path_.value_or(other) != other) break;
        other_path_ = other;
      }
      reference.At("fieldPath").Take();
      const Cursor version = reference.At("apiVersion");
      if (!facts_.keeps_defaults) {
        TakeIf(reference, "apiVersion", Node::String("v1"));
      } else if (!version || version.node().text() == "v1") {
        version_.Add(version);
      }
      return static_cast<v1::Fact>(fact);
    }
    return v1::FACT_UNSPECIFIED;
  }

  void ReadSet(const Cursor& source) {
    v1::EnvSource& set = *container_.add_env_from();
    const Cursor item = ForItem(source, "env_from", container_.env_from_size());
    set.set_prefix(TakeText(item, "prefix"));
    const Cursor secret = item.Map("secretRef");
    const Cursor reference = secret ? secret : item.Map("configMapRef");
    *(secret ? set.mutable_secret() : set.mutable_config_map()) = TakeRequired(reference, "name");
    set.set_optional(TakeOptional(reference));
  }

  const Facts& facts_;
  v1::Container& container_;
  ExplicitDefault required_;
  ExplicitDefault version_;
  std::optional<bool> other_path_;
  bool has_owner_variable_ = false;
};

class EnvWriter {
 public:
  EnvWriter(const v1::Job& job, const v1::Container& container, ContainerId id, const Facts& facts,
            Report& report)
      : job_(job), container_(container), id_(id), facts_(facts), report_(report) {}

  void Write(Node& out) {
    env_.children().reserve(container_.env_size());
    for (index_ = 0; index_ < container_.env_size(); ++index_)
      WriteVariable(container_.env(index_));
    AddFilled(out, "env", std::move(env_));
    list_ = "env_from";
    for (index_ = 0; index_ < container_.env_from_size(); ++index_) {
      out.At("envFrom").Append(SetNode(container_.env_from(index_)));
    }
  }

 private:
  std::string Field() const { return JoinPath(id_.Field(), list_, index_); }

  void CheckName(const std::string& name) {
    if (IsEnvName(name)) return;
    RefuseText("a variable's name", name, "use printable ASCII without \"=\"", Field(), report_);
  }

  void WriteVariable(const v1::EnvVar& variable) {
    CheckName(variable.name());
    Node item = MapOf("name", variable.name());
    switch (variable.source_case()) {
      case v1::EnvVar::kValue:
        CheckSize(variable.name(), variable.value());
        item.Add("value", container_.expand_references() ? variable.value()
                                                         : EscapeReferences(variable.value()));
        break;
      case v1::EnvVar::kSecret:
        item.Add("valueFrom", MapOf("secretKeyRef", KeyNode(variable.secret(), true)));
        break;
      case v1::EnvVar::kConfigMap:
        item.Add("valueFrom", MapOf("configMapKeyRef", KeyNode(variable.config_map(), false)));
        break;
      case v1::EnvVar::kFact:
        WriteFact(variable, item);
        break;
      case v1::EnvVar::kNative:
        if (variable.native() == kManager) break;
        report_.Add(Code::kFieldDropped, Field(),
                    absl::StrCat("only ", Quoted(variable.native()), " knows the value of ",
                                 Quoted(variable.name()), ", so it is left unset"),
                    "give the variable a value");
        return;
      case v1::EnvVar::SOURCE_NOT_SET:
        break;
    }
    env_.Append(std::move(item));
  }

  void CheckSize(const std::string& name, const std::string& value) {
    if (name.size() + 1 + value.size() <= kMaxArgumentBytes) return;
    report_.Add(Code::kLimitExceeded, Field(),
                absl::StrCat(Quoted(name), " is longer than the 128 KiB that Linux allows"),
                "put the text in config_maps, and mount it as a file");
  }

  void WriteFact(const v1::EnvVar& variable, Node& item) {
    const FactSource& source = facts_[variable.fact()];
    if (!source.field_path.empty()) {
      const bool other = !source.other_path.empty() && HasSpelling(container_, kOtherPathSpelling);
      Node& from =
          item.Add("valueFrom", FieldReference(other ? source.other_path : source.field_path));
      if (HasSpelling(container_, kFieldVersionSpelling))
        from.At("fieldRef").Add("apiVersion", "v1");
      return;
    }
    if (!has_owner_variable_ && absl::StrContains(source.text, kOwnerReference)) {
      env_.Append(MapOf("name", kOwnerVariable))
          .Add("valueFrom", FieldReference(facts_.owner_path));
      has_owner_variable_ = true;
    }
    CheckSize(variable.name(), source.text);
    if (!report_.SpendOnCopy(source.text.size(), Field())) return;
    item.Add("value", source.text);
    if (absl::StartsWith(variable.name(), "JOBGLOT_")) return;
    report_.Add(Code::kConverted, Field(),
                absl::StrCat("the value of ", Quoted(variable.name()),
                             " is known before the job runs, so it is written out"));
  }

  Node KeyNode(const v1::KeyReference& reference, bool secret) {
    Node node = SourceNode(reference.name(), secret);
    if (!IsDataKey(reference.key())) {
      RefuseText("a key", reference.key(), kDataKeyRule, Field(), report_);
    }
    node.Add("key", reference.key());
    AddOptional(node, reference.optional());
    return node;
  }

  Node SetNode(const v1::EnvSource& set) {
    Node node = Node::Map();
    if (!set.prefix().empty()) CheckName(set.prefix());
    AddText(node, "prefix", set.prefix());
    const bool secret = set.has_secret();
    AddOptional(node.Add(secret ? "secretRef" : "configMapRef",
                         SourceNode(secret ? set.secret() : set.config_map(), secret)),
                set.optional());
    return node;
  }

  Node SourceNode(const std::string& name, bool secret) {
    const std::string written = secret ? name : ConfigMapName(job_, name);
    if (!IsDnsSubdomain(written)) {
      RefuseText(secret ? "a secret's name" : "a config map's name", name, kDnsRule, Field(),
                 report_);
    } else if (written != name) {
      ReportRenamed("config map's name", name, written, Field(), report_);
    }
    return MapOf("name", written);
  }

  void AddOptional(Node& node, bool optional) const {
    if (optional || HasSpelling(container_, kRequiredEnvSpelling)) {
      node.Add("optional", Node::Bool(optional));
    }
  }

  const v1::Job& job_;
  const v1::Container& container_;
  ContainerId id_;
  const Facts& facts_;
  Report& report_;
  Node env_ = Node::List();
  // The entry that is being written.
  absl::string_view list_ = "env";
  int index_ = 0;
  bool has_owner_variable_ = false;
};

}  // namespace

void ReadEnv(const Cursor& source, const Facts& facts, v1::Container& container) {
  EnvReader(facts, container).Read(source);
}

void WriteEnv(const v1::Job& job, const v1::Container& container, ContainerId id,
              const Facts& facts, Node& out, Report& report) {
  EnvWriter(job, container, id, facts, report).Write(out);
}

}  // namespace jobglot::pod
