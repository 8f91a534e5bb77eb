#include "translators/kube/pod/downward_api.h"

#include <cstdint>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "translators/core/job_fields.h"
#include "translators/core/quantity.h"
#include "translators/core/shape.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/server_fields.h"

namespace jobglot::pod {
namespace {

using document::Below;
using document::Node;

// The KEY of "metadata.labels['KEY']", if `map` is "labels". Otherwise empty.
absl::string_view KeyInPath(absl::string_view path, absl::string_view map) {
  const bool matches = absl::ConsumePrefix(&path, "metadata.") && absl::ConsumePrefix(&path, map) &&
                       absl::ConsumePrefix(&path, "['") && absl::ConsumeSuffix(&path, "']");
  return matches ? path : "";
}

// As Go's %q writes it.
std::string GoQuoted(absl::string_view text) {
  constexpr absl::string_view kSpecial = "\"\\\a\b\f\n\r\t\v";
  constexpr absl::string_view kLetters = R"("\abfnrtv)";
  std::string quoted = "\"";
  for (const char c : text) {
    if (const size_t special = kSpecial.find(c); special != absl::string_view::npos) {
      absl::StrAppend(&quoted, "\\", kLetters.substr(special, 1));
    } else if (absl::ascii_iscntrl(c)) {
      absl::StrAppendFormat(&quoted, "\\x%02x", c);
    } else {
      quoted += c;
    }
  }
  return quoted + "\"";
}

// The file that holds all labels or annotations: a line for each, and no final line break.
template <typename Entries>
std::string EntryLines(const Entries& entries) {
  std::string lines;
  for (const auto& [key, value] :
       std::map<absl::string_view, absl::string_view>(entries.begin(), entries.end())) {
    absl::StrAppend(&lines, lines.empty() ? "" : "\n", key, "=", GoQuoted(value));
  }
  return lines;
}

// In thousandths for CPUs, and otherwise in bytes.
std::optional<int64_t> ParsedAmount(absl::string_view resource, absl::string_view text) {
  const absl::StatusOr<Quantity> amount = resource == "cpu" ? ParseMillis(text) : ParseUnits(text);
  return amount.ok() ? std::optional(amount->value) : std::nullopt;
}

std::optional<int64_t> OtherAmountIn(const google::protobuf::Map<std::string, std::string>& amounts,
                                     absl::string_view resource) {
  const auto found = amounts.find(std::string(resource));
  return found == amounts.end() ? std::nullopt : ParsedAmount(resource, found->second);
}

// Without a limit, Kubernetes gives the node's own amount, which no manifest states.
std::optional<int64_t> LimitOn(absl::string_view resource, const v1::Container& container,
                               const Amounts& reserved) {
  const v1::ResourceLimits& limits = container.limits();
  if (resource == "cpu") return ParsedAmount(resource, limits.cpu());
  if (resource == "ephemeral-storage") return ParsedAmount(resource, limits.disk());
  if (resource != "memory") return OtherAmountIn(limits.other(), resource);
  return limits.memory().empty() && container.resources().memory_is_limit()
             ? reserved.memory_bytes
             : ParsedAmount(resource, limits.memory());
}

std::optional<int64_t> RequestFor(absl::string_view resource, const v1::Container& container,
                                  const Amounts& reserved) {
  if (resource == "cpu") return reserved.millicores.value_or(0);
  if (resource == "memory") return reserved.memory_bytes.value_or(0);
  if (resource == "ephemeral-storage") return reserved.disk_bytes.value_or(0);
  if (!IsHugePages(resource)) return std::nullopt;
  return OtherAmountIn(container.resources().other(), resource)
      .value_or(LimitOn(resource, container, reserved).value_or(0));
}

}  // namespace

DownwardApi::DownwardApi(const v1::Job& job, const v1::TaskGroup& group, Report& report)
    : job_(job), group_(group), report_(report) {
  for (const auto& [key, value] : group.labels()) labels_.emplace(key, value);
  for (const auto& [key, value] : group.annotations()) annotations_.emplace(key, value);
  for (const auto* containers : {&group.init_containers(), &group.containers()}) {
    for (const v1::Container& each : *containers) containers_.emplace(each.name(), &each);
  }
  if (job.kind() == v1::JOB_KIND_SERVICE || HasSpelling(job, "kubernetes:pod")) return;
  // What the controllers add. Only the groups of a JobSet have names.
  if (group.name().empty()) {
    labels_.insert({{kJobNameLabel, job.name()}, {"job-name", job.name()}});
    return;
  }
  for (Entries* entries : {&labels_, &annotations_}) {
    entries->insert({{"jobset.sigs.k8s.io/jobset-name", job.name()},
                     {"jobset.sigs.k8s.io/replicatedjob-name", group.name()}});
  }
}

