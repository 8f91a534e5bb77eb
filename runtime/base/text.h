// Text and numbers. These stand in for Abseil, which is too large for the runtime.
#ifndef JOBGLOT_RUNTIME_BASE_TEXT_H_
#define JOBGLOT_RUNTIME_BASE_TEXT_H_

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace jobglot::run {

using Words = std::vector<std::string>;

// Text or a whole number, as an argument of Cat. It does not own the text.
class Piece {
 public:
  // NOLINTBEGIN(google-explicit-constructor): the conversions are its purpose.
  Piece(const char* text) : data_(text), number_(kEndsWithNul) {}
  Piece(std::string_view text) : data_(text.empty() ? "" : text.data()), number_(text.size()) {}
  Piece(const std::string& text) : data_(text.data()), number_(text.size()) {}
  Piece(std::integral auto number) : data_(nullptr), number_(number) {}
  // NOLINTEND(google-explicit-constructor)
  Piece(char) = delete;

  void AppendTo(std::string& text) const;

 private:
  static constexpr int64_t kEndsWithNul = -1;

  const char* data_;  // Null for a number.
  int64_t number_;    // For text, its length.
};
using Pieces = std::initializer_list<Piece>;

// Cat({"task ", 3}) is "task 3".
std::string Cat(Pieces pieces);
void Append(std::string& text, Pieces pieces);
// Adds a word that is made of the pieces.
void AddWord(Words& words, Pieces pieces);

// The number, filled on the left to `width` characters.
std::string Padded(int64_t number, int width, char fill = '0');

// The value of text that is nothing but 1 to 18 decimal digits.
std::optional<int64_t> ParseNumber(std::string_view text);
// Takes such a number off the front of `text`.
std::optional<int64_t> ConsumeNumber(std::string_view& text);
// Takes `prefix` off the front of `text`, if it is there.
bool ConsumePrefix(std::string_view& text, std::string_view prefix);
// Takes all up to the first `separator` off `text` and returns it. The separator is dropped.
std::string_view ConsumeUntil(std::string_view& text, char separator);

// Empty text has no parts. Otherwise empty parts are kept.
Words Split(std::string_view text, char separator);
std::string Join(const Words& words, std::string_view separator);
// The position of `word`, or -1.
int IndexOf(const Words& words, std::string_view word);
std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to);
// What follows the last slash.
std::string_view BaseName(std::string_view path);

// Splits at blanks and line breaks. Single quotes and backslashes quote as in a shell, and nothing
// is expanded. Fails if a quote is left open.
std::optional<Words> SplitWords(std::string_view text);

// A function that can fail returns false and explains in `error`: `return Fail(error, {...});`.
bool Fail(std::string& error, Pieces pieces);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_BASE_TEXT_H_
