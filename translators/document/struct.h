// Between trees and the Struct messages of native_configs.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_STRUCT_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_STRUCT_H_

#include <string>

#include "absl/strings/string_view.h"
#include "google/protobuf/map.h"
#include "google/protobuf/struct.pb.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/document/node.h"

namespace jobglot::document {

// Keys come sorted, and whole numbers as integers.
Node FromStruct(const google::protobuf::Struct& fields);
Node FromValue(const google::protobuf::Value& value);

// A mapping of strings, sorted by key.
Node FromStringMap(const google::protobuf::Map<std::string, std::string>& map);

// `map` stands at `path` in its file. Reports numbers that a Struct cannot hold exactly.
google::protobuf::Struct ToStruct(const Node& map, absl::string_view path, Report& report);

// Records that `node`, at `path` in its file, and all below it became `field` and its parts.
void RecordOrigins(const Node& node, const std::string& path, const std::string& field,
                   SourceMap& origins);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_STRUCT_H_
