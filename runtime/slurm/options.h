// Reads srun's options from its command line and from the variables that stand for them.
#ifndef JOBGLOT_RUNTIME_SLURM_OPTIONS_H_
#define JOBGLOT_RUNTIME_SLURM_OPTIONS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/environment.h"
#include "runtime/base/text.h"
#include "runtime/job/state.h"
#include "runtime/slurm/option_table.h"

namespace jobglot::run::slurm {

// What srun has to say on standard error, and the status with which it gives up.
struct Report {
  void Info(Pieces pieces);
  void Warn(Pieces pieces);
  // The rest return false. These make the status 1.
  bool Error(Pieces pieces);
  bool Fatal(Pieces pieces);
  bool Unable(const JobState& job, std::string_view obstacle);
  // These make it 255.
  bool Usage(Pieces pieces);
  bool Invalid(Option option);

  std::string text;
  int status = 0;
};

// The values point into the arguments and the environment that they were read from.
class Options {
 public:
  enum Source : uint8_t { kAbsent, kVariable, kCommandLine };

  bool Has(Option option) const { return source(option) != kAbsent; }
  bool Typed(Option option) const { return source(option) == kCommandLine; }
  bool Inherited(Option option) const { return source(option) == kVariable; }
  Source source(Option option) const { return sources_[option.row]; }
  // Empty if the option is absent.
  std::string_view Text(Option option) const { return texts_[option.row]; }
  // Zero if the option is absent. Memory is in megabytes, and time in minutes.
  int64_t Number(Option option) const { return numbers_[option.row]; }

  // Fails if the text does not fit the option's kind.
  bool Set(Option option, std::string_view text, Source source, Report& report);
  void Clear(Option option);

  // Reads the variables, of which those that end in _HET_GROUP_`group` win.
  bool ReadVariables(const Environment& environment, int group, Report& report);
  // Reads options from `arguments[at]` on, as getopt_long would, and leaves `at` at the command.
  bool ReadArguments(const Words& arguments, size_t& at, Report& report);

 private:
  static constexpr int kRows = kFirstIgnoredOption.row;

  std::string_view texts_[kRows];
  int64_t numbers_[kRows] = {};
  Source sources_[kRows] = {};
};

std::string_view NameOf(Option option);
// The variable that stands for the option, without SLURM_.
std::string_view VariableOf(Option option);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_OPTIONS_H_
