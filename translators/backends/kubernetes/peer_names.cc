#include "translators/backends/kubernetes/peer_names.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "translators/backends/kubernetes/embedded.h"
#include "translators/core/names.h"
#include "translators/core/references.h"
#include "translators/shell/blocks.h"
#include "translators/shell/quoting.h"

namespace jobglot::kubernetes {
namespace {

// The rank in "JOB-RANK.SUBDOMAIN", with or without the rest of the cluster's domain, or -1.
int RankOfPeer(absl::string_view host, absl::string_view job_name, int replicas) {
  if (!absl::ConsumePrefix(&host, job_name) || !absl::ConsumePrefix(&host, "-")) return -1;
  const size_t dot = host.find('.');
  int rank = -1;
  const bool is_peer =
      dot != absl::string_view::npos && absl::SimpleAtoi(host.substr(0, dot), &rank);
  return is_peer && rank < replicas ? rank : -1;
}

// A shell word for the value, or empty if it names no peer. The subdomain must match, since a file
// could be called "train-0.log".
std::string WithRealHosts(absl::string_view value, absl::string_view job_name,
                          absl::string_view subdomain, int replicas) {
  std::string word;
  size_t copied = 0;
  for (size_t start = 0, end = 0; start < value.size(); start = end + 1) {
    end = std::min(value.find_first_of(" ,;:/@=", start), value.size());
    const absl::string_view host = value.substr(start, end - start);
    const int rank = RankOfPeer(host, job_name, replicas);
    if (rank < 0) continue;
    const absl::string_view domain = host.substr(host.find('.') + 1);
    if (domain.substr(0, domain.find('.')) != subdomain) continue;
    if (start > copied) word += shell::Quote(value.substr(copied, start - copied));
    absl::StrAppend(&word, "\"$(peer_host ", rank, ")\"");
    copied = end;
  }
  if (!word.empty() && copied < value.size()) word += shell::Quote(value.substr(copied));
  return word;
}

// The NAME of each $(NAME) in the container.
absl::flat_hash_set<absl::string_view> ReferencedNames(const v1::Container& container) {
  absl::flat_hash_set<absl::string_view> names;
  for (const absl::string_view rest : TextsAfter(container, "$(")) {
    const size_t end = rest.find_first_of("$)");
    if (end != absl::string_view::npos && rest[end] == ')') names.insert(rest.substr(0, end));
  }
  return names;
}

}  // namespace

std::vector<absl::string_view> TextsAfter(const v1::Container& container, absl::string_view start) {
  std::vector<absl::string_view> found;
  const auto search = [&](absl::string_view text) {
    for (size_t at = text.find(start); at != absl::string_view::npos; at = text.find(start, at + 1))
      found.push_back(text.substr(at + start.size()));
  };
  search(container.script());
  search(container.wrapper());
  for (const std::string& word : container.command()) search(word);
  for (const std::string& word : container.args()) search(word);
  for (const v1::EnvVar& variable : container.env()) search(variable.value());
  return found;
}

std::vector<int> RepointPeerVariables(const std::string& job_name, absl::string_view subdomain,
                                      int replicas, v1::Container& container) {
  std::vector<int> repointed;
  if (!container.wrapper().empty() || (container.command().empty() && container.script().empty()))
    return repointed;
  const absl::flat_hash_set<absl::string_view> referenced = ReferencedNames(container);
  absl::flat_hash_map<absl::string_view, int> last_of_name;
  for (int i = 0; i < container.env_size(); ++i) last_of_name[container.env(i).name()] = i;
  std::string exports;
  for (int i = 0; i < container.env_size(); ++i) {
    const v1::EnvVar& variable = container.env(i);
    const std::string word = WithRealHosts(variable.value(), job_name, subdomain, replicas);
    if (word.empty() || !IsShellName(variable.name())) continue;
    const bool in_reference =
        container.expand_references() &&
        (HasReferenceSyntax(variable.value()) || referenced.contains(variable.name()));
    const bool overridden = last_of_name.at(variable.name()) != i;
    if (in_reference || overridden) continue;
    absl::StrAppend(&exports, "export ", variable.name(), "=", word, "\n");
    repointed.push_back(i);
  }
  if (exports.empty()) return repointed;
  container.set_wrapper(absl::StrCat(shell::MarkedOnce<embedded::kPeerHostSh>("peer_host"), exports,
                                     "exec \"$@\"\n"));
  return repointed;
}

bool IsHostList(absl::string_view hosts, absl::string_view job_name) {
  const absl::string_view first = hosts.substr(0, hosts.find(','));
  const absl::string_view domain = first.substr(std::min(first.find('.'), first.size()));
  if (domain.empty() || !IsDnsLabel(domain.substr(1))) return false;
  const std::string start = job_name.empty() ? "" : absl::StrCat(job_name, "-");
  int next = 0;
  return absl::c_all_of(absl::StrSplit(hosts, ','), [&](absl::string_view host) {
    // Each group of a job counts from zero again.
    if (absl::EndsWith(host, absl::StrCat("-0", domain))) next = 0;
    return absl::StartsWith(host, start) && absl::EndsWith(host, absl::StrCat("-", next++, domain));
  });
}

}  // namespace jobglot::kubernetes
