#include "translators/launch/shell_text.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "translators/core/encoding.h"
#include "translators/shell/blocks.h"
#include "translators/shell/code_lines.h"
#include "translators/shell/lexer.h"
#include "translators/shell/quoting.h"

namespace jobglot::launch {
namespace {

constexpr CharSet kWordSeparators(" \t");

bool IsPrintable(uint8_t c) { return (c >= ' ' && c != 0x7F) || c == '\n' || c == '\t'; }

void AppendInDoubleQuotes(absl::string_view literal, std::string& out) {
  for (const char c : shell::EscapeInDoubleQuotes(literal)) {
    IsPrintable(c) ? out.push_back(c)
                   : absl::StrAppend(&out, "\"$'\\x", absl::BytesToHexString({&c, 1}), "'\"");
  }
}

void AppendToken(const shell::Token& token, Word& word) {
  if (token.kind == shell::Token::Kind::kExpansion) {
    word.Expansion(token.text);
  } else if (token.kind != shell::Token::Kind::kAnsiC) {
    word.Literal(token.text);
  } else if (std::string bytes; absl::CUnescape(token.text, &bytes) && IsUtf8(bytes)) {
    // Escapes can spell bytes that a Job's strings may not hold. Those are left out.
    word.Literal(bytes);
  }
}

// The words of one line, without the backslash that continues it.
std::vector<Word> SplitWords(absl::string_view code) {
  std::vector<Word> words;
  for (; !code.empty() && code != "\\"; code.remove_prefix(kWordSeparators.RunIn(code))) {
    Word& word = words.emplace_back();
    shell::ConsumeWord(code, kWordSeparators,
                       [&](const shell::Token& token) { AppendToken(token, word); });
  }
  return words;
}

}  // namespace

Word Word::Variable(absl::string_view name) {
  return Word().Expansion(absl::StrCat("${", name, "}"));
}

Word& Word::Literal(absl::string_view text) {
  if (text.empty()) return *this;
  if (pieces_.empty() || pieces_.back().expands) pieces_.emplace_back();
  pieces_.back().text.append(text.data(), text.size());
  return *this;
}

Word& Word::Expansion(absl::string_view shell) {
  pieces_.push_back({std::string(shell), true});
  return *this;
}

Word& Word::Append(const Word& other) {
  for (const Piece& piece : other.pieces_) {
    piece.expands ? Expansion(piece.text) : Literal(piece.text);
  }
  return *this;
}

bool Word::is_literal() const {
  return pieces_.empty() || (pieces_.size() == 1 && !pieces_[0].expands);
}

std::string Word::Text() const {
  std::string text;
  for (const Piece& piece : pieces_) text += piece.text;
  return text;
}

size_t Word::size() const {
  size_t size = 0;
  for (const Piece& piece : pieces_) size += piece.text.size();
  return size;
}

bool Word::Has(char c) const {
  return absl::c_any_of(pieces_,
                        [&](const Piece& each) { return absl::StrContains(each.text, c); });
}

Word Word::Substr(size_t start, size_t size) const {
  Word part;
  for (const Piece& piece : pieces_) {
    const size_t skipped = std::min(start, piece.text.size());
    const std::string text = piece.text.substr(skipped, size);
    start -= skipped;
    size -= text.size();
    if (!text.empty()) part.pieces_.push_back({text, piece.expands});
  }
  return part;
}

std::string Word::ToShell(bool always_quote) const {
  if (is_literal()) {
    const absl::string_view text = pieces_.empty() ? absl::string_view() : pieces_[0].text;
    if (RunWhere(text, [](uint8_t c) { return IsPrintable(c); }) == text.size()) {
      std::string quoted = shell::Quote(text);
      if (always_quote && quoted == text) return shell::SingleQuote(text);
      return quoted;
    }
  }
  std::string out = "\"";
  for (const Piece& piece : pieces_) {
    piece.expands ? absl::StrAppend(&out, piece.text) : AppendInDoubleQuotes(piece.text, out);
  }
  return out += '"';
}

void Lines::Add(absl::string_view statement, const Annotation& annotation) {
  constexpr size_t kUsualSize = 1000;
  text_.reserve(kUsualSize);
  text_.append(indent_).append(statement.data(), statement.size());
  if (const std::string comment = annotation.ToShell(); !comment.empty())
    text_.append(statement.empty() ? "" : "  ").append(comment);
  text_ += '\n';
}

void Lines::AddBlock(absl::string_view name, const Lines& statements) {
  if (statements.text().empty()) return;
  const std::string block = shell::MarkBlock(name, statements.text());
  const size_t end_mark = block.rfind("# jobglot: end ");
  absl::StrAppend(&text_, indent_, block.substr(0, end_mark), indent_, block.substr(end_mark));
}

std::vector<Statement> SplitStatements(absl::string_view text) {
  std::vector<Statement> statements;
  for (shell::CodeLineReader reader(text); !reader.done();) {
    const shell::CodeLine line = reader.Next();
    if (!line.continues) statements.emplace_back();
    statements.back().annotation = Annotation::Parse(line.comment);
    std::vector<Word> words = SplitWords(line.code);
    if (!words.empty()) statements.back().lines.push_back(std::move(words));
  }
  return statements;
}

}  // namespace jobglot::launch
