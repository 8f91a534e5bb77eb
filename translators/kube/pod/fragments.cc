#include "translators/kube/pod/fragments.h"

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

void EditFragment(NativeConfigs& configs, std::initializer_list<absl::string_view> path,
                  absl::FunctionRef<void(Node&)> edit) {
  const auto found = configs.find(std::string(kManager));
  if (found == configs.end() || (path.size() > 0 && FindNative(configs, path) == nullptr)) return;
  Node fragment = document::FromStruct(found->second);
  EditBelow(fragment, path, edit);
  if (fragment.empty()) {
    configs.erase(found);
    return;
  }
  Report said_when_read(/*capacity=*/0);
  found->second = document::ToStruct(fragment, "", said_when_read);
}

}  // namespace jobglot::pod
