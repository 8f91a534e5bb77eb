#include "translators/document/bind.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/timestamp.pb.h"
#include "google/protobuf/util/time_util.h"
#include "translators/core/names.h"
#include "translators/document/cursor.h"
#include "translators/document/struct.h"

namespace jobglot::document {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

// A node, its path in the file, and its path in the message, which may be spelled otherwise.
struct Bound {
  const Node& node;
  std::string path;
  std::string field;

  Place place() const { return {path, node.line()}; }
};

const FieldDescriptor* FindField(const Descriptor& message, const std::string& key) {
  const FieldDescriptor* field = message.FindFieldByName(key);
  return field != nullptr ? field : message.FindFieldByCamelcaseName(key);
}

std::vector<absl::string_view> FieldNamesOf(const Descriptor& message) {
  std::vector<absl::string_view> names;
  names.reserve(message.field_count());
  for (int i = 0; i < message.field_count(); ++i) names.emplace_back(message.field(i)->name());
  return names;
}

// The path to a part, `depth` levels down, that has this field. Empty if there is none.
std::string PartWithField(const Descriptor& message, const std::string& key, int depth) {
  for (int i = 0; i < message.field_count(); ++i) {
    const FieldDescriptor& field = *message.field(i);
    if (field.message_type() == nullptr || field.is_map()) continue;
    if (depth == 1) {
      if (FindField(*field.message_type(), key) != nullptr) return field.name();
    } else if (const std::string below = PartWithField(*field.message_type(), key, depth - 1);
               !below.empty()) {
      return absl::StrCat(field.name(), field.is_repeated() ? "[]." : ".", below);
    }
  }
  return "";
}

// For an unknown key: the nearest field here, or a field further down that has just this name.
std::string HintForField(const Descriptor& message, const std::string& key) {
  constexpr int kDeepestPart = 3;
  const std::vector<absl::string_view> names = FieldNamesOf(message);
  if (!Nearest(key, names).empty()) return SuggestName(key, names);
  for (int depth = 1; depth <= kDeepestPart; ++depth) {
    const std::string part = PartWithField(message, key, depth);
    if (!part.empty()) return absl::StrCat("it belongs under ", Quoted(part));
  }
  return SuggestName(key, names);
}

// Brackets around what the file has would not do, so this shows what an item looks like.
std::string HintForList(const FieldDescriptor& field) {
  constexpr size_t kFieldsShown = 3;
  if (field.message_type() == nullptr) return "write a list with commas between its items: [a, b]";
  std::vector<absl::string_view> names = FieldNamesOf(*field.message_type());
  names.resize(std::min(names.size(), kFieldsShown));
  return absl::StrCat("write a list whose items each start with \"- \" and have fields such as ",
                      absl::StrJoin(names, ", "));
}

// Go's syntax, which includes the JSON mapping's, with days before it: 2d12h.
std::optional<absl::Duration> DurationIn(absl::string_view text) {
  absl::Duration days;
  if (const size_t mark = text.find('d'); mark != absl::string_view::npos) {
    uint32_t count = 0;
    if (!absl::SimpleAtoi(text.substr(0, mark), &count)) return std::nullopt;
    days = absl::Hours(24) * count;
    text.remove_prefix(mark + 1);
    if (text.empty()) return days;
  }
  absl::Duration rest;
  if (!absl::ParseDuration(text, &rest) || absl::StrContains(text, "inf")) return std::nullopt;
  return days + rest;
}

class Binder {
 public:
  Binder(Report& report, SourceMap* origins) : report_(report), origins_(origins) {}

  void BindMessage(const Bound& at, Message& message) {
    const Descriptor& type = *message.GetDescriptor();
    if (&type == google::protobuf::Duration::descriptor()) {
      BindDuration(at, static_cast<google::protobuf::Duration&>(message));
    } else if (&type == google::protobuf::Timestamp::descriptor()) {
      BindTimestamp(at, static_cast<google::protobuf::Timestamp&>(message));
    } else if (!Expect(at, Node::Kind::kMap)) {
      return;
    } else if (&type == google::protobuf::Struct::descriptor()) {
      static_cast<google::protobuf::Struct&>(message) = ToStruct(at.node, at.path, report_);
      if (origins_ != nullptr) RecordOrigins(at.node, at.path, at.field, *origins_);
    } else {
      BindEntries(at, message);
    }
  }

