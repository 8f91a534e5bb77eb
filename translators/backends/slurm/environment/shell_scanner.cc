#include "translators/backends/slurm/environment/shell_scanner.h"

#include <algorithm>
#include <array>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace jobglot::slurm {
namespace {

constexpr absl::string_view kCodeWordEnds = " \t\"';&|()`<>$\\";
constexpr auto kLeadingWords =
    std::to_array<absl::string_view>({"if", "then", "else", "elif", "while", "until", "do", "!",
                                      "{", "time", "exec", "nohup", "eval"});
constexpr auto kOtherKeywords =
    std::to_array<absl::string_view>({"for", "select", "case", "function", "done", "fi", "esac"});

// A comment in quoted text is most likely one for the shell that gets the text.
absl::string_view UnlessComment(absl::string_view text) {
  text = absl::StripAsciiWhitespace(text);
  return absl::StartsWith(text, "#") && !absl::StrContains(text, "$") ? "" : text;
}

}  // namespace

bool LeadsToCommand(absl::string_view word) { return absl::c_linear_search(kLeadingWords, word); }

bool ShellScanner::InText() const {
  const char closer = frames_.back().closer;
  return !continued_ && (!document_end_.empty() || closer == '"' || closer == '\'');
}

ScriptLine ShellScanner::Scan(absl::string_view whole) {
  line_ = {};
  if (!document_end_.empty() && !continued_) {
    if (absl::StripAsciiWhitespace(whole) == document_end_) {
      document_end_ = {};
    } else {
      line_.text = UnlessComment(whole);
    }
    return std::move(line_);
  }
  line_.text = rest_ = whole;
  line_.owner = frames_.front().command;
  continued_ = false;
  while (!rest_.empty()) frames_.back().is_code ? ScanCode() : ScanText();
  frames_.back().in_word = false;
  if (!continued_ && frames_.back().is_code) EndCommand();
  line_.text = UnlessComment(line_.text);
  return std::move(line_);
}

absl::string_view ShellScanner::Take(size_t size) {
  const absl::string_view taken = rest_.substr(0, size);
  rest_.remove_prefix(taken.size());
  return taken;
}

void ShellScanner::Open(char closer, bool is_code) {
  Frame& outer = frames_.back();
  // A command whose name is quoted or computed is not known.
  if (!outer.in_word) outer.expects_command = false;
  outer.in_word = true;
  frames_.push_back({.closer = closer, .is_code = is_code});
}

void ShellScanner::EndCommand() {
  Frame& frame = frames_.back();
  frame.in_word = false;
  if (frame.command == "[[") return;
  frame.expects_command = true;
  frame.command = {};
}

// What opens a frame both in code and between double quotes.
bool ShellScanner::ScanOpening() {
  if (absl::ConsumePrefix(&rest_, "\\")) {
    continued_ = Take(1).empty();
  } else if (absl::ConsumePrefix(&rest_, "$((")) {
    Open(')', false);
    Open(')', false);
  } else if (absl::ConsumePrefix(&rest_, "$(")) {
    Open(')', true);
  } else if (absl::ConsumePrefix(&rest_, "${")) {
    Open('}', false);
  } else if (absl::ConsumePrefix(&rest_, "`")) {
    Open('`', true);
  } else if (absl::ConsumePrefix(&rest_, "\"")) {
    Open('"', false);
  } else {
    return false;
  }
  return true;
}

void ShellScanner::ScanText() {
  const char closer = frames_.back().closer;
  const bool in_list = closer == ')';
  if (rest_.front() == closer) {
    Take(1);
    frames_.pop_back();
  } else if (closer == '\'') {
    Take(rest_.find('\''));
  } else if (in_list && rest_.front() == '#' &&
             (rest_.data() == line_.text.data() || absl::ascii_isblank(rest_.data()[-1]))) {
    line_.text.remove_suffix(Take(rest_.size()).size());
  } else if (!ScanOpening()) {
    const char c = Take(1).front();
    if (in_list && (c == '(' || c == '\'')) Open(c == '(' ? ')' : c, false);
  }
}

