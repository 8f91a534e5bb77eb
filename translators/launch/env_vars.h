// A container's variables, as statements before its command.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_ENV_VARS_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_ENV_VARS_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "translators/launch/script_builder.h"
#include "translators/launch/shell_text.h"

namespace jobglot::launch {

// The array of NAME=VALUE words for variables that the shell cannot export, or must not because
// they would steer it or the runtime. They go on the command line.
inline constexpr absl::string_view kListedVariables = "pod_env";

// What an exported name starts with for the runtime to pass it on.
absl::string_view ExportPrefixOf(Runtime runtime);

// The text that expands to `word`, whose expansions are the names of variables.
std::string ToReferences(const Word& word);

class Environment {
 public:
  // Adds the statements to `out`.
  Environment(const Subject& subject, Lines& out);

  // A word of the command line, which is `field` of the container.
  Word Argument(absl::string_view text, absl::string_view field);

  const std::vector<std::string>& exported() const { return exported_; }
  bool has_listed() const { return listed_ > 0; }
  // Whether more names are exported at run time, and put in the array pod_names.
  bool has_unknown_names() const { return has_unknown_names_; }

 private:
  struct Binding {
    // Shell that gives the value, or the reference itself if the variable turns out to be unset.
    std::string expansion;
    bool secret = false;
    bool listed = false;
  };
  struct Value {
    Word word;
    bool secret = false;
    // The submitter's variable that must be set for this one to be.
    std::string only_if;
  };

  void AddSource(const v1::EnvSource& source, const std::string& field);
  void AddVariable(const v1::EnvVar& variable, const std::string& field);
  void AddKey(const v1::EnvVar& variable, const std::string& field);
  void AddManagerVariables();
  void Define(const std::string& name, const Value& value, const Note& note,
              absl::string_view field);
  bool CanExport(const std::string& name, const Value& value) const;
  bool CanList(const std::string& name, const Value& value, absl::string_view field) const;
  Value Expand(absl::string_view text, absl::string_view field) const;
  std::string ExpansionIfSet(absl::string_view name) const;

  const Subject& subject_;
  Lines& out_;
  absl::string_view prefix_;
  absl::flat_hash_map<std::string, Binding> bindings_;
  std::vector<std::string> exported_;
  int listed_ = 0;
  bool has_unknown_names_ = false;
};

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_ENV_VARS_H_
