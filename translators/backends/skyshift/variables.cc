#include "translators/backends/skyshift/variables.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/core/array.h"
#include "translators/core/job_fields.h"
#include "translators/core/names.h"
#include "translators/core/references.h"
#include "translators/core/shape.h"
#include "translators/shell/quoting.h"

namespace jobglot::skyshift {
namespace {

constexpr size_t kBytesAroundVariable = 64;

// The array's elements run as replicas, so the rank is an element's position.
std::string ArrayIndexWord(const v1::Array& array) {
  if (CountsFromZero(array)) return std::string(ShellWordOf(v1::FACT_RANK));
  if (array.indices_size() == 1) {
    const v1::IndexRange& range = array.indices(0);
    return absl::StrCat("$((", range.first(), " + ", StepOf(range), " * POD_RANK))");
  }
  return absl::StrCat("$(echo ", absl::StrJoin(IndicesOf(array), ","),
                      ", | cut -d, -f$((POD_RANK + 1)))");
}

}  // namespace

absl::string_view ShellWordOf(v1::Fact fact) {
  if (fact == v1::FACT_RANK) return "${POD_RANK}";
  return fact == v1::FACT_REPLICA_NAME ? "$(hostname)" : "";
}

std::string Value::Word() const { return expands ? text : shell::Quote(text); }

void Value::Append(const Value& other) {
  if (other.text.empty()) return;
  if (other.expands && !expands && !text.empty()) text = shell::Quote(text);
  expands = expands || other.expands;
  text += expands ? other.Word() : other.text;
}

Variables::Variables(const v1::Job& job, Report& report)
    : job_(job),
      container_(job.groups(0).containers(0)),
      replicas_(ShapeOf(job.groups(0)).replicas),
      report_(report) {
  for (const v1::ConfigMap& map : job.config_maps()) maps_.emplace(map.name(), &map);
  const std::string owner = ContainerId().Field();
  for (int i = 0; i < container_.env_from_size(); ++i) {
    AddSet(container_.env_from(i), JoinPath(owner, "env_from", i));
  }
  for (int i = 0; i < container_.env_size(); ++i) {
    AddVariable(container_.env(i), JoinPath(owner, "env", i));
  }
  if (!as_stated_ && !container_.env().empty()) {
    report_.Add(Code::kConverted, JoinPath(owner, "env"),
                "values that are known beforehand are written out under envs, and run exports "
                "those that are not");
  }
  ReportConfigMaps();
}

Value Variables::Expand(const std::string& text, absl::string_view field) {
  if (!container_.expand_references() || !HasReferenceSyntax(text)) return {text};
  Value value;
  for (const TextPiece& piece : SplitReferences(text)) {
    const auto found = piece.is_reference ? positions_.find(piece.text) : positions_.end();
    if (found == positions_.end()) {
      value.Append({piece.is_reference ? absl::StrCat("$(", piece.text, ")") : piece.text});
      continue;
    }
    const Value& part = variables_[found->second].value;
    if (!report_.SpendOnCopy(part.text.size(), field)) return {};
    value.Append(part);
  }
  return value;
}

const v1::ConfigMap* Variables::MapCalled(absl::string_view name) const {
  const auto found = maps_.find(name);
  return found == maps_.end() ? nullptr : found->second;
}

void Variables::AddSet(const v1::EnvSource& set, const std::string& field) {
  if (!report_.Spend(0)) return;
  const v1::ConfigMap* map = set.has_config_map() ? MapCalled(set.config_map()) : nullptr;
  if (map == nullptr) {
    report_.Add(Code::kFieldDropped, field,
                "SkyShift has no secrets or config maps, so these variables are left unset",
                "add each to envs");
    return;
  }
  as_stated_ = false;
  used_maps_.push_back(map);
  report_.Add(Code::kConverted, field, "the config map's values are written out under envs");
  for (const auto* entry : SortedEntries(map->data())) {
    const size_t bytes = set.prefix().size() + entry->first.size() + entry->second.size();
    if (!report_.SpendOnCopy(bytes + kBytesAroundVariable, field)) return;
    Define({.name = set.prefix() + entry->first, .value = {entry->second}, .field = field});
  }
}

void Variables::AddVariable(const v1::EnvVar& variable, const std::string& field) {
  if (!report_.Spend(0)) return;
  const std::string& name = variable.name();
  std::optional<Value> value;
  if (variable.has_value() || variable.source_case() == v1::EnvVar::SOURCE_NOT_SET) {
    value = Expand(variable.value(), field);
  } else if (variable.has_fact()) {
    value = ValueOfFact(variable.fact());
  } else if (variable.has_config_map()) {
    value = ValueInMap(variable.config_map());
  } else if (variable.has_secret()) {
    value = {absl::StrCat("\"$", name, "\""), true};
  }
  if (value && !variable.has_value() && !report_.SpendOnCopy(value->text.size(), field)) return;
  as_stated_ = as_stated_ && variable.has_value() && value && value->text == variable.value();
  if (!value || (value->expands && !IsShellName(name))) {
    // The writer says once that replicas cannot find each other.
    if (name == "JOBGLOT_HOSTS" && !Mentions(container_, name)) return;
    report_.Add(
        Code::kFieldDropped, field,
        absl::StrCat("SkyShift cannot supply the value of ", Quoted(name), ", so it is left unset"),
        variable.fact() == v1::FACT_JOB_ID ? "give the job a name, which stands for its identifier"
                                           : "give the variable a value");
    return;
  }
  if (variable.has_secret()) {
    // Before a command of the job's own, run stops if the value is missing.
    const bool safe = HasProgram(container_) || variable.secret().optional();
    report_.Add(
        safe ? Finding(Code::kBehaviorDiffers, v1::IMPACT_PREREQUISITE) : Code::kFieldDropped,
        field, absl::StrCat("SkyShift has no secrets, so ", Quoted(name), " has no value"),
        "add it to envs when you submit the job");
  }
  Define({name, *std::move(value), variable.has_secret(),
          variable.has_secret() && !variable.secret().optional(), field});
}

std::optional<Value> Variables::ValueOfFact(v1::Fact fact) const {
  // SkyShift gives no rank to the replicas of a service.
  const bool ranked = replicas_ > 1 && job_.kind() != v1::JOB_KIND_SERVICE;
  switch (fact) {
    case v1::FACT_RANK:
      if (ranked) return Value{std::string(ShellWordOf(fact)), true};
      return replicas_ == 1 ? std::optional(Value{"0"}) : std::nullopt;
    case v1::FACT_SIZE:
      return Value{absl::StrCat(replicas_)};
    case v1::FACT_HOSTS:
    case v1::FACT_ALL_HOSTS:
      return replicas_ == 1 ? std::optional(Value{"localhost"}) : std::nullopt;
    case v1::FACT_ARRAY_INDEX:
      if (!job_.has_array()) return Value{"0"};
      if (SizeOf(job_.array()) == 1) return Value{absl::StrCat(job_.array().indices(0).first())};
      return Value{ArrayIndexWord(job_.array()), true};
    case v1::FACT_JOB_ID:
      return job_.name().empty() ? std::nullopt : std::optional(Value{job_.name()});
    case v1::FACT_REPLICA_NAME:
      return Value{std::string(ShellWordOf(fact)), true};
    case v1::FACT_NAMESPACE:
      return Value{job_.namespace_().empty() ? "default" : job_.namespace_()};
    default:
      return std::nullopt;
  }
}

std::optional<Value> Variables::ValueInMap(const v1::KeyReference& reference) {
  const v1::ConfigMap* map = MapCalled(reference.name());
  if (map == nullptr) return std::nullopt;
  const auto found = map->data().find(reference.key());
  if (found == map->data().end()) return std::nullopt;
  used_maps_.push_back(map);
  return Value{found->second};
}

void Variables::Define(Variable variable) {
  const auto [found, is_new] = positions_.emplace(variable.name, variables_.size());
  if (is_new) {
    variables_.push_back(std::move(variable));
  } else {
    variables_[found->second] = std::move(variable);
    as_stated_ = false;
  }
}

void Variables::ReportConfigMaps() {
  absl::c_sort(used_maps_);
  for (int i = 0; i < job_.config_maps_size(); ++i) {
    const std::string field = JoinPath("", "config_maps", i);
    if (std::binary_search(used_maps_.begin(), used_maps_.end(), &job_.config_maps(i))) {
      report_.Add(Code::kConverted, field, "the values that variables use are written out");
    } else {
      report_.Add(Code::kFieldDropped, field, "no files travel with a SkyShift job",
                  "put them in the image");
    }
  }
}

}  // namespace jobglot::skyshift
