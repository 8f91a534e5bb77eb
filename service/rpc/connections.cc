#include "service/rpc/connections.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace jobglot::service {
namespace {

// Empty for anything but a TCP connection.
std::string PeerOf(int socket) {
  sockaddr_storage storage{};
  auto* address = reinterpret_cast<sockaddr*>(&storage);
  socklen_t size = sizeof(storage);
  std::array<char, NI_MAXHOST> text{};
  std::array<char, NI_MAXSERV> port{};
  if (getpeername(socket, address, &size) != 0 ||
      getnameinfo(address, size, text.data(), text.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return "";
  }
  const absl::string_view host = absl::StripPrefix(text.data(), "::ffff:");
  if (!absl::StrContains(host, ':')) return absl::StrCat("ipv4:", host, ":", port.data());
  return absl::StrCat("ipv6:%5B", absl::StrReplaceAll(host, {{"%", "%25"}}), "%5D:", port.data());
}

void SetCork(int socket, int corked) {
  setsockopt(socket, IPPROTO_TCP, TCP_CORK, &corked, sizeof(corked));
}

}  // namespace

void Connections::Add(int socket) {
  const std::string peer = PeerOf(socket);
  const std::scoped_lock lock(mutex_);
  const auto former = sockets_.find(std::exchange(peers_[socket], peer));
  if (former != sockets_.end() && former->second == socket) sockets_.erase(former);
  sockets_[peer] = socket;
}

int Connections::SocketOf(const std::string& peer) const {
  const std::scoped_lock lock(mutex_);
  const auto found = sockets_.find(peer);
  return found == sockets_.end() ? -1 : found->second;
}

// A number that has been used again does no harm here: the cork is taken out at once.
void Connections::WriteTogether(const std::string& peer, absl::FunctionRef<void()> write) const {
  const int socket = SocketOf(peer);
  SetCork(socket, 1);
  write();
  SetCork(socket, 0);
}

void Connections::Disconnect(const std::string& peer) const {
  const std::scoped_lock lock(mutex_);
  // Connections to different addresses of the daemon may have the same peer.
  for (const auto& [socket, its_peer] : peers_) {
    // Unlike the number itself, a copy stays with its connection.
    const int copy = its_peer == peer ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0) continue;
    if (PeerOf(copy) == peer) shutdown(copy, SHUT_RDWR);
    close(copy);
  }
}

}  // namespace jobglot::service
