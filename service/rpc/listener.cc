#include "service/rpc/listener.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <climits>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"

namespace jobglot::service {
namespace {

constexpr std::chrono::milliseconds kBetweenChecks{200};

// Accepted sockets inherit these.
constexpr auto kSocketOptions = std::to_array<std::array<int, 3>>({
    {SOL_SOCKET, SO_REUSEADDR, 1},
    {IPPROTO_IPV6, IPV6_V6ONLY, 0},
    {IPPROTO_TCP, TCP_NODELAY, 1},
    // Or the kernel would keep megabytes for each caller that does not read.
    {IPPROTO_TCP, TCP_NOTSENT_LOWAT, 32 << 10},
});

// The kernel hands out the lowest free number, so at least this many descriptors are open.
int NextDescriptor() {
  const int next = open("/", O_PATH | O_CLOEXEC);
  if (next < 0) return INT_MAX;
  close(next);
  return next;
}

}  // namespace

Listener::Listener(const std::string& address, int most, double share, Connections& connections)
    : connections_(connections),
      most_descriptors_(std::min(1.0 * NextDescriptor() + most,
                                 share * static_cast<double>(sysconf(_SC_OPEN_MAX)))) {
  const size_t colon = address.rfind(':');
  if (!absl::SimpleAtoi(address.substr(colon + 1), &port_)) return;
  const std::string host = absl::StrReplaceAll(address.substr(0, colon), {{"[", ""}, {"]", ""}});
  // As in gRPC, either wildcard stands for both families.
  const bool wildcard = host == "0.0.0.0" || host == "::";
  Bind(wildcard ? "::" : host);
  if (wildcard && sockets_.empty()) Bind("0.0.0.0");
  if (sockets_.empty()) port_ = 0;
}

Listener::~Listener() {
  thread_.request_stop();
  for (const pollfd& each : sockets_) shutdown(each.fd, SHUT_RDWR);  // Ends the thread's poll.
  if (thread_.joinable()) thread_.join();
  for (const pollfd& each : sockets_) close(each.fd);
}

void Listener::Bind(const std::string& host) {
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), nullptr, &hints, &found) != 0) return;
  for (addrinfo* each = found; each != nullptr; each = each->ai_next) {
    // Both families keep the port at the same offset.
    in_port_t& port = reinterpret_cast<sockaddr_in*>(each->ai_addr)->sin_port;
    port = htons(port_);
    const int fd = socket(each->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    for (const auto& [level, name, value] : kSocketOptions)
      setsockopt(fd, level, name, &value, sizeof(value));
    if (bind(fd, each->ai_addr, each->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0 &&
        getsockname(fd, each->ai_addr, &each->ai_addrlen) == 0) {
      port_ = ntohs(port);
      sockets_.push_back({.fd = fd, .events = POLLIN});
    } else if (fd >= 0) {
      close(fd);
    }
  }
  freeaddrinfo(found);
}

void Listener::Start(std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> acceptor,
                     std::function<void(bool full)> on_state) {
  thread_ = std::jthread([this, acceptor = std::move(acceptor),
                          on_state = std::move(on_state)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      on_state(NextDescriptor() >= most_descriptors_);
      poll(sockets_.data(), sockets_.size(), kBetweenChecks.count());
      for (const pollfd& each : sockets_) {
        if (each.revents == POLLIN) Accept(each.fd, *acceptor);
      }
    }
  });
}

void Listener::Accept(int socket, grpc::experimental::ExternalConnectionAcceptor& acceptor) const {
  grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
  connection.listener_fd = socket;
  connection.fd = accept4(socket, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
  if (connection.fd >= most_descriptors_) {
    close(connection.fd);
  } else if (connection.fd >= 0) {
    connections_.Add(connection.fd);
    acceptor.HandleNewConnection(&connection);
  } else if (errno == EMFILE || errno == ENFILE) {
    std::this_thread::sleep_for(kBetweenChecks);
  }
}

}  // namespace jobglot::service
