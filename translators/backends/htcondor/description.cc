#include "translators/backends/htcondor/description.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/status/statusor.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "translators/backends/htcondor/commands.h"
#include "translators/backends/htcondor/macros.h"
#include "translators/backends/htcondor/queue.h"
#include "translators/batch/header/option_parser.h"
#include "translators/batch/header/script.h"
#include "translators/core/chars.h"
#include "translators/core/codes.h"
#include "translators/core/limits.h"
#include "translators/core/names.h"
#include "translators/core/quantity.h"
#include "translators/core/report.h"
#include "translators/core/source_map.h"
#include "translators/shell/words.h"

namespace jobglot::batch::htcondor {
namespace {

constexpr CharSet kInName = CharSet::AlnumAnd("_.+");

// Whether the line starts with this word, and does not define a macro of that name.
bool ConsumeKeyword(absl::string_view& line, absl::string_view keyword) {
  const absl::string_view rest =
      absl::StripLeadingAsciiWhitespace(line.substr(std::min(keyword.size(), line.size())));
  if (!absl::EqualsIgnoreCase(line.substr(0, kInName.RunIn(line)), keyword) ||
      absl::StartsWith(rest, "=") || absl::StartsWith(rest, "@="))
    return false;
  line = rest;
  return true;
}

class DescriptionParser {
 public:
  DescriptionParser(const SubmitLine& command, const Limits& limits, Report& report)
      : command_(command), report_(report), budget_(4 * limits.document_bytes) {}

  std::vector<Statement> Parse(absl::string_view text) && {
    ReadFromCommandLine(command_.first);
    rest_ = text;
    while (!rest_.empty() && report_.error_count() < kMostSuggestions && budget_ >= 0) {
      const size_t size = rest_.size();
      const absl::string_view start = rest_;
      line_ = next_line_;
      ReadLine(NextLine());
      next_line_ += static_cast<int>(absl::c_count(start.substr(0, size - rest_.size()), '\n'));
    }
    if (!branches_.empty()) Refuse("if", R"(this "if" has no "endif")", "add one");
    line_ = kOnCommandLine;
    if (command_.queue && !statements_.empty())
      Refuse("-queue", "the file has a queue statement already", "keep one of the two");
    if (command_.queue && statements_.empty()) ReadQueue(*command_.queue);
    if (statements_.empty() && !report_.has_errors())
      report_.AddAt(Code::kNoJob, {}, "the description has no queue statement",
                    "end it with the line \"queue\"");
    return std::move(statements_);
  }

 private:
  struct Branch {
    bool is_taken = false;
    bool was_taken = false;
  };

  void Refuse(absl::string_view path, std::string message, std::string hint,
              Code code = Code::kSyntaxError) {
    report_.AddAt(code, {std::string(path), line_}, std::move(message), std::move(hint));
  }

  // With the lines that continue it, and without comments.
  std::string NextLine() {
    std::string line;
    for (bool continues = true; continues && !rest_.empty();) {
      absl::string_view part = absl::StripAsciiWhitespace(ConsumeScriptLine(rest_));
      const bool is_comment = absl::StartsWith(part, "#");
      continues = absl::ConsumeSuffix(&part, "\\") && !(is_comment && line.empty());
      if (!is_comment) absl::StrAppend(&line, part);
    }
    return line;
  }

  void ReadFromCommandLine(absl::Span<const std::string> lines) {
    const int line = std::exchange(line_, kOnCommandLine);
    for (const std::string& each : lines) Define(absl::StripAsciiWhitespace(each));
    line_ = line;
  }

  void ReadLine(absl::string_view line) {
    if (line.empty() || ReadConditional(line)) return;
    if (!branches_.empty() && !branches_.back().is_taken) return;
    if (ConsumeKeyword(line, "queue")) return ReadQueue(line);
    if (ConsumeKeyword(line, "include") || ConsumeKeyword(line, "use")) {
      return Refuse("include", "other files and templates are not read, and no command is run",
                    "put their lines into the description", Code::kUnsupported);
    }
    Define(line);
  }

  std::optional<std::string> Expand(Expander& expander, absl::string_view text) {
    std::optional<std::string> expanded = expander.Expand(text);
    if (!expanded && !report_.Has(Code::kLimitExceeded))
      Refuse("macro", "the macros refer to each other without end, or expand too much",
             "define each in terms of others only", Code::kLimitExceeded);
    return expanded;
  }

  bool Holds(absl::string_view condition) {
    Expander expander(macros_, {}, budget_);
    const std::string expanded = Expand(expander, condition).value_or("");
    used_.insert(expander.used().begin(), expander.used().end());
    absl::string_view text = absl::StripAsciiWhitespace(expanded);
    const bool negated = absl::ConsumePrefix(&text, "!");
    text = absl::StripLeadingAsciiWhitespace(text);
    if (ConsumeKeyword(text, "defined")) {
      const auto found =
          macros_.find(*used_.insert(absl::AsciiStrToLower(CanonicalName(text))).first);
      return negated != (found != macros_.end() && !found->second.value.empty());
    }
    const std::optional<int64_t> number = Calculate(text);
    const std::optional<bool> value = text.empty() ? false
                                      : number     ? *number != 0
                                                   : ParseBoolean(text);
    if (!value)
      Refuse("if", absl::StrCat("the condition ", Quoted(text), " is not worked out"),
             "test with \"defined\", or with true or false", Code::kUnsupported);
    return negated != value.value_or(false);
  }

