// Works out a container's variables for SkyShift, which has only fixed values, POD_RANK and a
// shell.
#ifndef JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_VARIABLES_H_
#define JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_VARIABLES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "jobglot/v1/job.pb.h"
#include "translators/core/report.h"

namespace jobglot::skyshift {

inline constexpr absl::string_view kRankVariable = "POD_RANK";

// The shell's word for a fact that only a running replica knows; empty if there is none.
absl::string_view ShellWordOf(v1::Fact fact);

struct Value {
  // As one word of a shell.
  std::string Word() const;
  void Append(const Value& other);

  std::string text;
  // Whether `text` is a word for the shell to expand, rather than the value itself.
  bool expands = false;
};

struct Variable {
  std::string name;
  Value value;
  // A secret's value must be added to the file by hand.
  bool secret = false;
  bool required = false;
  // The Job's field.
  std::string field;
};

// Works out the variables of the job's first container, and reports those that it cannot.
class Variables {
 public:
  Variables(const v1::Job& job, Report& report);

  // In order, each name once.
  const std::vector<Variable>& all() const { return variables_; }

  // `text` with its $(NAME) references replaced, if the container has such. It is in `field`.
  Value Expand(const std::string& text, absl::string_view field);

 private:
  void AddSet(const v1::EnvSource& set, const std::string& field);
  void AddVariable(const v1::EnvVar& variable, const std::string& field);
  std::optional<Value> ValueOfFact(v1::Fact fact) const;
  std::optional<Value> ValueInMap(const v1::KeyReference& reference);
  const v1::ConfigMap* MapCalled(absl::string_view name) const;
  void Define(Variable variable);
  void ReportConfigMaps();

  const v1::Job& job_;
  const v1::Container& container_;
  int64_t replicas_;
  Report& report_;
  std::vector<Variable> variables_;
  absl::flat_hash_map<std::string, size_t> positions_;
  absl::flat_hash_map<absl::string_view, const v1::ConfigMap*> maps_;
  std::vector<const v1::ConfigMap*> used_maps_;
  // Whether `envs` will be the container's `env`, entry for entry.
  bool as_stated_ = true;
};

}  // namespace jobglot::skyshift

#endif  // JOBGLOT_TRANSLATORS_BACKENDS_SKYSHIFT_VARIABLES_H_
