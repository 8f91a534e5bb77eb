// The names, types and merge keys of the Kubernetes API.
#ifndef JOBGLOT_TRANSLATORS_KUBE_POD_SCHEMA_H_
#define JOBGLOT_TRANSLATORS_KUBE_POD_SCHEMA_H_

#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/core/report.h"
#include "translators/document/node.h"

namespace jobglot::pod {

// The key of native_configs, and the manager of companions, for all that is a Kubernetes object.
inline constexpr absl::string_view kManager = "kubernetes";

struct SchemaField {
  enum class Form : uint8_t { kOne, kList, kMap };

  absl::string_view owner;
  absl::string_view name;
  Form form;
  // Of the value, or of each item or entry: an owner such as "Container", or in lower case a
  // scalar.
  absl::string_view type;
  // What identifies an item of a list. Empty: the list is replaced whole.
  absl::string_view merge_key = "";
};

// The fields of an API type, sorted by name. Empty for a type that the table lacks.
absl::Span<const SchemaField> FieldsOf(absl::string_view owner);

// The field of an API type. One that the table lacks has the type "any", as has all below it.
const SchemaField& FieldOf(absl::string_view owner, absl::string_view name);

// Reports what kubectl would refuse and the keys that `type` lacks, and returns whether all types
// are right. `object` was read from a file, where it stands at `path`. Values that the API server
// takes for others are replaced by those: 2.0 by 2, a null item by "".
bool CheckObject(document::Node& object, absl::string_view type, const std::string& path,
                 Report& report);

// As CheckObject, for an entry of native_configs. Findings point at the Job's `field`.
bool CheckFragment(document::Node& fragment, absl::string_view type, const std::string& field,
                   Report& report);

}  // namespace jobglot::pod

#endif  // JOBGLOT_TRANSLATORS_KUBE_POD_SCHEMA_H_
