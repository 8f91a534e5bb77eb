// The options of one job, or of one component of a heterogeneous job.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_DIRECTIVES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_DIRECTIVES_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "translators/core/source_map.h"

namespace jobglot::slurm {

// Slurm's own bound on the components of a heterogeneous job.
inline constexpr size_t kMaxComponents = 128;

// The `field` of a directive that is a site's default.
inline constexpr absl::string_view kFromProfile = "(profile)";

struct Directive {
  // The long name, without dashes.
  std::string name;
  // Unset for a bare flag.
  std::optional<std::string> value;
  // When reading: its line, or kOnCommandLine.
  int line = 0;
  // When writing: the field of the Job that it comes from.
  std::string field;

  Place place() const { return {"--" + name, line}; }
  // For messages: "on line 3", or "on the command line".
  std::string where() const;
};

// In order, and each name once.
class Directives {
 public:
  // Several times as many as sbatch knows. Callers that add a user's names stop here, which keeps
  // the searches short.
  static constexpr size_t kCapacity = 512;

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
  std::vector<Directive> directives_;
};

// Whether a directive can hold the text: sbatch has no way to continue a line.
bool FitsOnLine(absl::string_view value);

// Appends "#SBATCH --name=value\n", quoted so that sbatch reads the same value.
void AppendDirective(const Directive& directive, std::string& script);

}  // namespace jobglot::slurm

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SLURM_SYNTAX_DIRECTIVES_H_
