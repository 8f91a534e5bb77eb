// The part of the Parser that reads words.
#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "translators/shell/lexer.h"
#include "translators/shell/parser.h"

namespace jobglot::shell {
namespace {

// Stands for any number that the script computes. A number never starts an absolute path.
constexpr absl::string_view kSomeNumber = "0";

// What each word costs of the scan's budget, besides its bytes.
constexpr size_t kWordCost = 16;

}  // namespace

int Parser::Line() {
  const size_t end = std::min(at_, text_.size());
  line_ += static_cast<int>(std::count(text_.begin() + counted_, text_.begin() + end, '\n'));
  counted_ = end;
  return std::min(line_, last_line_);
}

Word Parser::WordFrom(size_t start, int line, std::string value) const {
  scope_.Spend(kWordCost);
  start = std::min(start, text_.size());
  return {std::move(value), verbatim_ ? text_.substr(start, at_ - start) : whole_.source, line};
}

void Parser::ReadFields(std::vector<Word>& words) {
  const size_t start = at_;
  const int line = Line();
  std::string value;
  ReadWord(/*split=*/true, value);
  if (at_ == start) {
    ++at_;
  } else if (!absl::StrContains(value, kFieldBreak)) {
    if (!value.empty() || text_[start] != '$')
      words.push_back(WordFrom(start, line, std::move(value)));
  } else {
    for (const absl::string_view field : absl::StrSplit(value, kFieldBreak, absl::SkipEmpty())) {
      if (!scope_.exhausted()) words.push_back(WordFrom(start, line, std::string(field)));
    }
  }
}

void Parser::ReadWord(bool split, std::string& value) {
  while (!AtEnd() && !kWordEnds.Has(Peek()) && (!in_backticks_ || Peek() != '`')) {
    const Token token = FirstToken(Rest());
    if (token.Is('$') || token.Is('`')) {
      ReadDollar(split, value);
      continue;
    }
    at_ += token.size;
    if (token.Is('"')) {
      ReadQuoted('"', value);
    } else {
      value.append(token.text.data(), token.text.size());
    }
  }
}

// Reads by the rules of double quotes up to `closer`, which is a double quote or a brace. With a
// backslash for `closer` it reads to the end of the text, as a here-document needs.
void Parser::ReadQuoted(char closer, std::string& value) {
  scope_.Descend();
  while (!AtEnd()) {
    const Token token = FirstToken(Rest(), /*in_double_quotes=*/true);
    if (token.Is('$') || token.Is('`')) {
      ReadDollar(/*split=*/false, value);
      continue;
    }
    at_ += token.size;
    if (token.Is(closer)) break;
    closer == '}' && token.Is('"') ? ReadQuoted('"', value) : absl::StrAppend(&value, token.text);
  }
  scope_.Ascend();
}

// Reads the expansion that starts at the current dollar sign or backtick.
void Parser::ReadDollar(bool split, std::string& value) {
  std::string expanded;
  const char next = Peek(1);
  if (text_[at_++] == '`') {
    expanded = ReadSubstitution('`');
  } else if (Take("(")) {
    if (Peek() == '(') {
      SkipArithmetic();
      expanded = std::string(kSomeNumber);
    } else {
      expanded = ReadSubstitution(')');
    }
  } else if (Take("{")) {
    expanded = ReadBraces();
  } else if (kNameCharacters.Has(next) || next == '@' || next == '*') {
    const absl::string_view name = text_.substr(at_, std::max<size_t>(NameSize(Rest()), 1));
    at_ += name.size();
    if (!in_definition_) expanded = scope_.Expand(next == '*' ? "@" : name, Line());
  } else if (CharSet("$?#!").Has(next)) {
    // In csh, $?NAME asks whether the variable is set.
    ++at_;
    const absl::string_view name = Rest().substr(0, csh_ ? NameSize(Rest()) : 0);
    at_ += name.size();
    if (!name.empty()) scope_.MarkTestedForUnset(name);
    expanded = std::string(kSomeNumber);
  } else {
    expanded = "$";
  }
  if (split) std::replace_if(expanded.begin(), expanded.end(), absl::ascii_isspace, kFieldBreak);
  value += expanded;
}

// Reads a parameter expansion, from just after its "${".
std::string Parser::ReadBraces() {
  const int line = Line();
  const bool is_all = Peek() == '@' || Peek() == '*';
  const absl::string_view name = is_all ? "@" : Rest().substr(0, kNameCharacters.RunIn(Rest()));
  at_ += name.size();
  const bool is_element = Peek() == '[' && Peek(1) != '@' && Peek(1) != '*';
  if (!Take("[@]")) Take("[*]");
  const bool colon = Peek() == ':' && CharSet("-=+?").Has(Peek(1));
  if (colon) ++at_;
  const char operation = Peek();
  if (operation != '}') ++at_;
  std::string operand;
  ReadQuoted('}', operand);
  if (in_definition_ || name.empty()) return std::string(kSomeNumber);
  if (CharSet("-=+").Has(operation)) {
    scope_.MarkOptional(name);
    std::optional<std::string> value = scope_.Find(name);
    const bool is_set = value && !(colon && value->empty());
    if (operation == '+') return is_set ? operand : "";
    if (is_set) return *std::move(value);
    if (operation == '=') scope_.Set(name, operand);
    return operand;
  }
  std::string value = scope_.Expand(name, line);
  // The index is not evaluated: the first element stands for any.
  if (is_element) return value.substr(0, value.find(kFieldBreak));
  if (CharSet("}?").Has(operation)) return value;
  // What is cut from the end or replaced seldom changes the folder that a path starts from.
  return operation == '%' || operation == '/' ? value + scope_.NewUnknownPart()
                                              : scope_.NewUnknownPart();
}

// Reads a command substitution or a subshell, from just after its opening bracket or backtick.
std::string Parser::ReadSubstitution(char closer) {
  if (!in_definition_) return interpreter_.InSubshell([&] { ParseList(closer); });
  ParseList(closer);
  return "";
}

// Skips "((...))" from its second parenthesis, and sets the variables that it assigns.
void Parser::SkipArithmetic() {
  for (int open = 1; open > 0 && !AtEnd();) {
    const size_t size = NameSize(Rest());
    const absl::string_view name = text_.substr(at_, size);
    if (size > 0 && Peek(size) == '=' && !in_definition_)
      scope_.Set(name, std::string(kSomeNumber));
    if (Peek() == '(') ++open;
    if (Peek() == ')') --open;
    at_ += std::max<size_t>(size, 1);
  }
}

}  // namespace jobglot::shell
