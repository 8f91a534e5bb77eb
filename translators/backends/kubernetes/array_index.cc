#include "translators/backends/kubernetes/array_index.h"

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "translators/backends/kubernetes/embedded.h"
#include "translators/backends/kubernetes/layout.h"
#include "translators/core/array.h"
#include "translators/core/job_fields.h"
#include "translators/core/job_lists.h"
#include "translators/core/names.h"
#include "translators/core/references.h"
#include "translators/document/edit.h"
#include "translators/shell/blocks.h"

namespace jobglot::kubernetes {
namespace {

using document::Cursor;
using document::Node;

constexpr size_t kIndexCallSize = 6;
constexpr size_t kScriptWord = 2;
constexpr size_t kIndicesWord = 4;
constexpr absl::string_view kIndexBlock = "array_index";

bool IsIndexVariable(const v1::EnvVar& variable) { return variable.fact() == v1::FACT_ARRAY_INDEX; }

// The names whose last definition is the index.
std::vector<absl::string_view> IndexVariables(const v1::Container& container) {
  std::vector<absl::string_view> names;
  for (const v1::EnvVar& variable : container.env()) {
    if (!names.empty()) std::erase(names, variable.name());
    if (IsIndexVariable(variable)) names.emplace_back(variable.name());
  }
  return names;
}

// The script that these words call, if they start as AddIndexScript writes them. Otherwise empty.
std::string IndexScriptIn(const std::vector<Node>& words) {
  const bool is_call = words.size() > kIndexCallSize && words[0].text() == "/bin/sh" &&
                       words[1].text() == "-c" && words[kIndicesWord - 1].text() == "array-index";
  return is_call ? UnescapeReferences(words[kScriptWord].text()) : "";
}

bool IsIndexPath(absl::string_view path) {
  const pod::FactSource source = IndexSource(kIndexKey);
  return path == source.field_path || path == source.other_path;
}

// The names of the container's variables that are read as the completion index. Of its two paths,
// that is the first one used; the other stays native.
std::string CompletionIndexVariables(const Cursor& container) {
  std::vector<absl::string_view> names;
  absl::string_view first_path;
  for (const Cursor& variable : container.Items("env")) {
    const absl::string_view name = variable.node().TextAt("name");
    if (!names.empty()) std::erase(names, name);
    const absl::string_view path =
        Below(variable.node(), {"valueFrom", "fieldRef"}).TextAt("fieldPath");
    if (path.empty() || !IsIndexPath(path)) continue;
    if (first_path.empty()) first_path = path;
    if (path == first_path) names.push_back(name);
  }
  return absl::StrJoin(names, " ");
}

// Removes the call from every container that needs one, or from none.
bool RemoveIndexCalls(const Cursor& pod_spec, v1::Array& array) {
  std::vector<std::vector<Node>*> commands;
  for (const absl::string_view list : {"initContainers", "containers"}) {
    for (const Cursor& container : pod_spec.Items(list)) {
      const std::string names = CompletionIndexVariables(container);
      if (names.empty()) continue;
      const Cursor command = container.At("command");
      if (!command || !shell::IsOnlyBlocks(IndexScriptIn(command.node().children()), kIndexBlock))
        return false;
      std::vector<Node>& words = command.node().children();
      commands.push_back(&words);
      if (words[kIndicesWord + 1].text() != names ||
          words[kIndicesWord] != (*commands.front())[kIndicesWord]) {
        return false;
      }
    }
  }
  if (commands.empty()) return false;
  auto indices = ParseIndices((*commands.front())[kIndicesWord].text());
  if (!indices.ok() || !FitToCompletions(SizeOf(array), *indices)) return false;
  array.mutable_indices()->Swap(indices->mutable_indices());
  for (std::vector<Node>* words : commands) {
    words->erase(words->begin(), words->begin() + kIndexCallSize);
  }
  return true;
}

}  // namespace

bool FitToCompletions(int64_t completions, v1::Array& array) {
  auto& ranges = *array.mutable_indices();
  int64_t surplus = SizeOf(array) - completions;
  if (surplus == 0) return true;
  while (ranges.size() > 1 && surplus >= SizeOf(*ranges.rbegin())) {
    surplus -= SizeOf(*ranges.rbegin());
    ranges.RemoveLast();
  }
  v1::IndexRange& range = *ranges.rbegin();
  const int64_t last = range.first() + (SizeOf(range) - surplus - 1) * StepOf(range);
  if (!std::in_range<int32_t>(last)) return false;
  if (surplus != 0) range.set_last(static_cast<int32_t>(last));
  return true;
}

bool UsesArrayIndex(const v1::Job& job) { return AnyVariable(job, IsIndexVariable); }

bool CanMapArrayIndex(const v1::Job& job) {
  return CountsFromZero(job.array()) || !AnyContainer(job, [](const v1::Container& container) {
           const bool can_run = (!container.command().empty() || !container.script().empty()) &&
                                !HasNamed(container.env(), kCompletionIndex);
           return absl::c_any_of(IndexVariables(container), [&](absl::string_view name) {
             return !can_run || !IsShellName(name) ||
                    (container.expand_references() &&
                     Mentions(container, absl::StrCat("$(", name, ")")));
           });
         });
}

void AddIndexScript(const v1::Job& job, Node& pod_spec) {
  if (CountsFromZero(job.array())) return;
  ForEachContainer(job, [&](const v1::Container& container, ContainerId id) {
    const std::vector<absl::string_view> names = IndexVariables(container);
    // A native setting may have deleted any of these.
    const absl::Span<Node> list = ChildrenAt(pod_spec, id.init ? "initContainers" : "containers");
    if (names.empty() || std::ssize(list) <= id.index) return;
    Node* command = list[id.index].Find("command");
    if (command == nullptr) return;
    const std::string script =
        EscapeReferences(shell::MarkedOnce<embedded::kArrayIndexSh>(kIndexBlock));
    command->children().insert(
        command->children().begin(),
        {Node::String("/bin/sh"), Node::String("-c"), Node::String(script),
         Node::String("array-index"), Node::String(FormatIndices(job.array())),
         Node::String(absl::StrJoin(names, " "))});
  });
}

void RemoveIndexScript(const Cursor& pod_spec, v1::Array& array) {
  if (RemoveIndexCalls(pod_spec, array)) return;
  for (const absl::string_view list : {"initContainers", "containers"}) {
    for (const Cursor& container : pod_spec.Items(list)) {
      const Cursor command = container.At("command");
      if (!command || command.node().children().size() <= kScriptWord) continue;
      const std::string script = UnescapeReferences(command.node().children()[kScriptWord].text());
      if (!shell::HasMark(script, kIndexBlock)) continue;
      shell::ReportNotReadBackAt(script, command.place(), command.report());
    }
  }
}

}  // namespace jobglot::kubernetes
