#include "clients/cli/config_text.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "clients/cli/terminal.h"

namespace jobglot::cli {
namespace {

// "WATCH_STATE_NOT_INSTALLED" gives "not installed". A newer daemon's state may have no name here.
std::string StateWords(absl::string_view name) {
  if (name.empty()) return "unknown";
  return absl::AsciiStrToLower(
      absl::StrReplaceAll(name, {{"SOURCE_STATE_", ""}, {"WATCH_STATE_", ""}, {"_", " "}}));
}

std::string ServedNames(absl::string_view title,
                        const google::protobuf::RepeatedPtrField<std::string>& names) {
  constexpr int kMostNames = 5;
  if (names.empty()) return "";
  const int shown = std::min(names.size(), kMostNames);
  return absl::StrCat(
      "; ", title, ": ", absl::StrJoin(names.begin(), names.begin() + shown, ", "),
      shown < names.size() ? absl::StrCat(" and ", names.size() - shown, " more") : "");
}

std::string ReasonLine(absl::string_view reason) {
  return reason.empty() ? "" : absl::StrCat("  ", Printable(reason), "\n");
}

}  // namespace

std::string SourceLine(const v1::ConfigSource& source) {
  return Printable(absl::StrCat(source.name(), ": ",
                                StateWords(v1::SourceState_Name(source.state())),
                                ServedNames("profiles", source.profiles()),
                                ServedNames("backends", source.backends()))) +
         "\n";
}

std::string StatusText(const v1::GetConfigStatusResponse& status) {
  std::string text = absl::StrCat("revision ", Printable(status.config_revision()), "\n");
  if (status.sources().empty()) text += "no sources\n";
  for (const v1::ConfigSource& source : status.sources())
    absl::StrAppend(&text, SourceLine(source), ReasonLine(source.reason()));
  for (const v1::ConfigWatch& watch : status.watches()) {
    absl::StrAppend(&text, "watch of ", Printable(watch.resource()), ": ",
                    StateWords(v1::WatchState_Name(watch.state())), "; objects: ", watch.objects(),
                    "\n", ReasonLine(watch.reason()));
  }
  return text;
}

}  // namespace jobglot::cli
