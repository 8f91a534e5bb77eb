#include "translators/config/schema.h"

#include "translators/config/plugin_spec.h"
#include "translators/config/profile_loader.h"
#include "translators/document/shape.h"
#include "translators/engine/catalog.h"

namespace jobglot::config {

document::Node JsonSchema() {
  using document::Cursor;
  using document::Node;
  document::Shape shape = document::ShapeOf([](const Cursor& root) {
    root.RefuseUnknown({"profiles", "backends"});
    for (const Cursor& entry : root.Items("profiles"))
      LoadProfile(entry, BuiltinCatalog()->backends, {}, {});
    for (const Cursor& entry : root.Items("backends")) ReadPluginSpec(entry);
  });
  Node schema = JsonSchemaOf(shape);
  // Any other key of a profile may be a plugin's section.
  Node& others =
      schema.At("properties").At("profiles").At("items").Set("additionalProperties", Node());
  others.Add("type", "object");
  return schema;
}

}  // namespace jobglot::config
