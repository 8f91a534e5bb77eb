#include "support/schema/messages.h"

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"
#include "translators/core/check_resources.h"
#include "translators/core/quantity.h"
#include "translators/document/parse.h"

namespace jobglot::schema {

// This folder's CMakeLists.txt defines these labels.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char jobglot_descriptors[], jobglot_descriptors_end[];

namespace {

using document::Node;
using google::protobuf::Descriptor;
using google::protobuf::DescriptorPool;
using google::protobuf::FieldDescriptor;

// The schema of a type that has no definition of its own: in the JSON mapping, and in a job file.
struct PlainType {
  absl::string_view name;
  absl::string_view in_json;
  absl::string_view in_file = in_json;
};

constexpr auto kPlainTypes = std::to_array<PlainType>({
    {"bool", "{type: boolean}"},
    {"string", "{type: string}", "{type: [string, number, boolean]}"},
    {"bytes", "{type: string, format: byte}", "{type: string, contentEncoding: base64}"},
    {"int32", "{type: integer, format: int32}", "{type: [integer, string], pattern: '^-?[0-9]+$'}"},
    {"int64", "{type: string, format: int64}"},
    {"double", "{type: number}"},
    {"google.protobuf.Duration", "{type: string, example: 90s}",
     "{type: [string, integer], minimum: 0, maximum: 0, "
     "pattern: '^0$|^([0-9.]+([dhms]|[mun]s))+$', examples: [90s, 30m, 1d12h]}"},
    {"google.protobuf.Timestamp", "{type: string, format: date-time}"},
    {"google.protobuf.Struct", "{type: object, additionalProperties: true}"},
});

// The Connect protocol's error.
constexpr absl::string_view kErrorSchema = R"(
type: object
properties:
  code: {type: string, description: "The gRPC status in lower case, such as invalid_argument."}
  message: {type: string, description: "The cause, the place and the fix."}
  details:
    type: array
    items:
      type: object
      properties:
        type: {type: string, example: jobglot.v1.DiagnosticList}
        value: {type: string, description: "The message's bytes, in base64."}
        debug: {$ref: "#/components/schemas/DiagnosticList"}
)";

const DescriptorPool& CommentedPool() {
  static const auto* const kPool = [] {
    google::protobuf::FileDescriptorSet files;
    files.ParseFromArray(&*jobglot_descriptors,
                         static_cast<int>(&*jobglot_descriptors_end - &*jobglot_descriptors));
    auto* pool = new DescriptorPool();
    for (const auto& file : files.file()) pool->BuildFile(file);
    return pool;
  }();
  return *kPool;
}

template <typename Element>
std::string CommentOn(const Element& element) {
  google::protobuf::SourceLocation location;
  element.GetSourceLocation(&location);
  return absl::StrReplaceAll(absl::StripAsciiWhitespace(location.leading_comments), {{"\n", ""}});
}

// A pattern for the name of an enum's value, in either case and with or without its underscores.
std::string InAnySpelling(absl::string_view name) {
  std::string pattern;
  for (const char c : name)
    pattern += c == '_' ? "[-_]?" : std::string({'[', c, absl::ascii_tolower(c), ']'});
  return pattern;
}

// A file may leave any value empty.
void AllowNull(Node& schema) {
  Node* type = schema.Find("type");
  if (type == nullptr) return;
  if (!type->is_list()) schema.Set("type", Node::StringList(std::array{type->text()}));
  schema.At("type").Append(Node::String("null"));
}

// The definitions of the messages that have been referred to.
class Definitions {
 public:
  explicit Definitions(bool for_file) : for_file_(for_file) {}

  Node Refer(const Descriptor& message) {
    if (all_.Find(message.name()) == nullptr) {
      all_.Add(message.name(), Node());
      Node definition = Define(message);
      all_.Set(message.name(), std::move(definition));
    }
    Node reference;
    reference.Add("$ref", absl::StrCat(for_file_ ? "#/definitions/" : "#/components/schemas/",
                                       message.name()));
    return reference;
  }

  Node Define(const Descriptor& message) {
    Node schema;
    schema.Add("type", "object");
    schema.Add("description", CommentOn(message));
    schema.Add("properties", Node::Map());
    for (int i = 0; i < message.field_count(); ++i) {
      const FieldDescriptor& field = *message.field(i);
      Node property = Describe(field);
      // As a pattern, the other spelling is valid without being offered.
      if (for_file_ && field.json_name() != field.name())
        schema.At("patternProperties").Add(absl::StrCat("^", field.json_name(), "$"), property);
      schema.At("properties")
          .Add(for_file_ ? field.name() : field.json_name(), std::move(property));
    }
    if (!for_file_) return schema;
    schema.Add("additionalProperties", Node::Bool(false));
    AllowNull(schema);
    return schema;
  }