  void Record(const Bound& at) {
    if (origins_ == nullptr) return;
    origins_->Record(at.field, at.place());
    if (at.node.literal_block()) origins_->RecordLines(at.field, 1, {at.path, at.node.line() + 1});
  }

 private:
  bool Expect(const Bound& at, Node::Kind kind) {
    if (at.node.kind() != kind) ReportWrongType(at.node, kind, at.place(), report_);
    return at.node.kind() == kind;
  }

  void BindEntries(const Bound& at, Message& message) {
    std::vector<const FieldDescriptor*> seen;
    for (const Node& entry : at.node.children()) {
      Bound child{entry, JoinPath(at.path, entry.key()), ""};
      const FieldDescriptor* field = FindField(*message.GetDescriptor(), entry.key());
      if (field == nullptr) {
        report_.AddAt(Code::kUnknownField, child.place(),
                      absl::StrCat("there is no field ", Quoted(entry.key()), " here"),
                      HintForField(*message.GetDescriptor(), entry.key()));
        continue;
      }
      if (entry.is_null()) continue;
      for (const FieldDescriptor* other : seen) {
        const auto* choice = field->containing_oneof();
        if (other != field && (choice == nullptr || other->containing_oneof() != choice)) continue;
        report_.AddAt(Code::kConflict, child.place(),
                      absl::StrCat(Quoted(other->name()), " is set already"), "keep one of them");
      }
      seen.push_back(field);
      child.field = JoinPath(at.field, field->name());
      BindField(child, *field, message);
    }
  }

  void BindField(const Bound& at, const FieldDescriptor& field, Message& message) {
    Record(at);
    if (!field.is_repeated()) {
      BindValue(at, field, message);
      return;
    }
    if (field.is_map() && !Expect(at, Node::Kind::kMap)) return;
    if (!field.is_map() && at.node.kind() != Node::Kind::kList) {
      report_.AddAt(Code::kWrongType, at.place(),
                    absl::StrCat("expected a list, but found ", Describe(at.node.kind())),
                    HintForList(field));
      return;
    }
    int index = 0;
    for (const Node& child : at.node.children()) {
      if (field.is_map()) {
        const Bound value{child, JoinPath(at.path, child.key()), JoinPath(at.field, child.key())};
        Message& entry = *message.GetReflection()->AddMessage(&message, &field);
        entry.GetReflection()->SetString(&entry, field.message_type()->map_key(), child.key());
        Record(value);
        if (!child.is_null()) BindValue(value, *field.message_type()->map_value(), entry);
      } else {
        const Bound item{child, JoinPath(at.path, "", index), JoinPath(at.field, "", index)};
        Record(item);
        BindValue(item, field, message);
        ++index;
      }
    }
  }

  // Sets the field or, if it is repeated, adds to it.
  void BindValue(const Bound& at, const FieldDescriptor& field, Message& message) {
    const Reflection& reflection = *message.GetReflection();
    const auto store = [&](auto set, auto add, auto value) {
      if (value)
        (reflection.*(field.is_repeated() ? add : set))(&message, &field, *std::move(value));
    };
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return BindMessage(at, field.is_repeated() ? *reflection.AddMessage(&message, &field)
                                                   : *reflection.MutableMessage(&message, &field));
      case FieldDescriptor::CPPTYPE_STRING:
        return store(&Reflection::SetString, &Reflection::AddString, StringOf(at, field));
      case FieldDescriptor::CPPTYPE_ENUM:
        return store(&Reflection::SetEnumValue, &Reflection::AddEnumValue, EnumOf(at, field));
      case FieldDescriptor::CPPTYPE_BOOL:
        return store(&Reflection::SetBool, &Reflection::AddBool, BoolOf(at));
      case FieldDescriptor::CPPTYPE_INT32:
        return store(&Reflection::SetInt32, &Reflection::AddInt32, IntegerOf<int32_t>(at));
      case FieldDescriptor::CPPTYPE_INT64:
        return store(&Reflection::SetInt64, &Reflection::AddInt64, IntegerOf<int64_t>(at));
      default:
        return report_.AddAt(Code::kUnsupported, at.place(), "a file cannot set this field");
    }
  }

