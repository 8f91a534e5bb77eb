#include "service/rpc/outbox.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <string>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"
#include "service/rpc/connections.h"

namespace jobglot::service {
namespace {

// Both ends of a TCP connection on loopback.
struct Ends {
  explicit Ends(Connections& connections) {
    sockaddr_in own = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* address = reinterpret_cast<sockaddr*>(&own);
    socklen_t size = sizeof(own);
    const int listener = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT_EQ(bind(listener, address, size), 0);
    listen(listener, 1);
    getsockname(listener, address, &size);
    EXPECT_EQ(connect(caller, address, size), 0);
    server = accept(listener, address, &size);
    close(listener);
    peer = absl::StrCat("ipv4:127.0.0.1:", ntohs(own.sin_port));
    connections.Add(server);
  }
  Ends(const Ends&) = delete;
  Ends& operator=(const Ends&) = delete;
  ~Ends() {
    close(caller);
    close(server);
  }

  void Write(const std::string& text) const { send(server, text.data(), text.size(), 0); }

  bool HasNews(int milliseconds) const {
    pollfd end = {.fd = caller, .events = POLLIN};
    return poll(&end, 1, milliseconds) == 1;
  }

  std::string Read() const {
    std::array<char, 100> bytes{};
    return {bytes.data(), static_cast<size_t>(recv(caller, bytes.data(), bytes.size(), 0))};
  }

  int caller = socket(AF_INET, SOCK_STREAM, 0);
  int server = -1;
  std::string peer;
};

TEST(Outbox, GivesEachCallerItsRepliesAtOnce) {
  Connections connections;
  const Ends busy(connections);
  const Ends other(connections);
  Outbox outbox(connections);
  outbox.Add(busy.peer, [&] { busy.Write("a"); });
  outbox.Add(other.peer, [&] { other.Write("x"); });
  outbox.Add(busy.peer, [&] {
    EXPECT_FALSE(busy.HasNews(0));
    busy.Write("b");
  });
  outbox.Send();
  EXPECT_EQ(busy.Read(), "ab");
  EXPECT_EQ(other.Read(), "x");
  // Nothing is held back afterwards, and nothing is sent twice.
  outbox.Send();
  busy.Write("c");
  EXPECT_EQ(busy.Read(), "c");
}

TEST(Outbox, SendsToACallerWhoseSocketIsNotKnown) {
  const Connections none;
  Outbox outbox(none);
  std::string sent;
  for (const char reply : {'a', 'b'}) outbox.Add("unix:", [&, reply] { sent += reply; });
  outbox.Send();
  EXPECT_EQ(sent, "ab");
}

TEST(Connections, DisconnectsOnlyThePeerThatIsNamed) {
  Connections connections;
  const Ends gone(connections);
  const Ends staying(connections);
  // As if gRPC had closed the first socket, and its number had been used again.
  dup2(staying.server, gone.server);
  connections.Disconnect(gone.peer);
  EXPECT_FALSE(staying.HasNews(50));
  connections.Disconnect(staying.peer);
  EXPECT_EQ(staying.Read(), "");
}

}  // namespace
}  // namespace jobglot::service
