#include "clients/cli/json_output.h"

#include <string>

#include "clients/cli/terminal.h"
#include "google/protobuf/util/json_util.h"

namespace jobglot::cli {

absl::Status PrintJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions style;
  style.add_whitespace = true;
  style.preserve_proto_field_names = true;
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, style);
  if (!status.ok()) return absl::InternalError(status.ToString());
  Print(json);
  return absl::OkStatus();
}

}  // namespace jobglot::cli