  std::optional<std::string> StringOf(const Bound& at, const FieldDescriptor& field) {
    if ((!at.node.is_scalar() || at.node.is_null()) && !Expect(at, Node::Kind::kString)) return {};
    if (field.type() != FieldDescriptor::TYPE_BYTES) return at.node.text();
    std::string bytes;
    if (absl::Base64Unescape(at.node.text(), &bytes) ||
        absl::WebSafeBase64Unescape(at.node.text(), &bytes)) {
      return bytes;
    }
    report_.AddAt(Code::kInvalidValue, at.place(), "the value is not base64",
                  "encode it with base64");
    return std::nullopt;
  }

  std::optional<int> EnumOf(const Bound& at, const FieldDescriptor& field) {
    if (at.node.kind() == Node::Kind::kInt) return IntegerOf<int32_t>(at);
    if (!Expect(at, Node::Kind::kString)) return std::nullopt;
    const auto folded = [](absl::string_view name) {
      return absl::AsciiStrToLower(absl::StrReplaceAll(name, {{"_", ""}, {"-", ""}}));
    };
    const auto& type = *field.enum_type();
    const size_t prefix = type.value(0)->name().size() - absl::string_view("UNSPECIFIED").size();
    const std::string wanted = folded(at.node.text());
    std::vector<std::string> names;
    for (int i = 0; i < type.value_count(); ++i) {
      const std::string& name = type.value(i)->name();
      if (wanted == folded(name) || wanted == folded(name.substr(prefix)))
        return type.value(i)->number();
      if (i > 0) names.push_back(absl::AsciiStrToLower(name.substr(prefix)));
    }
    report_.AddAt(
        Code::kInvalidValue, at.place(),
        absl::StrCat(Quoted(at.node.text()), " is not a value of ", field.name()),
        SuggestName(at.node.text(), std::vector<absl::string_view>(names.begin(), names.end())));
    return std::nullopt;
  }

  std::optional<bool> BoolOf(const Bound& at) {
    return Expect(at, Node::Kind::kBool) ? std::optional(at.node.as_bool()) : std::nullopt;
  }

  template <typename Integer>
  std::optional<Integer> IntegerOf(const Bound& at) {
    int64_t value = at.node.as_int();
    // The JSON mapping also takes "2" and 2.0.
    const bool spelled_otherwise = (at.node.is_string() || at.node.is_number()) &&
                                   absl::SimpleAtoi(at.node.CanonicalText(), &value);
    if (!spelled_otherwise && !Expect(at, Node::Kind::kInt)) return std::nullopt;
    if (std::in_range<Integer>(value)) return static_cast<Integer>(value);
    report_.AddAt(Code::kInvalidValue, at.place(), absl::StrCat(value, " is out of range"),
                  "use at most 2147483647");
    return std::nullopt;
  }

  void BindDuration(const Bound& at, google::protobuf::Duration& message) {
    std::optional<absl::Duration> duration = DurationIn(at.node.text());
    if (!duration) {
      report_.AddAt(
          Code::kInvalidValue, at.place(),
          absl::StrCat(at.node.is_scalar() ? Quoted(at.node.text()) : "this", " is not a time"),
          "write it with units, such as 90s, 30m, 2h or 1d12h");
      // A stand-in, so that later checks find no second fault here.
      duration = absl::Seconds(1);
    }
    absl::Duration fraction;
    message.set_seconds(absl::IDivDuration(*duration, absl::Seconds(1), &fraction));
    message.set_nanos(static_cast<int32_t>(absl::ToInt64Nanoseconds(fraction)));
  }

  void BindTimestamp(const Bound& at, google::protobuf::Timestamp& message) {
    if (google::protobuf::util::TimeUtil::FromString(at.node.text(), &message)) return;
    report_.AddAt(Code::kInvalidValue, at.place(), "this is not a date with a time",
                  "write it as in 2026-01-02T03:04:05Z");
  }

  Report& report_;
  SourceMap* origins_;
};

}  // namespace

void Bind(const Node& node, const std::string& path, Message& message, Report& report,
          SourceMap* origins) {
  Binder binder(report, origins);
  const Bound root{node, path, ""};
  binder.Record(root);
  binder.BindMessage(root, message);
}

}  // namespace jobglot::document
