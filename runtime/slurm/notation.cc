#include "runtime/slurm/notation.h"

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/text.h"
#include "runtime/job/manager.h"
#include "runtime/job/settings.h"
#include "runtime/job/state.h"

namespace jobglot::run::slurm {
namespace {

constexpr size_t kMostHostsInList = 65536;
constexpr size_t kLongestHostPattern = 4096;
// Larger numbers are refused, so that products of them do not overflow.
constexpr int64_t kLargestAmount = INT32_MAX;

// Adds the names that `stem` followed by `pattern` stands for.
bool ExpandHost(std::string_view stem, std::string_view pattern, Words& hosts) {
  constexpr size_t kLongestName = 1024;
  const bool has_range = pattern.find('[') != std::string_view::npos;
  const std::string prefix = Cat({stem, ConsumeUntil(pattern, '[')});
  if (prefix.size() > kLongestName || prefix.find(']') != std::string::npos) return false;
  if (!has_range) {
    hosts.push_back(prefix);
    return hosts.size() <= kMostHostsInList;
  }
  if (pattern.find(']') == std::string_view::npos) return false;
  std::string_view ranges = ConsumeUntil(pattern, ']');
  do {
    std::string_view range = ConsumeUntil(ranges, ',');
    const std::string_view first = ConsumeUntil(range, '-');
    const int64_t low = ParseNumber(first).value_or(-1);
    const int64_t high = range.empty() ? low : ParseNumber(range).value_or(-1);
    if (low < 0 || high < low) return false;
    for (int64_t number = low; number <= high; ++number) {
      if (!ExpandHost(Cat({prefix, Padded(number, first.size())}), pattern, hosts)) return false;
    }
  } while (!ranges.empty());
  return true;
}

// A host's name without the digits at its end.
std::string_view StemOf(std::string_view host) {
  while (!host.empty() && host.back() >= '0' && host.back() <= '9') host.remove_suffix(1);
  return host;
}

bool HostComesBefore(std::string_view a, std::string_view b) {
  if (const int order = StemOf(a).compare(StemOf(b)); order != 0) return order < 0;
  return a.size() == b.size() ? a < b : a.size() < b.size();
}

char Lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

// A row is the letter of a field in a file's name, the variable that it stands for, and its value
// if that is not set.
constexpr std::string_view kFileNameFields =
    "A SLURM_ARRAY_JOB_ID\na SLURM_ARRAY_TASK_ID 4294967294\nb SLURM_ARRAY_TASK_ID 4\n"
    "J SLURM_JOB_ID\nj SLURM_JOB_ID\nN SLURMD_NODENAME\nn SLURM_NODEID\ns SLURM_STEP_ID batch\n"
    "t SLURM_PROCID\nu SLURM_JOB_USER\nx SLURM_JOB_NAME\n% - %\n";

// Adds what a field stands for, with zeros before a number. Fails if Slurm has no such field.
bool AppendField(std::string& name, char letter, int width, const Environment& variables) {
  std::string_view value;
  for (std::string_view rows = kFileNameFields; !value.starts_with(letter);) {
    if (rows.empty()) return false;
    value = ConsumeUntil(rows, '\n');
  }
  value.remove_prefix(2);
  const std::string_view own = variables.Get(ConsumeUntil(value, ' '));
  if (!own.empty()) value = own;
  if (letter == 'A' && value.empty()) value = variables.Get("SLURM_JOB_ID");
  if (letter == 'b') value.remove_prefix(value.size() - 1);
  if (letter != 'N' && letter != 'u' && letter != 'x' && ParseNumber(value)) {
    for (int size = value.size(); size < width; ++size) name += '0';
  }
  name += value;
  const std::string_view step = variables.Get("SLURM_STEP_ID");
  if (letter == 'J' && !step.empty()) Append(name, {".", step});
  return true;
}

}  // namespace

bool ExpandHosts(std::string_view list, Words& hosts) {
  size_t start = 0;
  bool in_range = false;
  for (size_t at = 0; at <= list.size(); ++at) {
    if (at < list.size()) {
      const char next = list[at];
      in_range = next == '[' || (in_range && next != ']');
      if (in_range || (next != ',' && next != ' ' && next != '\t' && next != '\n')) continue;
    }
    const std::string_view pattern(list.data() + start, at - start);
    start = at + 1;
    if (pattern.empty()) continue;
    if (pattern.size() > kLongestHostPattern || !ExpandHost("", pattern, hosts)) return false;
  }
  return true;
}

std::string CompressHosts(const Words& hosts) {
  std::string list;
  for (size_t at = 0; at < hosts.size();) {
    const size_t first = at;
    const std::string_view stem = StemOf(hosts[at]);
    std::string ranges;
    while (at < hosts.size() && StemOf(hosts[at]) == stem) {
      const std::string_view low = hosts[at].c_str() + stem.size();
      const std::optional<int64_t> start = ParseNumber(low);
      if (!start) break;
      int64_t high = *start;
      for (++at; at < hosts.size() && hosts[at] == Cat({stem, Padded(high + 1, low.size())});
           ++at) {
        ++high;
      }
      Append(ranges, {ranges.empty() ? "" : ",", low});
      if (high > *start) Append(ranges, {"-", Padded(high, low.size())});
    }
    if (first > 0) list += ',';
    if (at > first + 1) {
      Append(list, {stem, "[", ranges, "]"});
    } else {
      Append(list, {hosts[first]});
      at = first + 1;
    }
  }
  return list;
}

void SortHosts(Words& hosts) {
  // Shell's sort, which is a tenth of the size of std::sort.
  for (size_t gap = hosts.size() / 2; gap > 0; gap /= 2) {
    for (size_t end = gap; end < hosts.size(); ++end) {
      for (size_t at = end; at >= gap && HostComesBefore(hosts[at], hosts[at - gap]); at -= gap) {
        hosts[at].swap(hosts[at - gap]);
      }
    }
  }
}

std::string HostsForVariable(const Words& hosts) {
  constexpr size_t kLongestPlainList = 65536;
  std::string list = Join(hosts, ",");
  if (list.size() > kLongestPlainList) return CompressHosts(hosts);
  return list;
}

std::string CompressCounts(const std::vector<int>& counts) {
  std::string list;
  for (size_t first = 0, end = 0; first < counts.size(); first = end) {
    while (end < counts.size() && counts[end] == counts[first]) ++end;
    Append(list, {first == 0 ? "" : ",", counts[first]});
    if (end > first + 1) Append(list, {"(x", end - first, ")"});
  }
  return list;
}

int64_t CountAt(std::string_view list, int position, int64_t fallback) {
  for (int64_t left = position; !list.empty();) {
    std::string_view item = ConsumeUntil(list, ',');
    const int64_t count = ConsumeNumber(item).value_or(fallback);
    left -= ConsumePrefix(item, "(x") ? ConsumeNumber(item).value_or(1) : 1;
    if (left < 0) return std::min(count, kLargestAmount);
  }
  return fallback;
}

int64_t ParseMegabytes(std::string_view text) {
  int64_t amount = ConsumeNumber(text).value_or(-1);
  if (amount < 0 || amount > kLargestAmount) return -1;
  if (text.empty()) return amount;
  const size_t unit = std::string_view("kmgt").find(Lower(text.front()));
  text.remove_prefix(1);
  if (unit == std::string_view::npos || !(text.empty() || EqualsIgnoringCase(text, "b"))) return -1;
  amount = ((amount << (10 * unit)) + 1023) / 1024;
  return std::min(amount, kLargestAmount);
}

int64_t ParseMinutes(std::string_view text) {
  if (text == "-1" || EqualsIgnoringCase(text, "infinite") ||
      EqualsIgnoringCase(text, "unlimited")) {
    return 0;
  }
  // Slurm reads M, M:S, H:M:S, D-H, D-H:M and D-H:M:S.
  const bool has_days = text.find('-') != std::string_view::npos;
  int64_t unit = has_days ? 86400 : std::count(text.begin(), text.end(), ':') == 2 ? 3600 : 60;
  int64_t seconds = 0;
  while (true) {
    const int64_t number = ConsumeNumber(text).value_or(-1);
    if (number < 0 || number > kLargestAmount || unit == 0) return -1;
    seconds += number * unit;
    if (text.empty()) return (seconds + 59) / 60;
    if (!ConsumePrefix(text, unit == 86400 ? "-" : ":")) return -1;
    unit /= unit == 86400 ? 24 : 60;
  }
}

int ParseSignal(std::string_view text) {
  if (const std::optional<int64_t> number = ParseNumber(text)) return *number < NSIG ? *number : -1;
  if (EqualsIgnoringCase(text.substr(0, 3), "SIG")) text.remove_prefix(3);
  // In the order of their numbers, which Linux has alike on x86-64 and arm64.
  std::string_view names =
      "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP "
      "TSTP TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH";
  for (int number = 1; !names.empty(); ++number) {
    if (EqualsIgnoringCase(text, ConsumeUntil(names, ' '))) return number;
  }
  return -1;
}

int64_t ParseGpus(std::string_view text) {
  int64_t sum = 0;
  do {
    std::string_view item = ConsumeUntil(text, ',');
    item.remove_prefix(item.find_last_of(":=") + 1);
    const int64_t count = ParseNumber(item).value_or(-1);
    sum += count;
    if (count < 0 || sum > kLargestAmount) return -1;
  } while (!text.empty());
  return sum;
}

bool PlanWarning(std::string_view option, Plan& plan, std::string& error) {
  constexpr int64_t kDefaultSeconds = 60;
  if (option.empty()) return true;
  std::string_view text = option;
  while (text.find(':') != std::string_view::npos) {
    if (ConsumeUntil(text, ':').find_first_of("Bb") != std::string_view::npos) {
      plan.warned = Warned::kScript;
    }
  }
  plan.warning_signal = ParseSignal(ConsumeUntil(text, '@'));
  plan.warning_seconds = text.empty() ? kDefaultSeconds : ParseNumber(text).value_or(-1);
  return (plan.warning_signal > 0 && plan.warning_seconds >= 0) ||
         Fail(error, {"--signal=", option, " is not of the form [B:]SIGNAL[@SECONDS]"});
}

std::string FormatDuration(int64_t seconds, bool brief) {
  std::string text;
  if (seconds >= 86400) Append(text, {seconds / 86400, "-"});
  const int first_width = brief && text.empty() ? 1 : 2;
  if (!brief || seconds >= 3600) Append(text, {Padded(seconds / 3600 % 24, first_width), ":"});
  Append(text, {Padded(seconds / 60 % 60, text.empty() ? 1 : 2), ":", Padded(seconds % 60, 2)});
  return text;
}

std::string FormatDate(int64_t seconds) {
  int64_t day = seconds / 86400;
  for (int year = 1970;; ++year) {
    const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    for (int month = 1; month <= 12; ++month) {
      const int length = month == 2 ? 28 + leap : 30 + (month + month / 8) % 2;
      if (day < length) {
        return Cat({year, "-", Padded(month, 2), "-", Padded(day + 1, 2), "T",
                    FormatDuration(seconds % 86400, false)});
      }
      day -= length;
    }
  }
}

std::string ExpandFileName(std::string_view pattern, const Environment& variables) {
  constexpr int64_t kWidestNumber = 10;
  std::string name;
  // A backslash anywhere turns the fields off.
  const bool literal = pattern.find('\\') != std::string_view::npos;
  while (!pattern.empty()) {
    if (literal && ConsumePrefix(pattern, "\\") && pattern.empty()) break;
    std::string_view rest = pattern;
    if (!literal && ConsumePrefix(rest, "%")) {
      const int width = std::min(ConsumeNumber(rest).value_or(0), kWidestNumber);
      if (!rest.empty() && AppendField(name, rest.front(), width, variables)) {
        pattern = {rest.data() + 1, rest.size() - 1};
        continue;
      }
    }
    name += pattern.front();
    pattern.remove_prefix(1);
  }
  return name;
}

void NameScriptFiles(const Settings& settings, const Environment& variables, JobState& job) {
  job.input = ExpandFileName(settings.input, variables);
  job.output = ExpandFileName(settings.output, variables);
  job.error = ExpandFileName(settings.error, variables);
}

bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return Lower(x) == Lower(y); });
}

}  // namespace jobglot::run::slurm
