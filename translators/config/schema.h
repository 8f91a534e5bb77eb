// JSON Schema for a file of configuration, for editors.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_SCHEMA_H_
#define JOBGLOT_TRANSLATORS_CONFIG_SCHEMA_H_

#include "translators/document/node.h"

namespace jobglot::config {

document::Node JsonSchema();

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_SCHEMA_H_
