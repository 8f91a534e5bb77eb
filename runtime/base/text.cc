#include "runtime/base/text.h"

#include <algorithm>
#include <cstddef>

namespace jobglot::run {

void Piece::AppendTo(std::string& text) const {
  if (data_ != nullptr) {
    text += number_ == kEndsWithNul ? std::string_view(data_) : std::string_view(data_, number_);
    return;
  }
  char digits[20];
  size_t first = sizeof digits;
  uint64_t rest = number_ < 0 ? -static_cast<uint64_t>(number_) : number_;
  do {
    digits[--first] = '0' + rest % 10;
    rest /= 10;
  } while (rest != 0);
  if (number_ < 0) text += '-';
  text.append(digits + first, sizeof digits - first);
}

void Append(std::string& text, Pieces pieces) {
  for (const Piece& piece : pieces) piece.AppendTo(text);
}

std::string Cat(Pieces pieces) {
  std::string text;
  Append(text, pieces);
  return text;
}

void AddWord(Words& words, Pieces pieces) { words.push_back(Cat(pieces)); }

std::string Padded(int64_t number, int width, char fill) {
  const std::string digits = Cat({number});
  std::string text;
  for (int size = digits.size(); size < width; ++size) text += fill;
  text += digits;
  return text;
}

std::optional<int64_t> ConsumeNumber(std::string_view& text) {
  constexpr size_t kMostDigits = 18;
  int64_t number = 0;
  size_t size = 0;
  for (; size < text.size() && text[size] >= '0' && text[size] <= '9'; ++size) {
    if (size == kMostDigits) return std::nullopt;
    number = number * 10 + (text[size] - '0');
  }
  if (size == 0) return std::nullopt;
  text.remove_prefix(size);
  return number;
}

std::optional<int64_t> ParseNumber(std::string_view text) {
  const std::optional<int64_t> number = ConsumeNumber(text);
  return text.empty() ? number : std::nullopt;
}

bool ConsumePrefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view ConsumeUntil(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

Words Split(std::string_view text, char separator) {
  Words parts;
  const bool ends_with_empty_part = text.ends_with(separator);
  while (!text.empty()) AddWord(parts, {ConsumeUntil(text, separator)});
  if (ends_with_empty_part) AddWord(parts, {});
  return parts;
}

std::string Join(const Words& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    Append(text, {&word == words.data() ? "" : separator, word});
  }
  return text;
}

int IndexOf(const Words& words, std::string_view word) {
  for (const std::string& each : words) {
    if (each == word) return &each - words.data();
  }
  return -1;
}

std::string ReplaceAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  while (!from.empty()) {
    const size_t at = text.find(from);
    if (at == std::string_view::npos) break;
    Append(result, {text.substr(0, at), to});
    text.remove_prefix(at + from.size());
  }
  result += text;
  return result;
}

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::optional<Words> SplitWords(std::string_view text) {
  Words words;
  bool in_word = false;
  while (!text.empty()) {
    if (ConsumePrefix(text, "\\\n")) continue;
    const char next = text.front();
    text.remove_prefix(1);
    if (next == ' ' || next == '\t' || next == '\n' || next == '\r') {
      in_word = false;
      continue;
    }
    if (!in_word) AddWord(words, {});
    in_word = true;
    if (next == '\'') {
      if (text.find('\'') == std::string_view::npos) return std::nullopt;
      words.back() += ConsumeUntil(text, '\'');
    } else if (next == '\\' && !text.empty()) {
      words.back() += text.front();
      text.remove_prefix(1);
    } else {
      words.back() += next;
    }
  }
  return words;
}

bool Fail(std::string& error, Pieces pieces) {
  error = Cat(pieces);
  return false;
}

}  // namespace jobglot::run
