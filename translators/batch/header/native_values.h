// The entries of native_configs for a batch manager, which are options of its submit command.
#ifndef JOBGLOT_TRANSLATORS_BATCH_HEADER_NATIVE_VALUES_H_
#define JOBGLOT_TRANSLATORS_BATCH_HEADER_NATIVE_VALUES_H_

#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace jobglot::batch {

// An entry's value as the command takes it; nothing for a flag, or for what no option could take.
std::optional<std::string> OptionTextOf(const google::protobuf::Value& value, bool in_list = false);

// The inverse: true for a flag, and a number for text that spells one.
google::protobuf::Value NativeValueOf(const std::optional<std::string>& text);

// Removes one of the manager's entries from a job or a group, and with the last one the manager.
template <typename Owner>
void EraseNative(Owner& owner, absl::string_view manager, absl::string_view option) {
  const auto native = owner.mutable_native_configs()->find(std::string(manager));
  if (native == owner.mutable_native_configs()->end()) return;
  native->second.mutable_fields()->erase(std::string(option));
  if (native->second.fields().empty()) owner.mutable_native_configs()->erase(native);
}

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_HEADER_NATIVE_VALUES_H_