void ShellScanner::ScanCode() {
  Frame& frame = frames_.back();
  const char c = rest_.front();
  if (c == '#' && !frame.in_word) {
    line_.text.remove_suffix(Take(rest_.size()).size());
  } else if (absl::ascii_isblank(c)) {
    Take(1);
    frame.in_word = false;
  } else if (c == '`' && frame.closer == c) {
    Take(1);
    frames_.pop_back();
  } else if (c == '(' || c == ')') {
    ScanParenthesis();
  } else if (c == '<' || c == '>' || absl::StartsWith(rest_, "&>")) {
    ScanRedirection();
  } else if (c == ';' || c == '&' || c == '|') {
    frame.in_pattern |= absl::StartsWith(rest_, ";;") || absl::StartsWith(rest_, ";&");
    Take(1);
    EndCommand();
  } else if (absl::ConsumePrefix(&rest_, "'")) {
    Open('\'', false);
  } else if (!ScanOpening()) {
    ScanWord();
  }
}

void ShellScanner::ScanParenthesis() {
  Frame& frame = frames_.back();
  if (Take(1) == ")") {
    if (std::exchange(frame.in_pattern, false)) {
      EndCommand();
    } else if (frame.closer == ')') {
      frames_.pop_back();
    }
  } else if (frame.in_pattern) {
    return;
  } else if (absl::ConsumePrefix(&rest_, "(")) {
    Open(')', false);
    Open(')', false);
  } else if (!frame.command.empty() && absl::ConsumePrefix(&rest_, ")")) {
    functions_.insert(frame.command);
    if (!line_.commands.empty() && line_.commands.back() == frame.command) {
      line_.commands.pop_back();
    }
    EndCommand();
  } else {
    // An array follows its "=" at once, and a subshell stands apart.
    Open(')', !frame.in_word && frame.command != "[[");
  }
}

void ShellScanner::ScanRedirection() {
  const absl::string_view mark = Take(rest_.find_first_not_of("<>&"));
  frames_.back().in_word = false;
  if (mark == "<<") absl::ConsumePrefix(&rest_, "-");
  rest_ = absl::StripLeadingAsciiWhitespace(rest_);
  if (mark != "<<") {
    // The file's name is no command.
    frames_.back().in_word = !absl::StartsWith(rest_, "(");
    return;
  }
  const absl::string_view word = Take(rest_.find_first_of(" \t;&|<>)"));
  document_end_ = word.substr(std::min(word.find_first_not_of("\"'\\"), word.size()));
  document_end_ = document_end_.substr(0, document_end_.find_first_of("\"'"));
}

void ShellScanner::ScanWord() {
  Frame& frame = frames_.back();
  const absl::string_view word = Take(rest_.find_first_of(kCodeWordEnds, 1));
  if (std::exchange(frame.in_word, true)) return;
  if (frame.in_pattern) {
    frame.in_pattern = word != "esac";
  } else if (frame.command == "[[") {
    if (word == "]]") frame.command = {};
  } else if (frame.command == "case") {
    frame.in_pattern = word == "in";
  } else if (frame.command == "function") {
    functions_.insert(word);
    frame.command = word;
  } else if (frame.expects_command && !absl::StrContains(word, '=') && !LeadsToCommand(word)) {
    TakeCommand(word);
  }
}

void ShellScanner::TakeCommand(absl::string_view word) {
  Frame& frame = frames_.back();
  frame.expects_command = false;
  frame.command = word.substr(word.rfind('/') + 1);
  if (frames_.size() == 1 && line_.owner.empty()) line_.owner = frame.command;
  const bool is_name = word == "." || (!frame.command.empty() && word.front() != '$' &&
                                       absl::ascii_isalpha(frame.command.front()));
  if (is_name && !absl::c_linear_search(kOtherKeywords, word) && !functions_.contains(word)) {
    line_.commands.push_back(frame.command);
  }
}

}  // namespace jobglot::slurm
