#include "translators/shell/code_lines.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "translators/core/chars.h"

namespace jobglot::shell {
namespace {

constexpr CharSet kLineBlanks(" \t");
constexpr CharSet kMayChangeContext(" \t\n#\\'\"`$(){}<");
constexpr CharSet kEndsHereDocumentWord(" \t\n;&|<>()");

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
  if (!continues_) SkipHereDocuments();
  line.here_documents = text_.substr(end, at_ - end);
  line.whole = text_.substr(start, at_ - start);
  return line;
}

bool CodeLineReader::Skip(absl::string_view start) {
  if (done() || !absl::StartsWith(text_.substr(at_), start)) return false;
  at_ += start.size();
  return true;
}

void CodeLineReader::SkipToLineEnd() { at_ = std::min(text_.find('\n', at_), text_.size()); }

void CodeLineReader::SkipQuoted(bool has_escapes) {
  while (!done() && text_[at_] != '\'') at_ += has_escapes && text_[at_] == '\\' ? 2 : 1;
  ++at_;
}

void CodeLineReader::ReadHereDocumentEnd() {
  HereDocument& document = awaited_.emplace_back();
  document.strips_tabs = Skip("-");
  at_ += kLineBlanks.RunIn(text_.substr(at_));
  for (char quote = 0; !done() && (quote != 0 || !kEndsHereDocumentWord.Has(text_[at_])); ++at_) {
    const char c = text_[at_];
    if (quote == 0 ? c == '\'' || c == '"' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (c != '\\' || quote != 0) {
      document.end += c;
    }
  }
}

void CodeLineReader::SkipHereDocuments() {
  for (const HereDocument& document : std::exchange(awaited_, {})) {
    for (bool ended = false; !ended && !done(); Skip("\n")) {
      while (document.strips_tabs && Skip("\t")) continue;
      const size_t start = at_;
      SkipToLineEnd();
      ended = text_.substr(start, at_ - start) == document.end;
    }
  }
}

void CodeLineReader::StepInShell() {
  if (const size_t plain = kMayChangeContext.RunOutside(text_.substr(at_)); plain > 0) {
    at_ += plain;
    return;
  }
  const char c = text_[at_++];
  if (c == '\\') {
    ++at_;
  } else if (!open_.empty() && c == CloserOf(open_.back())) {
    open_.pop_back();
  } else if (!absl::EndsWith(open_, "`")) {
    OpenWith(c);
  }
}

void CodeLineReader::OpenWith(char c) {
  const bool quoted = absl::EndsWith(open_, "\"") || absl::EndsWith(open_, "\"{");
  if (c == '"' || c == '`') {
    open_ += c;
  } else if (!quoted && (c == '\'' || (c == '$' && Skip("'")))) {
    SkipQuoted(/*has_escapes=*/c == '$');
  } else if (c == '$' && Skip("{")) {
    open_ += '{';
  } else if ((c == '$' && Skip("((")) || (c == '(' && InCommands() && Skip("("))) {
    open_ += "++";
  } else if (c == '(' && !open_.empty() && CloserOf(open_.back()) == ')') {
    open_ += open_.back();
  } else if (c == '$' && !open_.empty() && Skip("(")) {
    open_ += '(';
  } else if (c == '<' && InCommands() && !Skip("<<") && Skip("<")) {
    ReadHereDocumentEnd();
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
  at_ += std::max<size_t>(1, kMayChangeContext.RunOutside(text_.substr(at_)));
}

}  // namespace jobglot::shell
