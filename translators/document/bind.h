// Between trees and messages, by Protobuf's JSON mapping.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_BIND_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_BIND_H_

#include <string>

#include "google/protobuf/message.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/node.h"

namespace jobglot::document {

// Fills `message` from `node`, which stands at `path` in its file, and reports every mismatch.
// Beyond the JSON mapping it takes any scalar as a string, durations such as 2h, and enum values
// without their prefix, in any case. `origins`, if given, learns the place of each field.
void Bind(const Node& node, const std::string& path, google::protobuf::Message& message,
          Report& report, SourceMap* origins = nullptr);

// With the fields' own names, in the order of their declaration.
Node FromMessage(const google::protobuf::Message& message);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_BIND_H_
