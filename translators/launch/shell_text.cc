#include "translators/launch/shell_text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"
#include "translators/core/shell_words.h"
#include "translators/shell/blocks.h"

namespace jobglot::launch {
namespace {

constexpr absl::string_view kNoteStart = "#: ";
constexpr CharSet kEndsWord(" \t\n");
constexpr CharSet kEscapedInQuotes("$`\"\\");

bool IsPrintable(uint8_t c) { return (c >= ' ' && c != 0x7F) || c == '\n' || c == '\t'; }

std::string HexEscape(char c) { return absl::StrCat("\\x", absl::BytesToHexString({&c, 1})); }

void AppendDoubleQuoted(absl::string_view literal, std::string& out) {
  for (const char c : literal) {
    if (!IsPrintable(c)) {
      absl::StrAppend(&out, "\"$'", HexEscape(c), "'\"");
      continue;
    }
    if (kEscapedInQuotes.Has(c)) out += '\\';
    out += c;
  }
}

// Removes all up to `end` and that character, and returns what came before it.
absl::string_view ConsumeThrough(absl::string_view& text, char end) {
  const absl::string_view before = text.substr(0, text.find(end));
  text.remove_prefix(std::min(before.size() + 1, text.size()));
  return before;
}

bool ConsumeExpansion(absl::string_view& text, Word& word) {
  if (!absl::StartsWith(text, "${") && !absl::StartsWith(text, "$(")) return false;
  const char opener = text[1];
  const char closer = opener == '{' ? '}' : ')';
  size_t size = 2;
  for (int depth = 1; depth > 0 && size < text.size(); ++size) {
    if (text[size] == opener) ++depth;
    if (text[size] == closer) --depth;
  }
  word.Expansion(text.substr(0, size));
  text.remove_prefix(size);
  return true;
}

void ConsumeCharacter(absl::string_view& text, Word& word) {
  if (text.size() > 1) absl::ConsumePrefix(&text, "\\");
  word.Literal(text.substr(0, 1));
  text.remove_prefix(1);
}

Word ConsumeShellWord(absl::string_view& text) {
  Word word;
  bool quoted = false;
  while (!text.empty() && (quoted || !kEndsWord.Has(text.front()))) {
    if (absl::ConsumePrefix(&text, "\"")) {
      quoted = !quoted;
    } else if (!quoted && absl::ConsumePrefix(&text, "'")) {
      word.Literal(ConsumeThrough(text, '\''));
    } else if (!quoted && absl::ConsumePrefix(&text, "$'")) {
      std::string bytes;
      if (absl::CUnescape(ConsumeThrough(text, '\''), &bytes)) word.Literal(bytes);
    } else if (!ConsumeExpansion(text, word)) {
      ConsumeCharacter(text, word);
    }
  }
  return word;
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

Word Word::After(size_t bytes) const {
  Word rest;
  for (const Piece& piece : pieces_) {
    const size_t skipped = std::min(bytes, piece.text.size());
    bytes -= skipped;
    if (skipped < piece.text.size()) {
      rest.pieces_.push_back({piece.text.substr(skipped), piece.expands});
    }
  }
  return rest;
}

std::string Word::Spelled(bool always_quote) const {
  if (is_literal()) {
    const absl::string_view text = pieces_.empty() ? absl::string_view() : pieces_[0].text;
    if (RunWhere(text, [](uint8_t c) { return IsPrintable(c); }) == text.size()) {
      const std::string quoted = ShellQuote(text);
      return always_quote && quoted == text ? absl::StrCat("'", text, "'") : quoted;
    }
  }
  std::string out = "\"";
  for (const Piece& piece : pieces_) {
    if (piece.expands) {
      out += piece.text;
    } else {
      AppendDoubleQuoted(piece.text, out);
    }
  }
  return out += '"';
}

Note Note::Parse(absl::string_view comment) {
  Note note;
  if (!absl::ConsumePrefix(&comment, kNoteStart)) return note;
  for (const absl::string_view entry :
       absl::StrSplit(comment, absl::ByAnyChar(" \t"), absl::SkipEmpty())) {
    if (entry.front() == '#') break;  // A person's comment follows.
    const std::pair<absl::string_view, absl::string_view> parts =
        absl::StrSplit(entry, absl::MaxSplits('=', 1));
    std::string value;
    if (absl::CUnescape(parts.second, &value)) note.Add(parts.first, value);
  }
  return note;
}

Note& Note::Add(absl::string_view key, absl::string_view value) {
  entries_.emplace_back(key, value);
  return *this;
}

absl::string_view Note::kind() const {
  return entries_.empty() ? absl::string_view() : entries_[0].first;
}

bool Note::Has(absl::string_view key) const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [&](const auto& entry) { return entry.first == key; });
}

std::string Note::Get(absl::string_view key) const {
  for (const auto& [name, value] : entries_) {
    if (name == key) return value;
  }
  return "";
}

std::string Note::Spelled() const {
  std::string out;
  for (const auto& [key, value] : entries_) {
    static constexpr CharSet kPlain = CharSet::AlnumAnd("_-.");
    absl::StrAppend(&out, out.empty() ? kNoteStart : " ", key, value.empty() ? "" : "=",
                    kPlain.HasAll(value)
                        ? value
                        : absl::StrReplaceAll(absl::Utf8SafeCEscape(value), {{" ", "\\040"}}));
  }
  return out;
}

void Lines::Add(absl::string_view statement, const Note& note) {
  text_.append(indent_).append(statement.data(), statement.size());
  if (const std::string comment = note.Spelled(); !comment.empty())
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
  while (!text.empty()) {
    Statement statement;
    bool starts_line = false;
    while (!text.empty() && !absl::ConsumePrefix(&text, "\n")) {
      if (absl::ConsumePrefix(&text, " ") || absl::ConsumePrefix(&text, "\t")) continue;
      if (absl::ConsumePrefix(&text, "\\\n")) {
        starts_line = true;
      } else if (absl::StartsWith(text, "#")) {
        statement.note = Note::Parse(ConsumeThrough(text, '\n'));
        break;
      } else {
        statement.words.push_back(ConsumeShellWord(text));
        statement.starts_line.push_back(std::exchange(starts_line, false));
      }
    }
    if (!statement.words.empty() || !statement.note.kind().empty()) {
      statements.push_back(std::move(statement));
    }
  }
  return statements;
}

}  // namespace jobglot::launch
