#include <sys/socket.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/poller.h"
#include "runtime/base/system.h"
#include "runtime/job/state.h"
#include "runtime/replica/ledger.h"
#include "runtime/wire/link.h"
#include "runtime/wire/message.h"
#include "runtime/wire/network.h"
#include "runtime/wire/records.h"
#include "runtime/wire/resolver.h"
#include "tests/runtime/checks/checks.h"

namespace jobglot::run {
namespace {

constexpr Resources kWholeNode = {4, 100, 0b11};
constexpr ClientId kClients = 4;

class Nowhere final : public Router {
 public:
  void Route(const Message& /*message*/) override {}
};

template <typename T>
bool SurvivesTheWire(std::string_view bytes) {
  T record;
  if (!Decode(bytes, record)) return true;
  const std::string written = Encode(record);
  T again;
  return Decode(written, again) && Encode(again) == written;
}

bool IsWithin(const Resources& part, const Resources& whole) {
  return part.cpus >= 0 && part.cpus <= whole.cpus && part.memory_mb >= 0 &&
         part.memory_mb <= whole.memory_mb && (part.gpus & ~whole.gpus) == 0;
}

void Apply(Message message, Ledger& ledger) {
  message.client %= kClients;
  if (message.type == Type::kQueue) ledger.Queue(message);
  if (message.type == Type::kHold) ledger.Hold(message);
  if (message.type == Type::kStart) ledger.NoteStart(message);
  if (message.type == Type::kSignalStep) ledger.Signal(message.number, message.task);
  if (message.type == Type::kClientEnded) ledger.Drop(message.client);
  if (message.type == Type::kLeaving) ledger.LoseNode(message.node);
  Poller unused;
  ledger.Watch(unused);
}

std::string_view CheckMessages(std::string_view bytes) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) != 0) return "no socket";
  Link link;
  link.Open(Fd(ends[0]), Link::kStrangerLimit);
  const Fd sender(ends[1]);
  JobState job;
  job.nodes.resize(2);
  for (Node& node : job.nodes) node.free = kWholeNode;
  Nowhere nowhere;
  Ledger ledger(nowhere, job);
  Poller poller;
  // In two parts, so that messages are also cut short.
  const size_t half = bytes.size() / 2;
  for (const std::string_view part : {bytes.substr(0, half), bytes.substr(half)}) {
    if (part.empty() || !link.open()) continue;
    WriteAll(sender.get(), part);
    link.Watch(poller);
    poller.Wait();
    link.Receive(poller);
    for (Message message; link.Next(message);) {
      if (message.data.size() > Link::kStrangerLimit) return "a message is over the limit";
      Apply(message, ledger);
      for (const Node& node : job.nodes) {
        if (!IsWithin(node.free, kWholeNode)) return "a node is overbooked";
      }
    }
  }
  for (ClientId client = 0; client < kClients; ++client) ledger.Drop(client);
  for (const Node& node : job.nodes) {
    if (!IsWithin(kWholeNode, node.free) || node.steps != 0) return "something stays held";
  }
  return {};
}

}  // namespace

std::string_view CheckWire(std::string_view bytes) {
  std::vector<Address> addresses;
  ReadAnswers(bytes, addresses);
  for (const Address& address : addresses) {
    if (!IsNumericHost(address.Text())) return "an address cannot be read back";
  }
  if (!SurvivesTheWire<JobState>(bytes) || !SurvivesTheWire<NodeLaunch>(bytes) ||
      !SurvivesTheWire<Introduction>(bytes) || !SurvivesTheWire<Naming>(bytes) ||
      !SurvivesTheWire<Vacancies>(bytes)) {
    return "a record changes on the wire";
  }
  return CheckMessages(bytes);
}

}  // namespace jobglot::run
