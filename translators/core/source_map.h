// Where in a file each field of a Job came from, so that a writer's findings can point there.
#ifndef JOBGLOT_TRANSLATORS_CORE_SOURCE_MAP_H_
#define JOBGLOT_TRANSLATORS_CORE_SOURCE_MAP_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace jobglot {

// The `line` of a place that is on the submit command's line, and not in the file.
inline constexpr int kOnCommandLine = -1;

// A place in a file, in the file's own terms: "spec.backoffLimit" or "--mem".
struct Place {
  std::string path;
  int line = 0;
};

// Fields are paths in the Job: "groups[0].containers[1].env[2]", "labels.app".
class SourceMap {
 public:
  // The empty field stands for the job as a whole.
  void Record(std::string field, Place place);

  // For text of several lines: its line `text_line`, from 1, is at `place`, and the next follow it.
  // A field may have several such runs, recorded in order.
  void RecordLines(const std::string& field, int text_line, Place place);

  // The place of the field or, failing that, of its first part or the nearest field that holds it.
  Place Find(absl::string_view field, int text_line = 0) const;

 private:
  struct Run {
    int text_line;
    Place place;
  };

  const Place* FirstPartOf(absl::string_view field) const;

  absl::flat_hash_map<std::string, Place> places_;
  absl::flat_hash_map<std::string, std::vector<Run>> runs_;
};

// Gives a field's path, which is only needed if there is something to say of it.
using FieldName = absl::FunctionRef<std::string()>;

// "a" and "b" give "a.b"; an empty part is left out. A path of over 512 bytes is cut short.
std::string JoinPath(absl::string_view parent, absl::string_view child);

// "a", "b" and 2 give "a.b[2]".
std::string JoinPath(absl::string_view parent, absl::string_view child, int index);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_CORE_SOURCE_MAP_H_
