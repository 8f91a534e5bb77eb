#include "translators/emulation/settings.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"

namespace jobglot::emulation {
namespace {

constexpr size_t kLineWidth = 88;

// Only the value is quoted, so that the name stays easy to find.
std::string QuotedSetting(absl::string_view word) {
  static constexpr CharSet kBare = CharSet::AlnumAnd("_-+./:,@%=");
  if (kBare.HasAll(word)) return std::string(word);
  const size_t start = word.substr(0, kBare.RunIn(word)).find('=') + 1;
  // sbatch refuses a file that holds CR before LF.
  return absl::StrCat(word.substr(0, start), "'",
                      absl::StrReplaceAll(word.substr(start), {{"'", "'\\''"}, {"\r\n", "\r''\n"}}),
                      "'");
}

}  // namespace

std::string FormatSettings(absl::Span<const std::string> words, absl::string_view lead) {
  std::string text;
  size_t line_start = 0;
  for (const std::string& word : words) {
    const std::string quoted = QuotedSetting(word);
    if (!text.empty() && text.size() - line_start + quoted.size() >= kLineWidth) {
      text += '\n';
      line_start = text.size();
    }
    absl::StrAppend(&text, text.size() == line_start ? lead : " ", quoted);
  }
  if (!text.empty()) text += '\n';
  return text;
}

std::optional<Words> ParseSettings(absl::string_view text) {
  Words words;
  bool in_word = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (absl::ascii_isblank(text[at]) || text[at] == '\n') {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (text[at] == '\'') {
      const size_t end = text.find('\'', at + 1);
      if (end == absl::string_view::npos) return std::nullopt;
      absl::StrAppend(&words.back(), text.substr(at + 1, end - at - 1));
      at = end;
    } else {
      if (text[at] == '\\' && at + 1 < text.size()) ++at;
      words.back() += text[at];
    }
  }
  return words;
}

std::optional<absl::string_view> FindSetting(absl::Span<const std::string> words,
                                             absl::string_view start) {
  std::optional<absl::string_view> found;
  for (absl::string_view word : words) {
    if (absl::ConsumePrefix(&word, start)) found = word;
  }
  return found;
}

}  // namespace jobglot::emulation
