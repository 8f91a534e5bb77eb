#include "translators/shell/parser.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/shell/lexer.h"

namespace jobglot::shell {
namespace {

constexpr CharSet kOperators(";&|<>()");

// The parser follows every branch, so it only skips these keywords.
constexpr WordList kControlWords =
    "if then else elif fi while until do done esac ! end endif endsw";

bool StartsWithCommand(const Statement& statement, WordList names) {
  return !statement.words.empty() && IsAmong(statement.words.front().value, names);
}

}  // namespace

Parser::Parser(const Word& text, Syntax syntax, Scope& scope, Interpreter& interpreter)
    : whole_(text),
      text_(text.value),
      csh_(syntax == Syntax::kCsh),
      scope_(scope),
      interpreter_(interpreter),
      line_(text.line),
      last_line_(text.line == 0 ? 0
                                : text.line + static_cast<int>(absl::c_count(text.source, '\n'))) {
  scope_.Spend(text.source.size() + text_.size());
  // Words can point into the script if the word's source is its value, bare or in quotes.
  const size_t quote = text.source.size() == text_.size() + 2 ? 1 : 0;
  verbatim_ = text.source.substr(quote, text.source.size() - 2 * quote) == text_;
  if (verbatim_) text_ = text.source.substr(quote, text_.size());
}

bool Parser::Take(absl::string_view mark) {
  if (!absl::StartsWith(Rest(), mark)) return false;
  at_ += mark.size();
  return true;
}

// Also skips a comment and a line's continuation. Returns whether any text is left.
bool Parser::SkipBlanks() {
  while (!AtEnd()) {
    if (Peek() == ' ' || Peek() == '\t') {
      ++at_;
    } else if (Peek() == '#') {
      at_ = std::min(text_.find('\n', at_), text_.size());
    } else if (!Take("\\\n")) {
      return true;
    }
  }
  return false;
}

void Parser::PassLineEnd() { at_ = std::max(at_ + 1, std::exchange(after_documents_, 0)); }

void Parser::ParseList(char closer) {
  const int conditions = scope_.conditions();
  List list = {.closer = closer, .conditions = conditions};
  const bool in_backticks = std::exchange(in_backticks_, closer == '`');
  scope_.Descend();
  while (list.open_braces >= 0 && SkipBlanks()) {
    const char c = Peek();
    if (c == closer && (c == '`' || (c == ')' && !list.in_pattern && list.in_test == 0))) {
      ++at_;
      break;
    }
    if (!ParseOperator(list)) ParseWord(list);
  }
  Finish(list);
  scope_.conditions() = conditions;
  scope_.Ascend();
  in_backticks_ = in_backticks;
}

bool Parser::ParseOperator(List& list) {
  const char c = Peek();
  if (c == '\n') {
    list.in_test = 0;
    // A line that ends in && or || goes on.
    if (Finish(list)) scope_.conditions() = list.conditions;
    PassLineEnd();
  } else if (!kOperators.Has(c)) {
    return false;
  } else if (list.in_pattern) {
    list.in_pattern = text_[at_++] != ')';
  } else if (c == '(' || c == ')') {
    ParseParenthesis(list);
  } else if (list.in_test > 0) {
    ++at_;
  } else if (c == '<' || c == '>' || (c == '&' && Peek(1) == '>')) {
    ParseRedirection(list.statement);
  } else {
    ParseSeparator(list);
  }
  return true;
}

void Parser::ParseSeparator(List& list) {
  Finish(list);
  if (Take("||")) {
    scope_.conditions() = list.conditions + 1;
  } else if (Take("&&")) {
    if (list.after_test && !list.after_test_for_file) scope_.conditions() = list.conditions + 1;
  } else {
    if (Peek() != '|') scope_.conditions() = list.conditions;
    list.in_pattern = !csh_ && (Take(";;") || Take(";&"));
    if (!list.in_pattern) ++at_;
  }
}

void Parser::ParseParenthesis(List& list) {
  const bool opens = text_[at_++] == '(';
  if (csh_ && !list.statement.words.empty()) {
    list.in_test = std::max(list.in_test + (opens ? 1 : -1), 0);
    // A command may follow the condition.
    if (list.in_test == 0 && StartsWithCommand(list.statement, "test")) Finish(list);
  } else if (!opens || list.in_test > 0) {
    return;
  } else if (Peek() == '(') {
    SkipArithmetic();
  } else if (!list.statement.words.empty() && SkipBlanks() && Take(")")) {
    ParseFunction(list);
  } else {
    ReadSubstitution(')');
  }
}

// The function's name is the statement's last word.
void Parser::ParseFunction(List& list) {
  const std::string name = std::exchange(list.statement, {}).words.back().value;
  while (SkipBlanks() && Peek() == '\n') PassLineEnd();
  const size_t start = at_;
  const int line = Line();
  if (!Take("{") && !Take("(")) return;
  const bool was_in_definition = std::exchange(in_definition_, true);
  ParseList(text_[start] == '{' ? '}' : ')');
  in_definition_ = was_in_definition;
  if (in_definition_) return;
  interpreter_.Define(name, WordFrom(start, line, std::string(text_.substr(start, at_ - start))));
}

void Parser::ParseRedirection(Statement& statement) {
  if (Take("<(") || Take(">(")) {
    ReadSubstitution(')');
    statement.words.push_back(WordFrom(at_, Line(), "/dev/fd/63"));
    return;
  }
  if (Peek(2) != '<' && Take("<<")) return ParseDocument(statement);
  const size_t start = at_;
  at_ += CharSet("<>&").RunIn(Rest());
  const absl::string_view mark = text_.substr(start, at_ - start);
  if (Peek() == (csh_ ? '!' : '|')) ++at_;
  if (!SkipBlanks() || kWordEnds.Has(Peek())) return;
  const size_t file_start = at_;
  const int line = Line();
  std::string value;
  ReadWord(/*split=*/false, value);
  Word file = WordFrom(file_start, line, std::move(value));
  if (mark == "<<<") {
    statement.document = std::move(file);
  } else if (csh_ || mark.back() != '&' || !CharSet("0123456789-").HasAll(file.value)) {
    (absl::StrContains(mark, '>') ? statement.outputs : statement.inputs)
        .push_back(std::move(file));
  }
}

// Reads a here-document from just after its "<<". PassLineEnd skips its lines later.
void Parser::ParseDocument(Statement& statement) {
  Take("-");
  SkipBlanks();
  absl::string_view rest = Rest();
  const std::string delimiter = ConsumeDelimiter(rest);
  const absl::string_view written = Rest().substr(0, Rest().size() - rest.size());
  at_ += written.size();
  size_t start = after_documents_;
  int line = Line();
  for (size_t from = at_; start <= at_ && from < text_.size(); ++line) {
    from = std::min(text_.find('\n', from), text_.size()) + 1;
    if (text_[from - 2] != '\\') start = from;
  }
  if (start <= at_ || start >= text_.size()) {
    after_documents_ = text_.size();
    return;
  }
  size_t end = start;
  for (after_documents_ = start; after_documents_ < text_.size(); end = after_documents_) {
    after_documents_ = std::min(text_.find('\n', end), text_.size() - 1) + 1;
    const absl::string_view each =
        absl::StripAsciiWhitespace(text_.substr(end, after_documents_ - end));
    if (each == delimiter || (csh_ && each == written)) break;
  }
  const absl::string_view body = text_.substr(start, end - start);
  Word document = {std::string(body), verbatim_ ? body : whole_.source, std::min(line, last_line_)};
  // Quotes in the delimiter turn expansion off.
  if (delimiter == written && !in_definition_) {
    std::string expanded;
    Parser(document, csh_ ? Syntax::kCsh : Syntax::kPosix, scope_, interpreter_)
        .ReadQuoted('\\', expanded);
    document.value = std::move(expanded);
  }
  statement.document = std::move(document);
}

void Parser::ParseWord(List& list) {
  Statement& statement = list.statement;
  const absl::string_view rest = Rest();
  // Only so much is needed to tell a keyword or the number of a redirected stream.
  const absl::string_view start = rest.substr(0, 10);
  const absl::string_view plain = start.substr(0, kWordEnds.RunOutside(start));
  const bool is_stream = !csh_ && plain.size() == 1 && absl::ascii_isdigit(plain.front()) &&
                         (Peek(1) == '<' || Peek(1) == '>');
  if (is_stream || TakeKeyword(plain, list)) {
    at_ += plain.size();
    if (plain == "function" && SkipBlanks()) {
      ReadFields(statement.words);
      if (SkipBlanks() && Peek() != '(' && !statement.words.empty()) ParseFunction(list);
    }
    return;
  }
  const bool may_assign = statement.words.empty() ||
                          StartsWithCommand(statement, "export declare local readonly typeset");
  if (const size_t size = may_assign && !csh_ && !list.in_pattern ? NameSize(rest) : 0; size > 0) {
    if (Peek(size) == '=') return ParseAssignment(size + 1, statement);
    if (Peek(size) == '+' && Peek(size + 1) == '=') return ParseAssignment(size + 2, statement);
  }
  ReadFields(statement.words);
  if (list.in_pattern) statement.words.clear();
}

// Acts on the word if it is a keyword, and returns whether the caller must skip it.
bool Parser::TakeKeyword(absl::string_view word, List& list) {
  std::vector<Word>& words = list.statement.words;
  if (list.in_pattern) {
    list.in_pattern = word != "esac";
    return !list.in_pattern;
  }
  if (!words.empty()) {
    if (word == "]]") list.in_test = 0;
    if (word != "in" || words.front().value != "case") return false;
    words.clear();
    return list.in_pattern = true;
  }
  CountBranch(word, list);
  if (word == "[[") list.in_test = 1;
  if (word == "{") ++list.open_braces;
  if (word == "}" && (list.open_braces > 0 || list.closer == '}')) --list.open_braces;
  if (csh_ && (word == "if" || word == "while")) words.push_back(WordFrom(at_, Line(), "test"));
  return word == "{" || word == "}" || word == "function" || IsAmong(word, kControlWords);
}

void Parser::CountBranch(absl::string_view keyword, List& list) {
  std::vector<int>& outside = list.outside_branches;
  if (keyword == "if") {
    outside.push_back(list.conditions);
  } else if (outside.empty()) {
    return;
  } else if (IsAmong(keyword, "then else")) {
    list.conditions = outside.back() + (keyword == "then" && list.after_test_for_file ? 0 : 1);
    scope_.conditions() = list.conditions;
  } else if (IsAmong(keyword, "fi endif")) {
    scope_.conditions() = list.conditions = outside.back();
    outside.pop_back();
  }
}

// `name_size` includes the equals sign.
void Parser::ParseAssignment(size_t name_size, Statement& statement) {
  const size_t start = at_;
  const int line = Line();
  std::string value(text_.substr(at_, name_size));
  at_ += name_size;
  if (Take("(")) {
    if (value[name_size - 2] == '+') value += kFieldBreak;
    while (SkipBlanks() && !Take(")")) {
      const size_t before = at_;
      ReadWord(/*split=*/true, value);
      if (at_ == before) {
        ++at_;
      } else {
        value += kFieldBreak;
      }
    }
  } else {
    ReadWord(/*split=*/false, value);
  }
  statement.assignments.push_back(WordFrom(start, line, std::move(value)));
}

// Hands the current statement to the interpreter, and clears it. Returns false if it was empty.
bool Parser::Finish(List& list) {
  Statement& statement = list.statement;
  const bool is_empty = statement.words.empty() && statement.assignments.empty() &&
                        statement.inputs.empty() && statement.outputs.empty();
  if (!is_empty && !in_definition_ && !scope_.exhausted()) interpreter_.Run(statement);
  if (!is_empty) {
    list.after_test = StartsWithCommand(statement, "test [ [[");
    list.after_test_for_file = list.after_test && statement.words.size() > 1 &&
                               IsAmong(statement.words[1].value, "-e -f -d -L");
  }
  for (auto* words :
       {&statement.assignments, &statement.words, &statement.inputs, &statement.outputs}) {
    words->clear();
  }
  statement.document.reset();
  return !is_empty;
}

}  // namespace jobglot::shell
