#include "runtime/wire/resolver.h"

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "runtime/base/system.h"
#include "runtime/base/text.h"

namespace jobglot::run {
namespace {

// The format of DNS messages is in RFC 1035, section 4.
constexpr size_t kDnsHeaderSize = 12;
constexpr char kIpv4Record = 1;
constexpr char kIpv6Record = 28;
constexpr int kReplyWaitMs = 1000;

// Takes the next line off a file's text, and returns its words without a comment.
Words ConsumeLine(std::string_view& text) {
  std::string_view line = ConsumeUntil(text, '\n');
  return SplitWords(ConsumeUntil(line, '#')).value_or(Words());
}

// The words after `keyword`, from all lines that start with it.
Words ValuesOf(std::string_view configuration, std::string_view keyword) {
  Words values;
  while (!configuration.empty()) {
    const Words words = ConsumeLine(configuration);
    for (size_t i = 1; i < words.size() && words[0] == keyword; ++i) AddWord(values, {words[i]});
  }
  return values;
}

// Takes a big-endian number off the front. It is 0 past the end.
size_t ConsumeBytes(std::string_view& bytes, size_t count) {
  size_t number = 0;
  for (; count > 0 && !bytes.empty(); --count, bytes.remove_prefix(1)) {
    number = number << 8 | static_cast<uint8_t>(bytes.front());
  }
  return number;
}

void SkipName(std::string_view& bytes) {
  constexpr size_t kPointer = 0xc0;  // It takes two bytes, and ends the name.
  while (const size_t size = ConsumeBytes(bytes, 1)) {
    ConsumeBytes(bytes, size >= kPointer ? 1 : size);
    if (size >= kPointer) break;
  }
}

// Returns whether the server replied.
bool AskServer(const Address& server, std::string_view name, char record,
               std::vector<Address>& addresses) {
  const std::string id = RandomBytes(2);
  // It asks for recursion, and has one question.
  std::string query = Cat({id, std::string_view("\1\0\0\1\0\0\0\0\0\0", kDnsHeaderSize - 2)});
  while (!name.empty()) {
    const std::string_view label = ConsumeUntil(name, '.');
    query += static_cast<char>(label.size());
    query += label;
  }
  const char end[] = {0, 0, record, 0, 1};
  query.append(end, sizeof end);
  const Fd socket(::socket(server.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  pollfd readable = {socket.get(), POLLIN, 0};
  if (connect(socket.get(), &server.any, server.size()) != 0 || !WriteAll(socket.get(), query) ||
      poll(&readable, 1, kReplyWaitMs) != 1) {
    return false;
  }
  char bytes[1500];
  const ssize_t size = recv(socket.get(), bytes, sizeof bytes, MSG_DONTWAIT);
  const std::string_view reply(bytes, std::max<ssize_t>(size, 0));
  if (!reply.starts_with(id)) return false;
  ReadAnswers(reply, addresses);
  return true;
}

}  // namespace

ResolverSetup ResolverSetup::OfSystem() {
  return {ReadFileOrNothing("/etc/hosts"), ReadFileOrNothing("/etc/resolv.conf")};
}

std::string SearchList(const ResolverSetup& setup) {
  const std::string list = Join(ValuesOf(setup.configuration, "search"), " ");
  return list.empty() ? Join(ValuesOf(setup.configuration, "domain"), " ") : list;
}

void ReadAnswers(std::string_view reply, std::vector<Address>& addresses) {
  ConsumeBytes(reply, 6);  // The ID, the flags and the count of questions, which is one.
  size_t answers = ConsumeBytes(reply, 2);
  ConsumeBytes(reply, 4);
  SkipName(reply);
  ConsumeBytes(reply, 4);
  for (; answers > 0 && !reply.empty(); --answers) {
    SkipName(reply);
    const size_t record = ConsumeBytes(reply, 2);
    ConsumeBytes(reply, 6);  // The class and the time to live.
    const size_t size = ConsumeBytes(reply, 2);
    const bool is_ipv4 = record == kIpv4Record;
    if ((is_ipv4 || record == kIpv6Record) && size == (is_ipv4 ? 4U : 16U) &&
        size <= reply.size()) {
      Address address = Address::Any(is_ipv4 ? AF_INET : AF_INET6);
      memcpy(is_ipv4 ? static_cast<void*>(&address.ipv4.sin_addr) : &address.ipv6.sin6_addr,
             reply.data(), size);
      addresses.push_back(address);
    }
    ConsumeBytes(reply, size);
  }
}

std::vector<Address> Resolve(std::string_view host, const ResolverSetup& setup) {
  std::vector<Address> addresses;
  Address address;
  if (address.Parse(host)) addresses.push_back(address);
  for (std::string_view text = addresses.empty() ? setup.hosts.c_str() : ""; !text.empty();) {
    const Words words = ConsumeLine(text);
    if (IndexOf(words, host) > 0 && address.Parse(words[0])) addresses.push_back(address);
  }
  // The cluster's own names are within the search list, so the name as it stands comes last.
  Words domains = Split(SearchList(setup), ' ');
  AddWord(domains, {});
  for (const std::string& server : ValuesOf(setup.configuration, "nameserver")) {
    bool replies = address.Parse(server);
    for (const std::string& domain : domains) {
      for (const char record : {kIpv4Record, kIpv6Record}) {
        if (!addresses.empty() || !replies) break;
        replies =
            AskServer(address.WithPort(setup.port), Cat({host, ".", domain}), record, addresses);
      }
    }
    if (replies) break;
  }
  return addresses;
}

}  // namespace jobglot::run
