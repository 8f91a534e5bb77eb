#include "runtime/replica/naming.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstddef>

#include "runtime/base/system.h"
#include "runtime/wire/network.h"
#include "runtime/wire/resolver.h"

namespace jobglot::run {
namespace {

constexpr char kHostsFile[] = "/etc/hosts";
// The kubelet starts a pod's own file so. With hostNetwork it writes another line.
constexpr std::string_view kPodHostsHeader = "# Kubernetes-managed hosts file.\n";
constexpr std::string_view kAddedHostsHeader = "# The job's nodes, added by jobglot-run.\n";

std::string_view ShortName(std::string_view host) { return ConsumeUntil(host, '.'); }
std::string_view DomainOf(std::string_view host) { return host.substr(ShortName(host).size()); }

// musl's resolver does not read LOCALDOMAIN.
bool ImageUsesMusl() {
  return access("/etc/ld.so.conf", F_OK) != 0 && (access("/lib/ld-musl-x86_64.so.1", F_OK) == 0 ||
                                                  access("/lib/ld-musl-aarch64.so.1", F_OK) == 0);
}

// The `count`th other way to write an address, which getaddrinfo takes for the same.
std::string Respelled(std::string_view address, int count) {
  if (address.find(':') != std::string_view::npos) return Cat({address, "%", count});
  const size_t last = address.rfind('.') + 1;
  const int byte = ParseNumber(address.substr(last)).value_or(0);
  // A leading zero makes the number octal.
  return Cat(
      {address.substr(0, last), Padded(byte / 64 * 100 + byte / 8 % 8 * 10 + byte % 8, 3 + count)});
}

}  // namespace

PodNames PodNames::Find(std::string_view host) {
  PodNames means;
  const ResolverSetup system = ResolverSetup::OfSystem();
  const std::string& hosts = system.hosts;
  // The pod's own line is "ADDRESS\tHOST.NAMESPACE.svc.DOMAIN\tSHORT_NAME".
  const size_t own = hosts.find(Cat({"\t", host, "."}));
  if (!hosts.starts_with(kPodHostsHeader) || own == std::string::npos ||
      ShortName(host) != HostName()) {
    return means;
  }
  means.can_write_hosts = static_cast<bool>(Fd(open(kHostsFile, O_WRONLY | O_CLOEXEC)));
  if (ImageUsesMusl()) return means;
  std::string_view rest = hosts;
  rest.remove_prefix(hosts.find('.', own) + 1);
  means.search_list = Cat({rest.substr(0, rest.find_first_of("\t\n")), " ", SearchList(system)});
  return means;
}

std::string PodNames::Apply(std::string_view hosts) const {
  if (hosts.empty()) return {};
  if (can_write_hosts) {
    // An earlier attempt in this pod has left addresses that are out of date.
    const std::string old = ReadFileOrNothing(kHostsFile);
    const std::string_view kept = std::string_view(old).substr(0, old.find(kAddedHostsHeader));
    if (!old.empty() && WriteFile(kHostsFile, Cat({kept, kAddedHostsHeader, hosts}), 0644))
      return {};
  }
  return search_list;
}

NamingResult NameNodes(const Words& hosts, const std::vector<const Introduction*>& replicas,
                       std::vector<Node>& nodes) {
  bool short_names_work = true;
  bool all_write_hosts = true;
  bool share_one_host = true;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Introduction& replica = *replicas[i];
    const bool is_numeric = IsNumericHost(hosts[i]);
    nodes[i].address = is_numeric ? hosts[i]
                       : i == 0   ? replicas[1]->address_of_first
                                  : replica.address;
    short_names_work &= (replica.can_write_hosts || replica.can_search_domain) &&
                        DomainOf(hosts[i]) == DomainOf(hosts[0]);
    all_write_hosts &= replica.can_write_hosts;
    share_one_host &= hosts[i] == hosts[0];
  }
  NamingResult result = {.hosts = {}, .needs_dns = !short_names_work || !all_write_hosts};
  Words taken;
  for (size_t i = 0; i < nodes.size(); ++i) {
    Node& node = nodes[i];
    node.name = short_names_work ? ShortName(hosts[i]) : hosts[i];
    for (size_t count = 1; IndexOf(taken, node.name) >= 0; ++count) {
      const size_t number = i + count;
      node.name = share_one_host ? Cat({"127.0.", number / 256, ".", number % 256})
                                 : Respelled(node.address, count);
    }
    AddWord(taken, {node.name});
    if (short_names_work)
      Append(result.hosts, {node.address, "\t", node.name, "\t", hosts[i], "\n"});
  }
  return result;
}

}  // namespace jobglot::run
