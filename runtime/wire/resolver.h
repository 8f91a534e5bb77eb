// Looking up a host's addresses. The C library's getaddrinfo would take an eighth of the size that
// the program may have, and can block for many seconds.
#ifndef JOBGLOT_RUNTIME_WIRE_RESOLVER_H_
#define JOBGLOT_RUNTIME_WIRE_RESOLVER_H_

#include <string>
#include <string_view>
#include <vector>

#include "runtime/wire/network.h"

namespace jobglot::run {

// What /etc/hosts and /etc/resolv.conf hold, and the port of the name servers.
struct ResolverSetup {
  static ResolverSetup OfSystem();

  std::string hosts;
  std::string configuration;
  int port = 53;
};

// Takes an address in digits, a name in the hosts file or one that DNS knows, with the search list.
// It waits at most a second for each name server. Empty if the name is not known.
std::vector<Address> Resolve(std::string_view host,
                             const ResolverSetup& setup = ResolverSetup::OfSystem());

// The domains of the search list, with blanks between.
std::string SearchList(const ResolverSetup& setup);

// Adds the IPv4 and IPv6 addresses in a name server's reply.
void ReadAnswers(std::string_view reply, std::vector<Address>& addresses);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_WIRE_RESOLVER_H_
