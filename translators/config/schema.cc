#include "translators/config/schema.h"

#include <array>

#include "translators/config/plugin_spec.h"
#include "translators/config/profile_loader.h"
#include "translators/document/shape.h"
#include "translators/engine/catalog.h"

namespace jobglot::config {

document::Node JsonSchema() {
  using document::Cursor;
  using document::Node;
  const document::Shape shape = document::ShapeOf([](const Cursor& root) {
    root.RefuseUnknown({"profiles", "backends"});
    for (const Cursor& entry : root.Items("profiles"))
      LoadProfile(entry, BuiltinCatalog()->backends, {}, {});
    for (const Cursor& entry : root.Items("backends")) ReadPluginSpec(entry);
  });
  Node schema = JsonSchemaOf(shape);
  Node& profile = schema.At("properties").At("profiles").At("items");
  for (const auto& backend : BuiltinCatalog()->backends.all()) {
    if (!backend->site_settings.load)
      profile.At("properties").Set(backend->name(), Node::Bool(false));
  }
  profile.Set("type", Node::String("object"));
  profile.Add("required", Node::StringList(std::array{"name"}));
  // Any other key of a profile may be a plugin's section.
  profile.Set("additionalProperties", Node()).Add("type", "object");
  schema.Set("type", Node::StringList(std::array{"object", "null"}));
  return schema;
}

}  // namespace jobglot::config