std::optional<std::string> DownwardApi::TextOf(const Node& source, const v1::Container* own) {
  if (!Spend(0)) return std::nullopt;
  const Node& amount = Below(source, {"resourceFieldRef"});
  std::optional<std::string> text = amount.is_map()
                                        ? Amount(amount, own)
                                        : Field(Below(source, {"fieldRef"}).TextAt("fieldPath"));
  if (text) Spend(text->size());
  return text;
}

v1::Fact DownwardApi::FactOf(const Node& source) const {
  const absl::string_view path = Below(source, {"fieldRef"}).TextAt("fieldPath");
  // Without a network for pods, a replica has its node's address.
  if (path == "status.hostIP" || path == "status.hostIPs" || path == "status.podIPs") {
    return v1::FACT_ADDRESS;
  }
  if (!labels_.contains(kJobNameLabel)) return v1::FACT_UNSPECIFIED;
  if (KeyInPath(path, "labels") == "controller-uid") return v1::FACT_JOB_ID;
  if (!absl::EndsWith(path, "['batch.kubernetes.io/job-completion-index']")) {
    return v1::FACT_UNSPECIFIED;
  }
  if (group_.replicas() > 1) return v1::FACT_RANK;
  const bool indexed = job_.has_array() && !HasSpelling(job_, "kubernetes:non-indexed") &&
                       !HasSpelling(job_, "kubernetes:work-queue");
  return indexed ? v1::FACT_ARRAY_INDEX : v1::FACT_UNSPECIFIED;
}

std::optional<std::string> DownwardApi::Field(absl::string_view path) const {
  if (path == "metadata.labels") return EntryLines(labels_);
  if (path == "metadata.annotations") return EntryLines(annotations_);
  if (path == "metadata.namespace") {
    return job_.namespace_().empty() ? "default" : job_.namespace_();
  }
  if (path == "metadata.name" && HasSpelling(job_, "kubernetes:pod")) return job_.name();
  if (path == "spec.serviceAccountName") {
    const auto* own = FindNative(group_.native_configs(), {"spec", "serviceAccountName"});
    return own == nullptr ? "default" : own->string_value();
  }
  // A key that the manifest lacks may be added by a controller or a webhook.
  const absl::string_view label = KeyInPath(path, "labels");
  const Entries& entries = label.empty() ? annotations_ : labels_;
  const auto found = entries.find(label.empty() ? KeyInPath(path, "annotations") : label);
  return found == entries.end() ? std::nullopt : std::optional<std::string>(found->second);
}

std::optional<std::string> DownwardApi::Amount(const Node& reference,
                                               const v1::Container* own) const {
  if (const absl::string_view name = reference.TextAt("containerName"); !name.empty()) {
    const auto found = containers_.find(name);
    own = found == containers_.end() ? nullptr : found->second;
  }
  absl::string_view resource = reference.TextAt("resource");
  const bool limit = absl::ConsumePrefix(&resource, "limits.");
  if (own == nullptr || (!limit && !absl::ConsumePrefix(&resource, "requests."))) {
    return std::nullopt;
  }
  const Amounts reserved = AmountsOf(*own, ShapeOf(group_));
  const std::optional<int64_t> amount =
      limit ? LimitOn(resource, *own, reserved) : RequestFor(resource, *own, reserved);
  // A stored object has the divisor 0 where none was given.
  const absl::string_view stated = reference.TextAt("divisor");
  const std::optional<int64_t> divisor =
      ParsedAmount(resource, stated.empty() || stated == "0" ? "1" : stated);
  if (!amount || (limit && *amount == 0) || divisor.value_or(0) == 0) return std::nullopt;
  return absl::StrCat(DivideUp(*amount, divisor.value_or(1)));
}

}  // namespace jobglot::pod
