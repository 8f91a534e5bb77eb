// The options of one job, or of one component of a heterogeneous job.
#ifndef JOBGLOT_TRANSLATORS_BATCH_HEADER_DIRECTIVES_H_
#define JOBGLOT_TRANSLATORS_BATCH_HEADER_DIRECTIVES_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/core/source_map.h"

namespace jobglot::batch {

// The `field` of a directive that is a site's default.
inline constexpr absl::string_view kFromProfile = "(profile)";

struct Directive {
  // The option's name, without dashes. For one entry of a list, as in "-l walltime=60", the
  // option's name and the entry's, with a dot between.
  std::string name;
  // Unset for a bare flag.
  std::optional<std::string> value;
  // When reading: its line, or kOnCommandLine.
  int line = 0;
  // When writing: the field of the Job that it comes from.
  std::string field;
  // What the manager writes before the name.
  absl::string_view dashes = "--";

  // As a user writes it: "--mem", or "-l walltime".
  std::string flag() const;
  Place place() const { return {flag(), line}; }
  // For messages: "on line 3", or "on the command line".
  std::string where() const;
};

// In order, and each name once.
class Directives {
 public:
  // Several times as many as any manager knows. Callers that add a user's names stop here, which
  // keeps the searches short.
  static constexpr size_t kCapacity = 512;

  Directives() = default;
  explicit Directives(absl::string_view dashes) : dashes_(dashes) {}

  // Replaces a directive of the same name, in its place.
  void Set(Directive directive);
  void Set(absl::string_view name, std::optional<std::string> value, std::string field);

  // Null if there is none. Valid until the next change.
  const Directive* Find(absl::string_view name) const;

  // Empty if there is none, or it has none.
  absl::string_view ValueOf(absl::string_view name) const;

  std::optional<Directive> Remove(absl::string_view name);

  const std::vector<Directive>& all() const { return directives_; }
  bool full() const { return directives_.size() >= kCapacity; }

 private:
  absl::string_view dashes_ = "--";
  std::vector<Directive> directives_;
};

// Whether a directive can hold the text, which must stay on its line.
bool FitsOnLine(absl::string_view value);

// Sets the directive unless the value is empty.
inline void SetIfStated(Directives& out, absl::string_view name, const std::string& value,
                        std::string field) {
  if (!value.empty()) out.Set(name, value, std::move(field));
}

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_HEADER_DIRECTIVES_H_
