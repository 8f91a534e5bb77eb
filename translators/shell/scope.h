// What a scan knows of a script's variables, and how much more work it may do.
#ifndef JOBGLOT_TRANSLATORS_SHELL_SCOPE_H_
#define JOBGLOT_TRANSLATORS_SHELL_SCOPE_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/string_view.h"

namespace jobglot::shell {

// Separates the elements of an array, and the fields that an unquoted expansion splits into.
inline constexpr char kFieldBreak = '\x1f';

// The value that a variable has when the script starts, if it has one.
using Environment = std::function<std::optional<std::string>(absl::string_view name)>;

struct UnsetVariable {
  std::string name;
  int line = 0;
};

class Scope {
 public:
  // `budget` counts bytes that are read or copied.
  Scope(Environment environment, int64_t budget)
      : environment_(std::move(environment)), budget_(budget) {}

  // The value of a variable, or of a parameter such as "1" or "@". Nothing if it is unset.
  std::optional<std::string> Find(absl::string_view name);

  // The variable's value. If it is unset, records this use and returns an unknown part.
  std::string Expand(absl::string_view name, int line);

  void Set(absl::string_view name, std::string value);

  // Records that the script copes with the variable being unset, as in ${NAME:-default}.
  void MarkOptional(absl::string_view name) { optional_.emplace(name); }

  // Records a test such as [ -z "$NAME" ], which makes the variable optional. If the environment
  // sets it, the next assignment is taken for a fallback that does not run.
  void MarkTestedForUnset(absl::string_view name);

  // An unknown part, unlike all others, for a value that the script computes.
  std::string NewUnknownPart();

  // The values of $1 and so on. Unset: they are not known.
  std::optional<std::vector<std::string>>& arguments() { return arguments_; }

  // From now on any variable may have been set, as by a file that cannot be seen.
  void ExpectAnyVariable() { expects_any_ = true; }
  bool expects_any_variable() const { return expects_any_; }

  // The first use of each variable that the script neither finds set, nor sets or tests anywhere.
  std::vector<UnsetVariable> UnsetVariables() const;

  // How many conditions must hold for the current command to run.
  int& conditions() { return conditions_; }

  // Charge work or one level of nesting to the budget. They return false once the scan must stop.
  bool Spend(size_t bytes);
  bool Descend();
  void Ascend() { --depth_; }
  bool exhausted() const { return budget_ < 0; }

 private:
  Environment environment_;
  int64_t budget_;
  int depth_ = 0;
  int conditions_ = 0;
  int unknown_parts_ = 0;
  bool expects_any_ = false;
  absl::flat_hash_map<std::string, std::string> values_;
  absl::flat_hash_set<std::string> optional_;
  absl::flat_hash_set<std::string> skips_next_assignment_;
  absl::flat_hash_set<std::string> seen_unset_;
  std::vector<UnsetVariable> unset_;
  std::optional<std::vector<std::string>> arguments_;
};

}  // namespace jobglot::shell

#endif  // JOBGLOT_TRANSLATORS_SHELL_SCOPE_H_
