#include "runtime/slurm/multi_prog.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/text.h"
#include "runtime/slurm/notation.h"
#include "runtime/slurm/options.h"

namespace jobglot::run::slurm {
namespace {

constexpr int64_t kMostListedTasks = 1 << 20;

bool IsBlank(char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; }

// Takes the next line that holds a command off `text`, and splits it. Returns false at the end.
bool NextProgram(std::string_view& text, std::string_view& ranks, std::string_view& command) {
  while (!text.empty()) {
    command = ConsumeUntil(text, '\n');
    while (!command.empty() && IsBlank(command.front())) command.remove_prefix(1);
    if (command.empty() || command.front() == '#') continue;
    ranks = command.substr(0, command.find_first_of(" \t"));
    command.remove_prefix(ranks.size());
    return true;
  }
  return false;
}

// Single quotes and backslashes quote as in a shell, also for %t and %o.
Words SplitProgram(std::string_view command, int task, int offset) {
  std::string filled;
  bool quoted = false;
  while (!command.empty()) {
    if (!quoted && ConsumePrefix(command, "%")) {
      if (command.starts_with('t') || command.starts_with('o')) {
        Append(filled, {command[0] == 't' ? task : offset});
      }
      if (!command.empty()) command.remove_prefix(1);
      continue;
    }
    quoted ^= command[0] == '\'';
    const std::string_view part = command.substr(0, !quoted && command[0] == '\\' ? 2 : 1);
    Append(filled, {part});
    command.remove_prefix(part.size());
  }
  return SplitWords(filled).value_or(Words());
}

}  // namespace

bool CheckPrograms(std::string_view text, std::string_view path, int64_t& tasks, Report& report) {
  const std::string joined = ReplaceAll(text, "\\\n", "");
  std::string covered;  // For each task, 1 if a line names it.
  bool has_rest = false;
  std::string_view ranks;
  std::string_view command;
  for (text = joined; NextProgram(text, ranks, command);) {
    Words numbers;
    bool valid = !has_rest && !SplitProgram(command, 0, 0).empty();
    has_rest = ranks == "*";
    valid &= has_rest || ExpandHosts(Cat({"[", ranks, "]"}), numbers);
    for (const std::string& number : numbers) {
      const int64_t task = ParseNumber(number).value_or(INT32_MAX);
      valid &= task < kMostListedTasks && (tasks == 0 || task < tasks);
      if (!valid) break;
      while (std::ssize(covered) <= task) covered += '\0';
      valid = covered[task]++ == 0;
    }
    if (!valid) {
      return report.Error({"Configuration file ", path, " invalid at the line for the tasks ",
                           ranks,
                           ": it needs a command, and tasks of the step that no other line has"});
    }
  }
  if (tasks == 0) tasks = std::max<size_t>(covered.size(), has_rest ? 1 : 0);
  const int64_t missing = std::min(covered.find('\0'), covered.size());
  return has_rest || (tasks > 0 && missing >= tasks) ||
         report.Error({"Configuration file ", path, " invalid, no record for task id ", missing});
}

Words ProgramOf(std::string_view text, int task) {
  const std::string joined = ReplaceAll(text, "\\\n", "");
  std::string_view ranks;
  std::string_view command;
  for (text = joined; NextProgram(text, ranks, command);) {
    if (ranks == "*") return SplitProgram(command, task, task);
    for (int64_t offset = 0; !ranks.empty();) {
      std::string_view range = ConsumeUntil(ranks, ',');
      const int64_t low = ConsumeNumber(range).value_or(0);
      const int64_t high = ConsumePrefix(range, "-") ? ParseNumber(range).value_or(low) : low;
      if (task >= low && task <= high) return SplitProgram(command, task, offset + task - low);
      offset += high - low + 1;
    }
  }
  return {};
}

}  // namespace jobglot::run::slurm
