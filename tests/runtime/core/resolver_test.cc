#include "runtime/wire/resolver.h"

#include <sys/socket.h>

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/wire/network.h"

namespace jobglot::run {
namespace {

using std::string_literals::operator""s;  // NOLINT(misc-include-cleaner)
using testing::ElementsAre;
using testing::IsEmpty;

// A name server on loopback. It answers through an alias, as for a Service of type ExternalName.
class NameServer {
 public:
  // The keys are "NAME TYPE", and the values are addresses as bytes.
  explicit NameServer(std::map<std::string, std::string> records) : records_(std::move(records)) {
    const Address address = Address::Loopback();
    EXPECT_EQ(bind(socket_.get(), &address.any, address.size()), 0);
    thread_ = std::thread([this] { Serve(); });
  }
  ~NameServer() {
    shutdown(socket_.get(), SHUT_RDWR);
    thread_.join();
  }

  int port() const { return Address::Of(socket_.get()).port(); }

 private:
  void Serve() {
    char bytes[512];
    Address client = {};
    socklen_t length = sizeof client;
    while (const ssize_t size = recvfrom(socket_.get(), bytes, 512, 0, &client.any, &length)) {
      std::string reply(bytes, size);
      Words labels;
      size_t at = 12;
      for (; reply[at] != 0; at += reply[at] + 1) labels.push_back(reply.substr(at + 1, reply[at]));
      const char type = reply[at + 2];
      const auto found = records_.find(Cat({Join(labels, "."), " ", int{type}}));
      if (found != records_.end()) {
        reply[7] = 2;
        reply += "\xc0\x0c\0\5\0\1\0\0\0\5\0\4\1x\xc0\x0c"s;
        reply +=
            "\1x\xc0\x0c\0"s + type + "\0\1\0\0\0\5\0"s + static_cast<char>(found->second.size());
        reply += found->second;
      }
      sendto(socket_.get(), reply.data(), reply.size(), 0, &client.any, length);
    }
  }

  std::map<std::string, std::string> records_;
  Fd socket_{socket(AF_INET, SOCK_DGRAM, 0)};
  std::thread thread_;
};

Words AddressesOf(std::string_view host, const ResolverSetup& setup) {
  Words texts;
  for (const Address& address : Resolve(host, setup)) texts.push_back(address.Text());
  return texts;
}

TEST(Resolver, TakesDigitsAndTheHostsFile) {
  const ResolverSetup setup = {"# it's here\n10.0.0.1\ta b # c\nfd00::1f b\nwrong b\n", ""};
  EXPECT_THAT(AddressesOf("192.168.0.255", setup), ElementsAre("192.168.0.255"));
  EXPECT_THAT(AddressesOf("b", setup), ElementsAre("10.0.0.1", "fd00:0:0:0:0:0:0:1f"));
  EXPECT_THAT(AddressesOf("c", setup), IsEmpty());
}

TEST(Resolver, AsksDnsWithTheSearchList) {
  const NameServer server({{"a-0.a.svc.local 1", "\12\0\0\7"s},
                           {"six.lab.svc.local 28", "\xfd" + std::string(14, '\0') + "\2"},
                           {"far.example 1", "\12\0\0\10"s}});
  // Nothing listens at the first address.
  const ResolverSetup setup = {
      "", "search lab.svc.local svc.local\nnameserver 127.0.0.2\nnameserver 127.0.0.1\n",
      server.port()};
  EXPECT_THAT(AddressesOf("a-0.a", setup), ElementsAre("10.0.0.7"));
  EXPECT_THAT(AddressesOf("six", setup), ElementsAre("fd00:0:0:0:0:0:0:2"));
  EXPECT_THAT(AddressesOf("far.example", setup), ElementsAre("10.0.0.8"));
  EXPECT_THAT(AddressesOf("a-1.a", setup), IsEmpty());
}

}  // namespace
}  // namespace jobglot::run
