#include "runtime/wire/network.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>

#include "runtime/base/text.h"

namespace jobglot::run {
namespace {

constexpr int kPauseWithoutDescriptorsMs = 10;

void SetOption(const Fd& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof value);
}

// Accepted sockets inherit the options.
Fd NewSocket(const Address& address) {
  Fd socket(::socket(address.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  SetOption(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  return socket;
}

}  // namespace

Address Address::Any(int family) {
  Address address = {};
  address.any.sa_family = family;
  return address;
}

Address Address::Loopback() {
  Address address = Any(AF_INET);
  address.ipv4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  return address;
}

Address Address::Of(int socket) {
  Address address = {};
  socklen_t size = sizeof address;
  getsockname(socket, &address.any, &size);
  return address;
}

Address Address::WithPort(int port) const {
  Address address = *this;
  address.ipv4.sin_port = htons(port);  // It lies in the same place in both families.
  return address;
}

// inet_ntop would bring all of printf along.
std::string Address::Text() const {
  if (is_ipv4()) {
    const uint32_t bits = ntohl(ipv4.sin_addr.s_addr);
    return Cat({bits >> 24, ".", bits >> 16 & 255, ".", bits >> 8 & 255, ".", bits & 255});
  }
  std::string text;
  for (size_t i = 0; i < sizeof ipv6.sin6_addr; i += 2) {
    const int group = ipv6.sin6_addr.s6_addr[i] << 8 | ipv6.sin6_addr.s6_addr[i + 1];
    if (i > 0) text += ':';
    for (int shift = 12; shift >= 0; shift -= 4) {
      if (shift == 0 || group >> shift != 0) text += "0123456789abcdef"[group >> shift & 15];
    }
  }
  return text;
}

bool Address::Parse(std::string_view text) {
  *this = Any(text.find(':') == std::string_view::npos ? AF_INET : AF_INET6);
  void* bits = is_ipv4() ? static_cast<void*>(&ipv4.sin_addr) : &ipv6.sin6_addr;
  return inet_pton(any.sa_family, Cat({text}).c_str(), bits) == 1;
}

bool IsNumericHost(std::string_view host) { return Address().Parse(host); }

Fd Listen(const Address& address) {
  Fd socket = NewSocket(address);
  if (!socket) return socket;
  if (address.port() != 0) SetOption(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (!address.is_ipv4()) SetOption(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (bind(socket.get(), &address.any, address.size()) != 0) return {};
  if (listen(socket.get(), 4096) != 0) return {};
  return socket;
}

Fd Accept(const Fd& listener) {
  Fd socket(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  // The listener stays ready, which would make the caller's loop spin.
  if (!socket && (errno == EMFILE || errno == ENFILE)) poll(nullptr, 0, kPauseWithoutDescriptorsMs);
  return socket;
}

Fd Dial(const Address& address) {
  Fd socket = NewSocket(address);
  if (connect(socket.get(), &address.any, address.size()) != 0 && errno != EINPROGRESS) return {};
  return socket;
}

}  // namespace jobglot::run
