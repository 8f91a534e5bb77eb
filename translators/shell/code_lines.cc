#include "translators/shell/code_lines.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "translators/shell/lexer.h"

namespace jobglot::shell {
namespace {

constexpr CharSet kLineBlanks(" \t");
constexpr CharSet kEndsPythonText(" \t\n'\"");

char CloserOf(char open) {
  if (open == '(' || open == '+') return ')';
  return open == '{' ? '}' : open;
}

}  // namespace

CodeLine CodeLineReader::Next(Language language) {
  CodeLine line = {.continues = std::exchange(continues_, false)};
  const size_t start = at_;
  const size_t first = start + kLineBlanks.RunIn(text_.substr(start));
  size_t last = at_ = first;
  bool starts_word = true;
  while (!done() && (!open_.empty() || text_[at_] != '\n')) {
    if (kLineBlanks.Has(text_[at_])) {
      ++at_;
      starts_word = true;
    } else if (language == Language::kShell && !kSpecialCharacters.Has(text_[at_])) {
      last = at_ += kSpecialCharacters.RunOutside(text_.substr(at_));
      starts_word = false;
    } else if (starts_word && text_[at_] == '#' && InCommands()) {
      const size_t comment = at_;
      SkipToLineEnd();
      if (open_.empty()) line.comment = text_.substr(comment, at_ - comment);
    } else if (starts_word && open_.empty() && text_.substr(at_, 2) == "\\\n") {
      continues_ = true;
      last = ++at_;
    } else {
      starts_word = text_[at_] == '\n';
      language == Language::kShell ? StepInShell() : StepInPython();
      last = at_ = std::min(at_, text_.size());
    }
  }
  const size_t from = language == Language::kPython && last > first ? start : first;
  line.code = text_.substr(from, last - from);
  Skip("\n");
  const size_t end = at_;
  if (!continues_ && !pending_documents_.empty()) SkipHereDocuments();
  line.here_documents = text_.substr(end, at_ - end);
  line.whole = text_.substr(start, at_ - start);
  return line;
}

bool CodeLineReader::Skip(absl::string_view start) {
  if (done() || text_[at_] != start.front() || !absl::StartsWith(text_.substr(at_), start))
    return false;
  at_ += start.size();
  return true;
}

void CodeLineReader::SkipToLineEnd() { at_ = std::min(text_.find('\n', at_), text_.size()); }

void CodeLineReader::ReadDelimiter() {
  const bool strips_tabs = Skip("-");
  absl::string_view rest = text_.substr(at_);
  rest.remove_prefix(kLineBlanks.RunIn(rest));
  pending_documents_.push_back({ConsumeDelimiter(rest), strips_tabs});
  at_ = text_.size() - rest.size();
}

void CodeLineReader::SkipHereDocuments() {
  for (const HereDocument& document : std::exchange(pending_documents_, {})) {
    for (bool ended = false; !ended && !done(); Skip("\n")) {
      while (document.strips_tabs && Skip("\t")) continue;
      const size_t start = at_;
      SkipToLineEnd();
      ended = text_.substr(start, at_ - start) == document.delimiter;
    }
  }
}

void CodeLineReader::StepInShell() {
  // Between backticks only the closing one matters, so single quotes hide nothing there either.
  const bool in_backticks = open_.ends_with('`');
  const bool in_double_quotes = open_.ends_with('"') || open_.ends_with("\"{");
  const Token token = FirstToken(text_.substr(at_), in_backticks || in_double_quotes);
  at_ += token.size;
  if (!open_.empty() && token.Is(CloserOf(open_.back()))) {
    open_.pop_back();
  } else if (token.kind == Token::Kind::kSpecial && !in_backticks) {
    OpenWith(token.text.front());
  }
}

void CodeLineReader::OpenWith(char c) {
  if (c == '"' || c == '`') {
    open_ += c;
  } else if (c == '$' && Skip("{")) {
    open_ += '{';
  } else if ((c == '$' && Skip("((")) || (c == '(' && InCommands() && Skip("("))) {
    open_ += "++";
  } else if (c == '(' && !open_.empty() && CloserOf(open_.back()) == ')') {
    open_ += open_.back();
  } else if (c == '$' && !open_.empty() && Skip("(")) {
    open_ += '(';
  } else if (c == '<' && InCommands() && !Skip("<<") && Skip("<")) {
    ReadDelimiter();
  } else if (c == '\n' && InCommands()) {
    SkipHereDocuments();
  }
}

void CodeLineReader::StepInPython() {
  for (const absl::string_view quote : {R"(""")", "'''", "\"", "'"}) {
    if (!Skip(quote)) continue;
    while (!done() && !Skip(quote)) at_ += text_[at_] == '\\' ? 2 : 1;
    return;
  }
  at_ += std::max<size_t>(1, kEndsPythonText.RunOutside(text_.substr(at_)));
}

}  // namespace jobglot::shell
