// Finds out what a reader takes by running it, and writes that as JSON Schema. So a schema cannot
// differ from its reader.
#ifndef JOBGLOT_TRANSLATORS_DOCUMENT_SHAPE_H_
#define JOBGLOT_TRANSLATORS_DOCUMENT_SHAPE_H_

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "translators/document/cursor.h"
#include "translators/document/node.h"

namespace jobglot::document {

struct Shape {
  // Stands for the keys that users choose.
  static constexpr absl::string_view kAnyKey = "*";

  // Adds the entry if it is new. An empty key stands for the items of a list.
  Shape& At(absl::string_view key) {
    std::unique_ptr<Shape>& entry = below[std::string(key)];
    if (entry == nullptr) entry = std::make_unique<Shape>();
    return *entry;
  }

  // Null if the reader has not said.
  Node::Kind kind = Node::Kind::kNull;
  // Otherwise the reader may take other forms too, such as a list of them.
  bool takes_only_that = false;
  // Keys other than those below are refused.
  bool is_closed = false;
  std::set<std::string, std::less<>> values;
  std::map<std::string, std::unique_ptr<Shape>> below;
};

// Gives `read` a tree with all that it has asked for so far, until it asks for nothing new.
Shape ShapeOf(absl::FunctionRef<void(const Cursor&)> read);

Node JsonSchemaOf(const Shape& shape);

}  // namespace jobglot::document

#endif  // JOBGLOT_TRANSLATORS_DOCUMENT_SHAPE_H_
