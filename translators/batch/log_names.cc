#include "translators/batch/log_names.h"

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/string_view.h"
#include "translators/core/codes.h"
#include "translators/core/report.h"

namespace jobglot::batch {
namespace {

absl::string_view SignFor(char letter, LogSigns signs) {
  const auto* found =
      absl::c_find_if(signs, [&](const LogSign& sign) { return sign.letter == letter; });
  return found == signs.end() ? "" : found->native;
}

// Nothing if no sign can stand for the letter.
std::optional<std::string> TextFor(char letter, LogSigns signs, const v1::Job& job) {
  if (const absl::string_view own = SignFor(letter, signs); !own.empty()) return std::string(own);
  if (letter == '%') return "%";
  if (letter == 'x') return job.name().empty() ? "job" : job.name();
  if (letter == 'n' || letter == 't') return "0";
  if (letter == 's') return "batch";
  // Any other sign, such as the host's, keeps jobs apart no better than their number does.
  if (const absl::string_view own = SignFor('j', signs); !own.empty()) return std::string(own);
  const absl::string_view shared = SignFor('A', signs);
  if (shared.empty()) return std::nullopt;
  return job.has_array() ? absl::StrCat(shared, ".", SignFor('a', signs)) : std::string(shared);
}

}  // namespace

std::string ReadLogName(absl::string_view name, LogSigns signs, bool is_array) {
  std::vector<std::pair<absl::string_view, std::string>> patterns = {{"%", "%%"}};
  for (const LogSign& sign : signs)
    patterns.emplace_back(sign.native,
                          std::string{'%', sign.letter == 'A' && !is_array ? 'j' : sign.letter});
  return absl::StrReplaceAll(name, patterns);
}

std::string WriteLogName(const std::string& pattern, absl::string_view field, LogSigns signs,
                         const v1::Job& job, Report& report) {
  std::string name;
  for (size_t i = 0; i < pattern.size(); ++i) {
    // A number between the sign and its letter only pads the value.
    const size_t letter =
        pattern[i] == '%' ? pattern.find_first_not_of("0123456789", i + 1) : std::string::npos;
    const std::optional<std::string> text =
        letter == std::string::npos ? pattern.substr(i, 1) : TextFor(pattern[letter], signs, job);
    if (!text) {
      report.Add(Code::kBehaviorDiffers, field,
                 "the job's number cannot be a part of this name, so the manager names the file",
                 "name a file without it, or a folder");
      return pattern.find('/', i) == std::string::npos ? name.substr(0, name.rfind('/') + 1) : "";
    }
    name += *text;
    if (letter != std::string::npos) i = letter;
  }
  if (ReadLogName(name, signs, job.has_array()) != pattern)
    report.Add(Code::kRenamed, field, absl::StrCat("the file is named ", Quoted(name)));
  return name;
}

void CompleteLogName(absl::string_view usual_name, std::string& log) {
  if (const size_t colon = log.find(':');
      colon < log.find('/') && log.find('/') != std::string::npos)
    log.erase(0, colon + 1);
  if (log == "." || log == ".." || absl::EndsWith(log, "/.")) log += '/';
  if (log.empty() || absl::EndsWith(log, "/")) absl::StrAppend(&log, usual_name);
}

}  // namespace jobglot::batch