  bool ReadConditional(absl::string_view line) {
    const bool opens = ConsumeKeyword(line, "if");
    if (opens) branches_.push_back({.was_taken = !branches_.empty() && !branches_.back().is_taken});
    const bool tests = opens || ConsumeKeyword(line, "elif");
    const bool ends = !tests && ConsumeKeyword(line, "endif");
    if (!tests && !ends && !ConsumeKeyword(line, "else")) return false;
    if (branches_.empty()) {
      Refuse("if", "no \"if\" stands before this line", "remove it");
    } else if (ends) {
      branches_.pop_back();
    } else {
      Branch& branch = branches_.back();
      branch.is_taken = !branch.was_taken && (!tests || Holds(line));
      branch.was_taken |= branch.is_taken;
    }
    return true;
  }

  // The lines up to "@TAG".
  std::string ReadLongValue(absl::string_view tag) {
    std::vector<absl::string_view> lines;
    while (!rest_.empty()) {
      const absl::string_view line = absl::StripAsciiWhitespace(ConsumeScriptLine(rest_));
      if (line == absl::StrCat("@", tag)) return absl::StrJoin(lines, "\n");
      if (!line.empty() && line.front() != '#') lines.push_back(line);
    }
    Refuse("@=", "this value is never ended",
           absl::StrCat("end it with the line ", Quoted(absl::StrCat("@", tag))));
    return "";
  }

