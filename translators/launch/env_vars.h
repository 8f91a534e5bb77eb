// A container's variables, as statements before its command.
#ifndef JOBGLOT_TRANSLATORS_LAUNCH_ENV_VARS_H_
#define JOBGLOT_TRANSLATORS_LAUNCH_ENV_VARS_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "translators/launch/script_builder.h"

namespace jobglot::launch {

// The array of NAME=VALUE words for variables that the shell cannot export, or must not because
// they would steer it or the runtime. They go on the command line.
inline constexpr absl::string_view kCommandLineVariables = "pod_env";

// The prefix that an exported variable needs for the container runtime to pass it on.
absl::string_view ExportPrefixOf(ContainerRuntime runtime);

// `word` as text with $(NAME) references. Each of its expansions must be a variable's bare name.
std::string ToReferences(const Word& word);

class EnvVarWriter {
 public:
  // Adds the statements that define the container's variables to `out`.
  EnvVarWriter(const ContainerContext& context, Lines& out);

  // A word of the container's command, with its $(NAME) references resolved. `field` is its place.
  Word Argument(absl::string_view text, absl::string_view field);

  const std::vector<std::string>& exported() const { return exported_; }
  bool has_command_line_variables() const { return command_line_variables_ > 0; }
  // Whether more names are exported at run time, and put in the array pod_names.
  bool has_unknown_names() const { return has_unknown_names_; }

 private:
  struct Binding {
    // Shell that gives the value, or the reference itself if the variable turns out to be unset.
    std::string expansion;
    bool secret = false;
    bool on_command_line = false;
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
  void Define(const std::string& name, const Value& value, const Annotation& annotation,
              absl::string_view field);
  bool CanExport(const std::string& name, const Value& value) const;
  bool CanPassOnCommandLine(const std::string& name, const Value& value,
                            absl::string_view field) const;
  Value Expand(absl::string_view text, absl::string_view field) const;
  std::string ExpansionIfSet(absl::string_view name) const;

  const ContainerContext& context_;
  Lines& out_;
  absl::string_view prefix_;
  absl::flat_hash_map<std::string, Binding> bindings_;
  std::vector<std::string> exported_;
  int command_line_variables_ = 0;
  bool has_unknown_names_ = false;
};

}  // namespace jobglot::launch

#endif  // JOBGLOT_TRANSLATORS_LAUNCH_ENV_VARS_H_
