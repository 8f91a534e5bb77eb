// Tells which Kubernetes objects are sources.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_CONFIG_MAP_H_
#define JOBGLOT_TRANSLATORS_CONFIG_CONFIG_MAP_H_

#include "translators/config/source.h"
#include "translators/document/node.h"

namespace jobglot::config {

inline bool IsConfigMap(const document::Node& object) {
  return object.TextAt("apiVersion") == "v1" && object.TextAt("kind") == "ConfigMap";
}

// The object's kLabel, or null unless it says "true".
inline const document::Node* ConfigLabelOf(const document::Node& object) {
  const document::Node* metadata = object.Find("metadata");
  const document::Node* labels = metadata == nullptr ? nullptr : metadata->Find("labels");
  return labels != nullptr && labels->TextAt(kLabel) == "true" ? labels->Find(kLabel) : nullptr;
}

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_CONFIG_MAP_H_