  Node Release() && { return std::move(all_); }

 private:
  Node OfEnum(const google::protobuf::EnumDescriptor& type) const {
    const size_t prefix = type.value(0)->name().size() - absl::string_view("UNSPECIFIED").size();
    Node schema;
    schema.Add("type", "string");
    for (int i = 0; !for_file_ && i < type.value_count(); ++i)
      schema.At("enum").Append(Node::String(type.value(i)->name()));
    if (!for_file_) return schema;
    Node offered;
    std::vector<std::string> patterns;
    for (int i = 0; i < type.value_count(); ++i) {
      const std::string name = type.value(i)->name().substr(prefix);
      if (i > 0) offered.At("enum").Append(Node::String(absl::AsciiStrToLower(name)));
      patterns.push_back(InAnySpelling(name));
    }
    schema.At("anyOf").Append(std::move(offered));
    schema.At("anyOf").Append(Node()).Add(
        "pattern", absl::StrCat("^(", InAnySpelling(type.value(0)->name().substr(0, prefix)), ")?(",
                                absl::StrJoin(patterns, "|"), ")$"));
    return schema;
  }

  Node OfValue(const FieldDescriptor& field) {
    const Descriptor* message = field.message_type();
    for (const PlainType& type : kPlainTypes) {
      if (type.name == (message != nullptr ? message->full_name() : field.type_name()))
        return document::ParseWritten(for_file_ ? type.in_file : type.in_json);
    }
    return message != nullptr ? Refer(*message) : OfEnum(*field.enum_type());
  }

  Node Describe(const FieldDescriptor& field) {
    Node value = OfValue(field.is_map() ? *field.message_type()->map_value() : field);
    if (for_file_ && HoldsAmounts(field)) {
      value = document::ParseWritten("{type: [string, number], minimum: 0}");
      value.Add("pattern", AmountPattern());
    }
    if (for_file_ && field.is_map()) AllowNull(value);
    Node schema;
    if (field.is_repeated()) {
      schema.Add("type", field.is_map() ? "object" : "array");
      schema.Add(field.is_map() ? "additionalProperties" : "items", std::move(value));
    } else if (value.Find("$ref") != nullptr) {
      // Whatever stands beside a reference is ignored.
      schema.At("allOf").Append(std::move(value));
    } else {
      schema = std::move(value);
    }
    if (for_file_) AllowNull(schema);
    schema.Add("description", CommentOn(field));
    return schema;
  }

  const bool for_file_;
  Node all_ = Node::Map();
};

Node JsonBody(absl::string_view description, Node schema) {
  Node body;
  body.Add("description", description);
  body.At("content").At("application/json").Add("schema", std::move(schema));
  return body;
}

}  // namespace

Node OfJobFile() {
  Definitions definitions(/*for_file=*/true);
  Node schema = definitions.Define(*CommentedPool().FindMessageTypeByName("jobglot.v1.Job"));
  schema.Add("definitions", std::move(definitions).Release());
  return schema;
}

Node OfService() {
  const auto& service = *CommentedPool().FindServiceByName("jobglot.v1.TranslationService");
  Definitions definitions(/*for_file=*/false);
  Node api = document::ParseWritten("{openapi: 3.0.3, info: {title: Jobglot, version: v1}}");
  api.At("info").Add("description", CommentOn(service));
  for (int i = 0; i < service.method_count(); ++i) {
    const auto& method = *service.method(i);
    Node& call =
        api.At("paths").At(absl::StrCat("/", service.full_name(), "/", method.name())).At("post");
    call.Add("operationId", method.name());
    call.Add("description", CommentOn(method));
    call.Add("requestBody",
             JsonBody(CommentOn(*method.input_type()), definitions.Refer(*method.input_type())))
        .Add("required", Node::Bool(true));
    call.At("responses")
        .Add("200",
             JsonBody(CommentOn(*method.output_type()), definitions.Refer(*method.output_type())));
    call.At("responses")
        .Add("default",
             JsonBody("The call has failed.",
                      document::ParseWritten(R"({$ref: "#/components/schemas/Error"})")));
  }
  definitions.Refer(*CommentedPool().FindMessageTypeByName("jobglot.v1.DiagnosticList"));
  api.At("components")
      .Add("schemas", std::move(definitions).Release())
      .Add("Error", document::ParseWritten(kErrorSchema));
  return api;
}

}  // namespace jobglot::schema