  void Define(absl::string_view line) {
    const std::string name = CanonicalName(line.substr(0, kInName.RunIn(line)));
    absl::string_view rest = absl::StripLeadingAsciiWhitespace(line.substr(kInName.RunIn(line)));
    const bool is_long = absl::ConsumePrefix(&rest, "@=");
    if (shell::IsAmong(absl::AsciiStrToUpper(name), "JOB PARENT SUBDAG SPLICE VARS SCRIPT RETRY") &&
        !absl::StartsWith(rest, "=")) {
      rest_ = "";
      return Refuse("DAG", "this is a workflow for DAGMan, which is not read as a job",
                    "translate each of its submit descriptions", Code::kUnsupported);
    }
    if (name.empty() || name == kQueueEntry || (!is_long && !absl::ConsumePrefix(&rest, "="))) {
      return Refuse(
          "line", "this line is neither NAME = VALUE nor a queue statement",
          HintForWord(
              line, R"(add "=" after the name, or start a comment with "#" on a line of its own)"));
    }
    if (absl::c_any_of(rest, [](char c) { return c == '\x01' || c == '\x02'; }))
      return Refuse(name, "the value holds a control character", "remove it", Code::kInvalidValue);
    const std::string value = is_long ? ReadLongValue(absl::StripAsciiWhitespace(rest))
                                      : std::string(absl::StripAsciiWhitespace(rest));
    Definition& definition = macros_[absl::AsciiStrToLower(name)];
    // A macro's own name stands for its earlier value.
    std::string resolved;
    absl::string_view text = value;
    while (const std::optional<Reference> use = budget_ < 0 ? std::nullopt : FindReference(text)) {
      const std::pair<absl::string_view, absl::string_view> parts =
          absl::StrSplit(use->inside, absl::MaxSplits(':', 1));
      const bool is_own =
          use->function.empty() && absl::EqualsIgnoreCase(CanonicalName(parts.first), name);
      absl::StrAppend(&resolved, text.substr(0, is_own ? use->start : use->start + use->size),
                      !is_own                    ? ""
                      : definition.value.empty() ? parts.second
                                                 : definition.value);
      if (is_own) budget_ -= std::ssize(definition.value);
      text.remove_prefix(use->start + use->size);
    }
    definition = {name, absl::StrCat(resolved, text), line_};
    if (budget_ < 0) Refuse(name, "the macro expands too much", "shorten it", Code::kLimitExceeded);
  }

  // Fills in the commands, then the macros that their functions name, and last what nothing uses.
  void AddCommands(Statement& statement) {
    constexpr int64_t kBytesForEach = 64;
    Expander expander(macros_, statement.queue.variables, budget_);
    expander.KeepUndefined();
    const auto add = [&](auto is_wanted) {
      const size_t before = statement.commands.size();
      for (const auto& [key, definition] : macros_) {
        if (budget_ < 0 || definition.value.empty() || statement.commands.contains(key) ||
            !is_wanted(key))
          continue;
        statement.commands[key] = {definition.name, Expand(expander, definition.value).value_or(""),
                                   definition.line};
        ReportUndefined(expander.TakeUndefined(), definition);
      }
      budget_ -= kBytesForEach * std::ssize(macros_);
      return statement.commands.size() > before;
    };
    add([](const std::string& key) { return IsCommand(key); });
    while (add([&](const std::string& key) { return expander.named().contains(key); })) {
    }
    used_.insert(expander.used().begin(), expander.used().end());
    used_.insert(expander.named().begin(), expander.named().end());
    add([&](const std::string& key) {
      if (used_.contains(key)) return false;
      if (statements_.size() == 1) ReportUnused(macros_.at(key));
      return true;
    });
    if (budget_ < 0 && !report_.Has(Code::kLimitExceeded))
      Refuse("queue", "the description has too many statements and macros",
             "list the jobs' values in one queue statement", Code::kLimitExceeded);
  }

  void ReportUndefined(const std::set<std::string>& uses, const Definition& definition) {
    if (uses.empty() || statements_.size() > 1) return;
    report_.AddAt(
        Code::kSuspiciousValue, {definition.name, definition.line},
        absl::StrCat("nothing defines ", Quoted(absl::StrJoin(uses, " ")), ", so it is empty"),
        "define it in the file, or on condor_submit's line as NAME=VALUE");
  }

  void ReportUnused(const Definition& definition) {
    const std::string nearest = report_.diagnostics().size() < kMostSuggestions
                                    ? Commands().Suggest(absl::AsciiStrToLower(definition.name))
                                    : "";
    report_.AddAt(Code::kNativeUnknown, {definition.name, definition.line},
                  "condor_submit has no such command, and nothing uses it as a macro",
                  nearest.empty() ? "remove it, or start an attribute's name with \"+\"" : nearest);
  }

  void ReadQueue(absl::string_view arguments) {
    ReadFromCommandLine(command_.appended);
    Expander expander(macros_, {}, budget_);
    absl::StatusOr<Queue> queue = ParseQueue(Expand(expander, arguments).value_or(""), rest_);
    used_.insert(expander.used().begin(), expander.used().end());
    if (!queue.ok())
      return Refuse("queue", std::string(queue.status().message()),
                    "write queue, queue 10, queue name in (a, b), or queue x, y from FILE");
    queue->line = line_;
    statements_.push_back({.queue = *std::move(queue)});
    AddCommands(statements_.back());
  }

  const SubmitLine& command_;
  Report& report_;
  int64_t budget_;
  absl::string_view rest_;
  int line_ = 0;
  int next_line_ = 1;
  Macros macros_;
  std::set<std::string> used_;
  std::vector<Branch> branches_;
  std::vector<Statement> statements_;
};

}  // namespace

SubmitLine SplitSubmitLine(absl::Span<const std::string> words, Report& report) {
  SubmitLine line;
  for (size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    const Place place = {word.substr(0, word.find('=')), kOnCommandLine};
    // Each option may be cut short.
    const auto is = [&](absl::string_view names) {
      const absl::string_view given = absl::StripPrefix(absl::string_view(word).substr(1), "-");
      return absl::c_any_of(absl::StrSplit(names, ' '),
                            [&](absl::string_view name) { return absl::StartsWith(name, given); });
    };
    if (word.size() < 2 || word.front() != '-') {
      if (absl::StrContains(word, '=')) line.first.push_back(word);
      if (!absl::StrContains(word, '=') && word != "-") line.file = word;
    } else if (is("queue")) {
      line.queue = absl::StrJoin(words.subspan(i + 1), " ");
      break;
    } else if (is("append batch-name file name remote pool addr maxjobs") &&
               i + 1 == words.size()) {
      report.AddAt(Code::kMissingField, place, "this option needs a value",
                   "write it after the option");
    } else if (is("append batch-name")) {
      line.appended.push_back(absl::StrCat(is("append") ? "" : "batch_name = ", words[i + 1]));
      ++i;
    } else if (is("file")) {
      line.file = words[++i];
    } else if (is("name remote pool addr maxjobs")) {
      ++i;
    } else if (!is("terse verbose unused debug disable spool factory single-cluster "
                   "allow-crlf-script")) {
      report.AddAt(Code::kUnknownField, place,
                   "with this option, condor_submit submits no batch job, or it has no such option",
                   "remove it");
    }
  }
  return line;
}

std::vector<Statement> ParseDescription(absl::string_view text, const SubmitLine& line,
                                        const Limits& limits, Report& report) {
  return DescriptionParser(line, limits, report).Parse(text);
}

std::string FormatCommand(absl::string_view name, absl::string_view value) {
  if (!absl::StrContains(value, '\n') && !absl::EndsWith(value, "\\"))
    return absl::StrCat(name, value.empty() ? " =" : " = ", value, "\n");
  const std::string tag = "end" + StableHash(value, 8);
  return absl::StrCat(name, " @=", tag, "\n", value, "\n@", tag, "\n");
}

std::optional<int64_t> CountJobs(absl::Span<const Statement> statements,
                                 const google::protobuf::RepeatedPtrField<v1::File>& files) {
  int64_t jobs = 0;
  for (const Statement& statement : statements) {
    const std::optional<std::vector<Item>> items = ItemsOf(statement.queue, files);
    if (!items) return std::nullopt;
    jobs = SaturatingAdd(jobs, SaturatingMultiply(std::ssize(*items), statement.queue.count));
  }
  return jobs;
}

}  // namespace jobglot::batch::htcondor
