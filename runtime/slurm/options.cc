#include "runtime/slurm/options.h"

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/environment.h"
#include "runtime/base/text.h"
#include "runtime/job/state.h"
#include "runtime/slurm/notation.h"
#include "runtime/slurm/option_table.h"
#include "runtime/slurm/placement.h"

namespace jobglot::run::slurm {
namespace {

// Walks over the table. For another name of an option, `number` and `kind` are the option's.
struct OptionRow {
  bool Next() {
    if (rest.empty()) return false;
    variables = ConsumeUntil(rest, '\n');
    letter = variables[0];
    if (variables[1] != '^') {
      kind = variables[1];
      number = rows_read;
    }
    ++rows_read;
    variables.remove_prefix(3);
    name = ConsumeUntil(variables, ' ');
    return true;
  }
  bool NeedsValue() const { return kind != '.' && kind != '?' && kind != '*'; }

  std::string_view rest = kOptionTable;
  int rows_read = 0;
  int number = 0;
  char letter = 0;
  char kind = 0;
  std::string_view name, variables;
};

OptionRow RowOf(Option option) {
  OptionRow row;
  while (row.rows_read <= option.row) row.Next();
  return row;
}

// Whether a variable turns on an option that takes no value.
bool MeansYes(std::string_view value) {
  return value.empty() || EqualsIgnoringCase(value, "yes") || ParseNumber(value).value_or(0) != 0;
}

// Finds the option that has this name, or else the only one that starts with it.
bool FindLongOption(std::string_view name, std::string_view word, OptionRow& found,
                    Report& report) {
  std::string candidates;
  bool ambiguous = false;
  for (OptionRow row; row.Next();) {
    if (!row.name.starts_with(name)) continue;
    ambiguous |= !candidates.empty() && row.number != found.number;
    found = row;
    if (row.name.size() == name.size()) return true;
    Append(candidates, {" '--", row.name, "'"});
  }
  if (ambiguous)
    return report.Usage({"option '", word, "' is ambiguous; possibilities:", candidates});
  return !candidates.empty() || report.Usage({"unrecognized option '", word, "'"});
}

// `at` is the position after `word`, and moves on if the next argument is the value.
bool ReadLongOption(std::string_view word, const Words& arguments, size_t& at, Options& options,
                    Report& report) {
  std::string_view value = word;
  value.remove_prefix(2);
  OptionRow row;
  if (!FindLongOption(ConsumeUntil(value, '='), word, row, report)) return false;
  if (word.find('=') != std::string_view::npos) {
    if (row.kind == '.')
      return report.Usage({"option '--", row.name, "' doesn't allow an argument"});
  } else if (row.NeedsValue()) {
    if (at == arguments.size()) {
      return report.Usage({"option '--", row.name, "' requires an argument"});
    }
    value = arguments[at++];
  }
  return options.Set(Option(row.number), value, Options::kCommandLine, report);
}

bool ReadShortOptions(std::string_view letters, const Words& arguments, size_t& at,
                      Options& options, Report& report) {
  while (!letters.empty()) {
    const std::string_view letter = letters.substr(0, 1);
    letters.remove_prefix(1);
    OptionRow row;
    while (row.letter != letter[0] || row.letter == '-' || row.rows_read == 0) {
      if (!row.Next()) return report.Usage({"invalid option -- '", letter, "'"});
    }
    std::string_view value;
    if (row.kind != '.') value.swap(letters);
    if (value.empty() && row.NeedsValue()) {
      if (at == arguments.size()) {
        return report.Usage({"option requires an argument -- '", letter, "'"});
      }
      value = arguments[at++];
    }
    if (!options.Set(Option(row.number), value, Options::kCommandLine, report)) return false;
  }
  return true;
}

}  // namespace

void Report::Info(Pieces pieces) { Append(text, {"srun: ", Cat(pieces), "\n"}); }

void Report::Warn(Pieces pieces) { Info({"warning: ", Cat(pieces)}); }

bool Report::Error(Pieces pieces) {
  Info({"error: ", Cat(pieces)});
  status = 1;
  return false;
}

bool Report::Fatal(Pieces pieces) {
  Info({"fatal: ", Cat(pieces)});
  status = 1;
  return false;
}

bool Report::Unable(const JobState& job, std::string_view obstacle) {
  return Error(
      {"Unable to create step for job ", job.variables.Get("SLURM_JOB_ID"), ": ", obstacle});
}

bool Report::Usage(Pieces pieces) {
  Info({Cat(pieces), "\nTry \"srun --help\" for more information"});
  status = 255;
  return false;
}

bool Report::Invalid(Option option) {
  Error({"Invalid --", NameOf(option), " specification"});
  status = 255;
  return false;
}

bool Options::Set(Option option, std::string_view text, Source source, Report& report) {
  if (option.row >= kRows) return true;
  const OptionRow row = RowOf(option);
  int64_t number = 0;
  switch (row.kind) {
    case 'M':
      number = ParseMegabytes(text);
      break;
    case 'T':
      number = ParseMinutes(text);
      break;
    case 'G':
      number = ParseGpus(text);
      break;
    case '+':
    case '#':
    case '*': {
      std::string_view digits = text;
      while (ConsumePrefix(digits, " ") || ConsumePrefix(digits, "+")) continue;
      number = !text.empty() ? ParseNumber(digits).value_or(-1) : row.kind == '*' ? 1 : 0;
      if (number < (row.kind == '+' ? 1 : 0) || number >= INT32_MAX) {
        return report.Error({"Invalid numeric value \"", text, "\" for --", row.name, "."});
      }
      break;
    }
    default:
      break;
  }
  if (number < 0) {
    return row.kind == 'G' ? report.Error({kBadGpus, ": --", row.name, "=", text})
                           : report.Invalid(option);
  }
  texts_[option.row] = text;
  numbers_[option.row] = number;
  sources_[option.row] = source;
  return true;
}

void Options::Clear(Option option) {
  texts_[option.row] = {};
  numbers_[option.row] = 0;
  sources_[option.row] = kAbsent;
}

bool Options::ReadVariables(const Environment& environment, int group, Report& report) {
  for (OptionRow row; row.Next();) {
    while (!row.variables.empty()) {
      const std::string_view stem = ConsumeUntil(row.variables, ' ');
      const bool has_prefix = stem.starts_with("SRUN_") && stem != "SRUN_MULTI";
      const std::string plain = Cat({has_prefix ? "" : "SLURM_", stem});
      const std::string of_group = Cat({plain, "_HET_GROUP_", group});
      const std::string& name = environment.Has(of_group) ? of_group : plain;
      const std::string_view value = environment.Get(name);
      // The first component's amounts also stand without a suffix, and are not for the others.
      const bool of_first =
          group > 0 && &name == &plain && environment.Get(Cat({plain, "_HET_GROUP_0"})) == value;
      if (!environment.Has(name) || (of_first && !value.empty())) continue;
      if (row.kind == '.' && !MeansYes(value)) {
        Clear(Option(row.number));
      } else if (!Set(Option(row.number), value, kVariable, report)) {
        return false;
      }
    }
  }
  return true;
}

bool Options::ReadArguments(const Words& arguments, size_t& at, Report& report) {
  while (at < arguments.size() && arguments[at].size() > 1 && arguments[at][0] == '-') {
    const std::string_view word = arguments[at++];
    if (word == "--") break;
    const bool valid = word[1] == '-'
                           ? ReadLongOption(word, arguments, at, *this, report)
                           : ReadShortOptions(word.substr(1), arguments, at, *this, report);
    if (!valid) return false;
  }
  return true;
}

std::string_view NameOf(Option option) { return RowOf(option).name; }

std::string_view VariableOf(Option option) {
  std::string_view variables = RowOf(option).variables;
  return ConsumeUntil(variables, ' ');
}

}  // namespace jobglot::run::slurm
