#include "translators/emulation/settings.h"

#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "absl/strings/strip.h"
#include "absl/types/span.h"
#include "runtime/contract.h"
#include "translators/core/chars.h"
#include "translators/shell/blocks.h"
#include "translators/shell/code_lines.h"
#include "translators/shell/lexer.h"
#include "translators/shell/quoting.h"

namespace jobglot::emulation {
namespace {

constexpr size_t kLineWidth = 88;
constexpr CharSet kSeparators(" \t\n");

// Only the value is quoted, so that the name stays easy to find.
void AppendSetting(absl::string_view word, std::string& text) {
  const size_t safe = shell::kSafeUnquoted.RunIn(word);
  const size_t bare = safe == word.size() ? safe : word.substr(0, safe).find('=') + 1;
  text.append(word.data(), bare);
  if (safe < word.size()) text += shell::SingleQuote(word.substr(bare));
}

}  // namespace

std::string FormatSettings(absl::Span<const std::string> words, absl::string_view lead) {
  std::string text;
  text.reserve(3 * kLineWidth);
  size_t line_start = 0;
  std::string quoted;
  for (const std::string& word : words) {
    quoted.clear();
    AppendSetting(word, quoted);
    if (!text.empty() && text.size() - line_start + quoted.size() >= kLineWidth) {
      text += '\n';
      line_start = text.size();
    }
    const absl::string_view before = text.size() == line_start ? lead : " ";
    text.append(before.data(), before.size()).append(quoted);
  }
  if (!text.empty()) text += '\n';
  return text;
}

std::optional<Words> ParseSettings(absl::string_view text) {
  Words words;
  bool in_word = false;
  while (!text.empty()) {
    if (absl::ConsumePrefix(&text, "\\\n")) continue;
    const bool is_blank = kSeparators.Has(text[0]);
    // The runtime does not know bash's $'...', so "$" is a token by itself.
    const shell::Token token = shell::FirstToken(text[0] == '$' ? text.substr(0, 1) : text);
    if (token.unclosed) return std::nullopt;
    text.remove_prefix(token.size);
    if (!is_blank) absl::StrAppend(in_word ? &words.back() : &words.emplace_back(), token.text);
    in_word = !is_blank;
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

Words NotesIn(const shell::Block& block) {
  std::string text;
  for (shell::CodeLineReader reader(block.text); !reader.done();) {
    absl::string_view code = reader.Next().code;
    if (!code.empty() && !absl::ConsumePrefix(&code, ": ")) break;
    absl::StrAppend(&text, code, "\n");
  }
  return ParseSettings(text).value_or(Words());
}

absl::string_view NodeCountIn(absl::Span<const std::string> settings) {
  return FindSetting(settings, contract::kNodesOption)
      .value_or(FindSetting(settings, "SLURM_JOB_NUM_NODES=").value_or(""));
}

}  // namespace jobglot::emulation
