// TCP over IPv4 and IPv6. Every socket is non-blocking.
#ifndef JOBGLOT_RUNTIME_WIRE_NETWORK_H_
#define JOBGLOT_RUNTIME_WIRE_NETWORK_H_

#include <netinet/in.h>
#include <sys/socket.h>

#include <string>
#include <string_view>

#include "runtime/base/system.h"

namespace jobglot::run {

union Address {
  static Address Loopback();
  static Address Any(int family);
  // A socket's own end.
  static Address Of(int socket);

  // Takes an address in digits.
  bool Parse(std::string_view text);

  bool is_ipv4() const { return any.sa_family == AF_INET; }
  socklen_t size() const { return is_ipv4() ? sizeof ipv4 : sizeof ipv6; }
  int port() const { return ntohs(ipv4.sin_port); }
  Address WithPort(int port) const;
  // In digits, without the port.
  std::string Text() const;

  sockaddr_in6 ipv6;  // The largest comes first, so that {} clears all.
  sockaddr_in ipv4;
  sockaddr any;
};

bool IsNumericHost(std::string_view host);

// Each fails with errno.
Fd Listen(const Address& address);
Fd Accept(const Fd& listener);
// Starts to connect. A failure shows when the socket is read.
Fd Dial(const Address& address);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_WIRE_NETWORK_H_
