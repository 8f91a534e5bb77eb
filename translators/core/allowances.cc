#include "translators/core/allowances.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "translators/core/names.h"

namespace jobglot {
namespace {

constexpr absl::string_view kAllFindings = "all";

bool IsAtOrBelow(absl::string_view path, absl::string_view root) {
  return absl::ConsumePrefix(&path, root) && (path.empty() || path[0] == '.' || path[0] == '[');
}

bool ListAccepts(const Allowances::Entries& entries, const v1::Diagnostic& diagnostic) {
  return absl::c_any_of(entries, [&](absl::string_view entry) {
    if (entry == kAllFindings || entry == diagnostic.code()) return true;
    return absl::ConsumePrefix(&entry, diagnostic.code()) && absl::ConsumePrefix(&entry, ":") &&
           (IsAtOrBelow(diagnostic.path(), entry) || IsAtOrBelow(diagnostic.field(), entry));
  });
}

bool LooksLikeCode(absl::string_view code) {
  return !code.empty() && absl::c_all_of(code, [](char c) {
    return absl::ascii_isupper(c) || absl::ascii_isdigit(c) || c == '_';
  });
}

std::vector<absl::string_view> AllowableCodes() {
  std::vector<absl::string_view> names = {kAllFindings};
  for (const CodeInfo& info : AllCodes()) {
    if (info.impact != v1::IMPACT_UNSPECIFIED) names.push_back(info.name);
  }
  return names;
}

}  // namespace

void Allowances::AddSite(const Entries* site) {
  if (!absl::c_linear_search(sites_, site)) sites_.push_back(site);
}

bool Allowances::Accepts(const v1::Diagnostic& diagnostic) const {
  const auto accepts = [&](const Entries* entries) {
    return entries != nullptr && ListAccepts(*entries, diagnostic);
  };
  return accepts(&request_) || (!sites_.empty() && absl::c_all_of(sites_, accepts));
}

bool Allowances::NamesPathsOf(absl::string_view code) const {
  const auto names_path = [&](const Entries* entries) {
    return entries != nullptr && absl::c_any_of(*entries, [&](absl::string_view entry) {
             return absl::ConsumePrefix(&entry, code) && absl::StartsWith(entry, ":");
           });
  };
  return names_path(&request_) || absl::c_any_of(sites_, names_path);
}

void CheckAllowEntry(absl::string_view entry, bool with_plugins, const Place& place,
                     Report& report) {
  if (entry == kAllFindings) return;
  const absl::string_view code = entry.substr(0, entry.find(':'));
  const CodeInfo* known = FindCode(code);
  if (code == kAllFindings || entry.size() == code.size() + 1) {
    report.AddAt(Code::kInvalidValue, place, absl::StrCat(Quoted(entry), " cannot be allowed"),
                 "write CODE, CODE:PATH or all");
  } else if (known == nullptr && !(with_plugins && LooksLikeCode(code))) {
    report.AddAt(
        Code::kInvalidValue, place, absl::StrCat("there is no code ", Quoted(code), " to allow"),
        report.error_count() < kMostSuggestions ? SuggestName(code, AllowableCodes()) : "");
  } else if (known != nullptr && known->impact == v1::IMPACT_UNSPECIFIED) {
    report.AddAt(Code::kInvalidValue, place,
                 absl::StrCat(code, " leaves no job to write, so it cannot be allowed"),
                 "remove this entry, and follow that error's own hint");
  }
}

std::string AllowEntryFor(const v1::Diagnostic& diagnostic) {
  const std::string& path = diagnostic.path().empty() ? diagnostic.field() : diagnostic.path();
  return absl::StrCat(diagnostic.code(), path.empty() ? "" : ":", path);
}

}  // namespace jobglot
