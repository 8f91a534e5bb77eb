#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "translators/core/references.h"
#include "translators/kube/pod/carry_natives.h"
#include "translators/kube/pod/native.h"
#include "translators/kube/pod/schema.h"
#include "translators/kube/pod/syntax.h"

namespace jobglot::pod {
namespace {

using document::Below;
using document::Node;

void CarryVariable(const Node& source, DownwardApi& values, v1::Container& container, int index,
                   ContainerId id, Report& report) {
  v1::EnvVar& variable = *container.mutable_env(index);
  const std::string field = JoinPath(id.Field(), "env", index);
  if (const v1::Fact fact = values.FactOf(source); fact != v1::FACT_UNSPECIFIED) {
    variable.set_fact(fact);
    report.Add(Code::kConverted, field,
               absl::StrCat(Quoted(variable.name()), " gets the target's ", v1::Fact_Name(fact)));
  } else if (const std::optional<std::string> text = values.TextOf(source, &container)) {
    variable.set_value(container.expand_references() ? EscapeReferences(*text) : *text);
    report.Add(Code::kConverted, field,
               absl::StrCat("the manifest states the value of ", Quoted(variable.name()),
                            ", so it is written out"));
  }
}

// `items` is the native `env` list. Where names repeat, its n-th item belongs to the n-th variable.
void CarryNativeVariables(Node& items, DownwardApi& values, v1::Container& container,
                          ContainerId id, Report& report) {
  absl::flat_hash_map<absl::string_view, std::vector<int>> unmatched;
  for (int i = container.env_size(); i-- > 0;) unmatched[container.env(i).name()].push_back(i);
  std::erase_if(items.children(), [&](const Node& item) {
    const auto found = unmatched.find(item.TextAt("name"));
    if (found == unmatched.end() || found->second.empty()) return false;
    const int index = found->second.back();
    found->second.pop_back();
    if (container.env(index).native() != kManager) return false;
    CarryVariable(Below(item, {"valueFrom"}), values, container, index, id, report);
    return true;
  });
}

// Whether the native envFrom only repeats the container's env_from. That list has no merge key, so
// the reader keeps all of it if any item has an extra, even `optional: false`.
bool RepeatsEnvFrom(const Node& items, const v1::Container& container) {
  return std::equal(items.children().begin(), items.children().end(), container.env_from().begin(),
                    container.env_from().end(), [](const Node& item, const v1::EnvSource& set) {
                      return item.TextAt("prefix") == set.prefix() &&
                             Below(item, {"secretRef"}).TextAt("name") == set.secret() &&
                             Below(item, {"configMapRef"}).TextAt("name") == set.config_map();
                    });
}

using VariablesByName = absl::flat_hash_map<absl::string_view, const v1::EnvVar*>;

// Nothing unless each variable in it has a fixed value, and the path stays inside the volume.
std::optional<std::string> SubPathOf(absl::string_view expression, const VariablesByName& env) {
  constexpr size_t kLongestPath = 4096;
  std::string path;
  for (const TextPiece& piece : SplitReferences(expression)) {
    const auto found = piece.is_reference ? env.find(piece.text) : env.end();
    const std::string& text = found == env.end() ? piece.text : found->second->value();
    const bool unknown = found == env.end() || text.empty() || HasReferenceSyntax(text);
    if ((piece.is_reference && unknown) || path.size() + text.size() > kLongestPath) {
      return std::nullopt;
    }
    path += text;
  }
  return StaysInFolder(path) ? std::optional(path) : std::nullopt;
}

void CarrySubPaths(Node& items, v1::Container& container, ContainerId id, Report& report) {
  VariablesByName env;
  for (const v1::EnvVar& variable : container.env()) env[variable.name()] = &variable;
  absl::flat_hash_map<absl::string_view, int> mounts;
  for (int i = 0; i < container.mounts_size(); ++i) mounts.emplace(container.mounts(i).path(), i);
  for (Node& item : items.children()) {
    const auto found = mounts.find(item.TextAt("mountPath"));
    const std::optional<std::string> path = SubPathOf(item.TextAt("subPathExpr"), env);
    if (found == mounts.end() || !path) continue;
    // A profile may have put a folder of a claim in place of the host path.
    std::string& sub_path = *container.mutable_mounts(found->second)->mutable_sub_path();
    absl::StrAppend(&sub_path, sub_path.empty() ? "" : "/", *path);
    item.Erase("subPathExpr");
    report.Add(Code::kConverted, JoinPath(id.Field(), "mounts", found->second),
               "the variables of subPathExpr have fixed values, so it becomes a plain path");
  }
}

}  // namespace

void CarryVariables(DownwardApi& values, v1::Container& container, ContainerId id, Report& report) {
  NativeConfigs& configs = *container.mutable_native_configs();
  EditFragment(configs, {"env"},
               [&](Node& items) { CarryNativeVariables(items, values, container, id, report); });
  EditFragment(configs, {"envFrom"}, [&](Node& items) {
    if (RepeatsEnvFrom(items, container)) items.children().clear();
  });
  EditFragment(configs, {"volumeMounts"},
               [&](Node& items) { CarrySubPaths(items, container, id, report); });
}

}  // namespace jobglot::pod
