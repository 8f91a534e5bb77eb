#include "translators/launch/linter.h"

#include <set>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "translators/core/chars.h"

namespace jobglot::launch {
namespace {

constexpr absl::string_view kBackslashBeforeQuote = "SC1003";
constexpr absl::string_view kCurlyDoubleQuote = "SC1111";
constexpr absl::string_view kCurlySingleQuote = "SC1112";
constexpr absl::string_view kUnexpandedDollar = "SC2016";
constexpr absl::string_view kUnexpandedTilde = "SC2088";
constexpr absl::string_view kNeverAssigned = "SC2154";
constexpr absl::string_view kMaskedStatus = "SC2155";

constexpr CharSet kStartsSomething = CharSet::AlnumAnd("_\n\\#'\"");
// With the first byte of each curly quote.
constexpr CharSet kSpecialInQuotes("\"$\\\xE2");

bool LooksExpandable(absl::string_view text) {
  for (size_t i = text.find('$'); i < text.size() && i != text.size() - 1;
       i = text.find('$', i + 1)) {
    const char next = text[i + 1];
    if (kNameCharacters.Has(next) || next == '{' || next == '(') return true;
  }
  return absl::c_count(text, '`') > 1;
}

class Linter {
 public:
  explicit Linter(absl::string_view statements) : rest_(statements) {}

  std::set<absl::string_view> Codes() && {
    while (!rest_.empty()) ReadStatement();
    if (!used_.empty()) absl::c_sort(assigned_);
    Note(absl::c_any_of(used_, [&](auto name) { return !absl::c_binary_search(assigned_, name); }),
         kNeverAssigned);
    return std::move(codes_);
  }

 private:
  void Note(bool found, absl::string_view code) {
    if (found) codes_.insert(code);
  }

  absl::string_view Take(size_t size) {
    const absl::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  absl::string_view TakeName() { return Take(kNameCharacters.RunIn(rest_)); }

  void ReadStatement() {
    exports_ = false;
    while (!rest_.empty() && !absl::ConsumePrefix(&rest_, "\n")) {
      if (!Take(kStartsSomething.RunOutside(rest_)).empty()) continue;
      if (const absl::string_view name = TakeName(); !name.empty()) {
        exports_ |= name == "export";
        if (absl::StartsWith(rest_, "=") || absl::StartsWith(rest_, "+="))
          assigned_.push_back(name);
        continue;
      }
      const char c = Take(1).front();
      if (c == '\\') Take(1);
      if (c == '#') Take(rest_.find('\n'));
      if (c == '\'') ReadSingleQuoted();
      if (c == '"') ReadDoubleQuoted();
    }
  }

  void ReadSingleQuoted() {
    const absl::string_view text = Take(rest_.find('\''));
    Take(1);
    Note(absl::EndsWith(text, "\\"), kBackslashBeforeQuote);
    Note(absl::StrContains(text, "\u2018") || absl::StrContains(text, "\u2019"), kCurlySingleQuote);
    Note(LooksExpandable(text), kUnexpandedDollar);
    Note(absl::StartsWith(text, "~/"), kUnexpandedTilde);
  }

  void ReadDoubleQuoted() {
    Note(absl::StartsWith(rest_, "~/"), kUnexpandedTilde);
    while (!rest_.empty() && !absl::ConsumePrefix(&rest_, "\"")) {
      if (!Take(kSpecialInQuotes.RunOutside(rest_)).empty()) continue;
      if (absl::ConsumePrefix(&rest_, "$(")) {
        Note(exports_, kMaskedStatus);
        Take(rest_.find(')'));
      } else if (absl::ConsumePrefix(&rest_, "${")) {
        // The linter takes names in capitals to come from the environment.
        const absl::string_view name = TakeName();
        if (absl::c_any_of(name, absl::ascii_islower)) used_.push_back(name);
      } else {
        for (const absl::string_view mark : {"\u201c", "\u201d", "\u2033", "\u2036"}) {
          Note(absl::StartsWith(rest_, mark), kCurlyDoubleQuote);
        }
        Take(rest_.front() == '\\' ? 2 : 1);
      }
    }
  }

  absl::string_view rest_;
  std::set<absl::string_view> codes_;
  std::vector<absl::string_view> used_;
  std::vector<absl::string_view> assigned_;
  bool exports_ = false;
};

}  // namespace

std::string LinterLineFor(absl::string_view statements) {
  const std::set<absl::string_view> codes = Linter(statements).Codes();
  return codes.empty() ? ""
                       : absl::StrCat("# shellcheck disable=", absl::StrJoin(codes, ","), "\n");
}

}  // namespace jobglot::launch
