#include "translators/kube/site_defaults/gpus.h"

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_cat.h"
#include "translators/core/job_fields.h"
#include "translators/document/edit.h"
#include "translators/kube/pod/fields.h"
#include "translators/kube/pod/syntax.h"
#include "translators/kube/site_defaults/scheduling.h"

namespace jobglot::site_defaults {
namespace {

using document::Node;
using Models = std::set<std::string>;

// How a node with one model is recognised.
struct ModelLabels {
  TextMap All(const Section* section) const {
    TextMap all = labels;
    if (!device.empty()) all.emplace(section->gpu_label, device);
    return all;
  }
  bool known() const { return !labels.empty() || !device.empty(); }

  TextMap labels;
  // The value of gpu-device-node-label, which is a taint too.
  std::string device;
};

ModelLabels LabelsOf(const std::string& model, const Profile* profile, const Section* section) {
  const GpuModelNames* names = FindGpuModel(profile, model);
  ModelLabels out;
  if (names != nullptr) out.labels = names->node_labels;
  // Beside node labels, a type may be meant for another manager.
  if (section != nullptr &&
      (section->gpu_label_is_stated || (names != nullptr && out.labels.empty()))) {
    const std::string& device = names == nullptr ? model : names->type;
    if (pod::IsLabelValue(device)) out.device = device;
  }
  return out;
}

// What a pod needs so as to run on one of some models.
struct GpuPlacement {
  TextMap selector;
  std::vector<Nodes> alternatives;
  Nodes tolerations;
};

Node InExpression(absl::string_view key, const std::set<std::string>& values) {
  return pod::MapOf({{"key", key}, {"operator", "In"}, {"values", Node::StringList(values)}});
}

GpuPlacement PlacementFor(const Models& models, const Profile& profile, const Section* section) {
  GpuPlacement placement;
  // Models that one label tells apart share an expression.
  std::map<std::string, std::set<std::string>> by_label;
  for (const std::string& model : models) {
    ModelLabels names = LabelsOf(model, &profile, section);
    if (models.size() == 1) placement.selector = std::exchange(names.labels, {});
    const TextMap labels = names.All(section);
    if (labels.size() == 1) {
      by_label[labels.begin()->first].insert(labels.begin()->second);
    } else if (!labels.empty()) {
      Nodes& expressions = placement.alternatives.emplace_back();
      for (const auto& [key, value] : labels) expressions.push_back(InExpression(key, {value}));
    }
    if (names.device.empty()) continue;
    placement.tolerations.push_back(pod::MapOf(
        {{"key", section->gpu_label}, {"value", names.device}, {"effect", "NoSchedule"}}));
  }
  for (const auto& [key, values] : by_label) {
    placement.alternatives.push_back({InExpression(key, values)});
  }
  return placement;
}

// The known models that every container takes, or nothing if none names a known one.
std::optional<Models> SharedModels(const v1::TaskGroup& group, const Profile& profile,
                                   const Section* section) {
  std::optional<Models> shared;
  for (const auto* containers : {&group.init_containers(), &group.containers()}) {
    for (const v1::Container& container : *containers) {
      Models own;
      for (const std::string& model : container.resources().gpu_models()) {
        const GpuModelNames* names = FindGpuModel(&profile, model);
        if (LabelsOf(model, &profile, section).known()) {
          own.insert(names == nullptr ? model : names->model);
        }
      }
      if (own.empty()) continue;
      if (shared) std::erase_if(own, [&](const auto& model) { return !shared->contains(model); });
      shared = std::move(own);
    }
  }
  return shared;
}

// The terms before RequireOneOf, if these are what it made.
std::optional<Nodes> TermsWithout(const std::vector<Nodes>& alternatives,
                                  absl::Span<const Node> terms) {
  if (terms.empty() || terms.size() % alternatives.size() != 0) return std::nullopt;
  Nodes bases;
  for (size_t i = 0; i < terms.size(); ++i) {
    Node base = terms[i];
    for (const Node& expression : alternatives[i % alternatives.size()]) {
      if (!HasExpression(base, expression)) return std::nullopt;
      RemoveExpression(expression, base);
    }
    if (i % alternatives.size() == 0) {
      bases.push_back(std::move(base));
    } else if (base != bases.back()) {
      return std::nullopt;
    }
  }
  const auto is_empty = [](const Node& term) { return term.empty(); };
  if (bases.size() > 1 && absl::c_any_of(bases, is_empty)) return std::nullopt;
  return bases;
}

bool RemovePlacement(const GpuPlacement& placement, Node& spec) {
  const auto tolerated = [&](const Node& each) {
    return HasToleration(ChildrenAt(spec, "tolerations"), each);
  };
  if (!Selects(spec, placement.selector) || !absl::c_all_of(placement.tolerations, tolerated)) {
    return false;
  }
  if (!placement.alternatives.empty()) {
    std::optional<Nodes> terms = TermsWithout(placement.alternatives, TermsOf(spec));
    if (!terms) return false;
    SetTerms(*std::move(terms), spec);
  }
  for (const Node& toleration : placement.tolerations) RemoveToleration(toleration, spec);
  RemoveSelected(placement.selector, spec);
  return true;
}

// Each label that the node selector or an `In` expression names.
std::set<std::pair<std::string, std::string>> LabelsNamedIn(Node& spec) {
  std::set<std::pair<std::string, std::string>> named;
  for (const Node& label : ChildrenAt(spec, "nodeSelector"))
    named.emplace(label.key(), label.text());
  for (Node& term : TermsOf(spec)) {
    for (Node& expression : ChildrenAt(term, "matchExpressions")) {
      if (expression.TextAt("operator") != "In") continue;
      for (const Node& value : ChildrenAt(expression, "values")) {
        named.emplace(expression.TextAt("key"), value.text());
      }
    }
  }
  return named;
}

// The models whose labels the pod names, those with the most labels first.
std::vector<std::string> ModelsNamedIn(Node& spec, const Profile& profile, const Section* section) {
  const auto named = LabelsNamedIn(spec);
  std::multimap<size_t, std::string, std::greater<>> found;
  std::set<std::string> devices;
  for (const GpuModelNames& names : profile.gpu_models) {
    const TextMap labels = LabelsOf(names.model, &profile, section).All(section);
    const auto is_named = [&](const auto& label) { return named.contains(label); };
    if (labels.empty() || !absl::c_all_of(labels, is_named)) continue;
    found.emplace(labels.size(), names.model);
    devices.insert(names.type);
  }
  for (const auto& [key, value] : named) {
    if (section != nullptr && section->gpu_label_is_stated && key == section->gpu_label &&
        !devices.contains(value) && LabelsOf(value, &profile, section).known()) {
      found.emplace(1, value);
    }
  }
  std::vector<std::string> models;
  for (auto& each : found) models.push_back(std::move(each.second));
  return models;
}

}  // namespace

bool RenameResource(absl::string_view from, absl::string_view to, Node& spec) {
  bool found = false;
  for (const absl::string_view list : {"initContainers", "containers"}) {
    for (Node& container : ChildrenAt(spec, list)) {
      for (Node& amounts : ChildrenAt(container, "resources")) {
        Node* amount = NodeAt(amounts, {from});
        found = found || amount != nullptr;
        if (amount == nullptr || amounts.Find(to) != nullptr) continue;
        // As text, which is how a resource of any other name is written.
        *amount = Node::String(amount->CanonicalText());
        amount->set_key(to);
      }
    }
  }
  return found;
}

void ReportUnmappedModels(const v1::Job& job, const Profile* profile, const Section* section,
                          Report& report) {
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    const auto& models = container.resources().gpu_models();
    const auto known = [&](const std::string& model) {
      return LabelsOf(model, profile, section).known();
    };
    const auto unknown = absl::c_find_if_not(models, known);
    if (unknown == models.end()) return;
    if (absl::c_any_of(models, known)) {
      report.Add({Code::kNameUnmapped, v1::IMPACT_HANDLING}, id.Field("resources.gpu_models"),
                 absl::StrCat("the profile has no node label for ", Quoted(*unknown),
                              ", so only the models that it knows are used"),
                 "add the model to the profile's gpu_models");
    } else {
      report.Add({Code::kNameUnmapped, v1::IMPACT_HANDLING}, id.Field("resources.gpu_models"),
                 "which node label stands for this GPU model is not known, so any GPU may be used",
                 "map the model under gpu_models in a profile, or set placement.node_selector");
    }
  });
}

