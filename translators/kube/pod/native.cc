#include "translators/kube/pod/native.h"

#include <string>

#include "absl/types/span.h"
#include "translators/document/struct.h"

namespace jobglot::pod {
namespace {

using document::Node;

void EditBelow(Node& node, absl::Span<const absl::string_view> path,
               absl::FunctionRef<void(Node&)> edit) {
  if (path.empty()) return edit(node);
  Node* child = node.Find(path.front());
  if (child == nullptr || child->empty()) return;
  EditBelow(*child, path.subspan(1), edit);
  if (child->empty()) node.Erase(path.front());
}

}  // namespace

std::string NativeField(absl::string_view owner, absl::string_view manager) {
  return JoinPath(owner, JoinPath("native_configs", manager));
}

const google::protobuf::Value* FindNative(const NativeConfigs& configs,
                                          std::initializer_list<absl::string_view> path,
                                          absl::string_view manager) {
  const auto fragment = configs.find(std::string(manager));
  if (fragment == configs.end()) return nullptr;
  const google::protobuf::Value* value = nullptr;
  for (const absl::string_view key : path) {
    const auto& fields = (value == nullptr ? fragment->second : value->struct_value()).fields();
    const auto found = fields.find(std::string(key));
    if (found == fields.end()) return nullptr;
    value = &found->second;
  }
  return value;
}

Node NativeAt(const NativeConfigs& configs, std::initializer_list<absl::string_view> path,
              absl::string_view manager) {
  const google::protobuf::Value* value = FindNative(configs, path, manager);
  return value == nullptr ? Node() : document::FromValue(*value);
}

google::protobuf::Struct AsStruct(const Node& map) {
  Report ignored(/*capacity=*/0);
  return document::ToStruct(map, "", ignored);
}

void SetNative(const Node& fragment, absl::string_view manager, NativeConfigs& configs) {
  if (fragment.empty()) {
    configs.erase(std::string(manager));
  } else {
    configs[std::string(manager)] = AsStruct(fragment);
  }
}

void EditFragment(NativeConfigs& configs, std::initializer_list<absl::string_view> path,
                  absl::FunctionRef<void(Node&)> edit) {
  const auto found = configs.find(std::string(kManager));
  if (found == configs.end() || (path.size() > 0 && FindNative(configs, path) == nullptr)) return;
  Node fragment = document::FromStruct(found->second);
  EditBelow(fragment, path, edit);
  SetNative(fragment, kManager, configs);
}

}  // namespace jobglot::pod