void ApplyGpuModels(const v1::TaskGroup& group, const Profile& profile, const Section* section,
                    Node& spec, const Notes& notes) {
  const std::optional<Models> models = SharedModels(group, profile, section);
  if (!models) return;
  if (models->empty()) {
    notes.report().Add(Code::kConflict, notes.field(),
                       "the containers share a node, and no GPU model suits them all",
                       "give them a model in common");
    return;
  }
  const GpuPlacement placement = PlacementFor(*models, profile, section);
  AddEntries(placement.selector, "gpu_models", "nodeSelector", spec, notes);
  if (!Selects(spec, placement.selector)) {
    notes.report().Add(Code::kBehaviorDiffers, JoinPath(notes.field(), "placement.node_selector"),
                       absl::StrCat("the job's own node selector overrides the GPU model ",
                                    Quoted(*models->begin())),
                       "remove one of the two");
  }
  if (!placement.alternatives.empty() && !TermsWithout(placement.alternatives, TermsOf(spec))) {
    RequireOneOf(placement.alternatives, spec);
    notes.Added("gpu_models", "a node affinity");
  }
  AddTolerations(placement.tolerations, "gpu-device-node-label", spec, notes);
}

std::vector<std::string> TakeGpuModels(const Profile& profile, const Section* section, Node& spec) {
  std::vector<std::string> models = ModelsNamedIn(spec, profile, section);
  if (models.size() > 1 &&
      RemovePlacement(PlacementFor({models.begin(), models.end()}, profile, section), spec)) {
    return models;
  }
  for (const std::string& model : models) {
    if (RemovePlacement(PlacementFor({model}, profile, section), spec)) return {model};
  }
  return {};
}

}  // namespace jobglot::site_defaults
