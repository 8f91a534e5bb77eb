// This speaks the wire format of PMIx 2.1, which every later client keeps for older servers.
//
// A message has a header of four 32-bit numbers: a sender, a tag that the reply repeats, the body's
// length and padding. A body is a row of items, and each begins with a count, which here is 1.
// Numbers are big-endian, except in the header of the client's greeting.
#include "runtime/mpi/pmix.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

namespace jobglot::run::mpi {
namespace {

constexpr size_t kPmixHeader = 16;
constexpr uint32_t kEveryRank = UINT32_MAX - 1;

enum PmixCommand : uint8_t {
  kJobInfo = 0,
  kAbort = 1,
  kCommit = 2,
  kFence = 3,
  kGet = 4,
  kFinalize = 5,
  kNotify = 12,
  kRegisterEvents = 13,
  kDeregisterEvents = 14,
  kLog = 16,
};
enum PmixStatus : int8_t { kSuccess = 0, kNotFound = -46, kNotSupported = -47 };
enum PmixType : uint8_t { kString = 3, kUint16 = 13, kUint32 = 14, kUint64 = 15, kBytes = 27 };
// Whom a committed value is for: ranks on the same node, or on others.
enum PmixScope : uint8_t { kLocal = 1, kRemote = 2 };

class PmixWriter {
 public:
  [[gnu::noinline]] PmixWriter& Number(uint64_t number, int width = 4) {
    while (width-- > 0) bytes += static_cast<char>(number >> (8 * width));
    return *this;
  }
  PmixWriter& Item() { return Number(1); }
  PmixWriter& String(std::string_view text) {
    return Number(text.size() + 1).Raw(text).Number(0, 1);
  }
  PmixWriter& Bytes(std::string_view data) {
    return Number(kUint64, 2).Number(data.size(), 8).Raw(data);
  }
  PmixWriter& Raw(std::string_view data) {
    bytes += data;
    return *this;
  }

  // These write items that are a key and a typed value. The standard's keys begin with "pmix.".
  PmixWriter& Key(const char* key, PmixType type) {
    return Item().String(Cat({"pmix.", key})).Number(type, 2);
  }
  void NumberEntry(const char* key, int number, PmixType type = kUint32) {
    Key(key, type).Number(number, type == kUint16 ? 2 : 4);
  }
  void StringEntry(const char* key, std::string_view text) { Key(key, kString).String(text); }

  std::string bytes;
};

// Past the end it reads zeros and empty text.
struct PmixReader {
  [[gnu::noinline]] std::string_view Raw(uint64_t size) {
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  }
  [[gnu::noinline]] uint64_t Number(int width = 4) {
    uint64_t number = 0;
    for (const char each : Raw(width)) number = number << 8 | static_cast<unsigned char>(each);
    return number;
  }
  PmixReader& Item() {
    Raw(4);
    return *this;
  }
  std::string_view String() {
    std::string_view text = Raw(Number());
    return ConsumeUntil(text, '\0');
  }
  uint64_t Size() {
    Raw(2);
    return Number(8);
  }

  std::string_view rest;
};

// The world as one rank sees it.
void WriteJobInfo(const World& world, const Peer& peer, PmixWriter& out) {
  const int here = world.ranks[peer.rank].node;
  out.Item().String(world.name);
  out.StringEntry("jobid", world.name);
  for (const char* key : {"job.size", "univ.size", "max.size", "app.size"}) {
    out.NumberEntry(key, world.size());
  }
  out.NumberEntry("job.napps", 1);
  out.NumberEntry("num.nodes", world.hosts.size());
  std::string neighbours;
  int count = 0;
  for (int rank = 0; rank < world.size(); ++rank) {
    const int node = world.ranks[rank].node;
    PmixWriter facts;
    facts.Item().Number(rank);
    facts.NumberEntry("nodeid", node);
    facts.StringEntry("hname", world.hosts[node]);
    if (node == here) {
      facts.NumberEntry("appnum", 0);
      facts.NumberEntry("lrank", count, kUint16);
      facts.NumberEntry("nrank", count, kUint16);
      Append(neighbours, {count++ == 0 ? "" : ",", rank});
    }
    out.Key("pblob", kBytes).Bytes(facts.bytes);
  }
  out.NumberEntry("local.size", count);
  out.StringEntry("lpeers", neighbours);
}

std::string CommitKey(int64_t rank, int scope) { return Cat({"commit ", rank, " ", scope}); }

// A rank sends all that it has published, in one buffer for each scope. The buffers stay unopened.
void StoreCommit(World& world, const Peer& peer, PmixReader& in) {
  while (!in.rest.empty()) {
    const int scope = in.Item().Number(1);
    in.Item().Raw(1);  // The buffer's format.
    world.Value(peer, CommitKey(peer.rank, scope)) = in.Raw(in.Size());
  }
  const std::string committed = CommitKey(peer.rank, 0);
  world.Value(peer, committed) = "yes";
  world.Release(peer, committed);
}

// A fence moves no values. Each rank asks for those that it needs afterwards.
bool PassFence(World& world, Peer& peer, PmixReader& in, std::string_view request) {
  size_t count = in.Item().Size();
  std::string key = Cat({"fence"});
  in.Item();
  for (size_t left = count; left > 0 && !in.rest.empty(); --left) {
    in.String();
    const uint32_t rank = in.Number();
    if (rank == kEveryRank) count = world.size();
    Append(key, {" ", rank});
  }
  return world.Barrier(peer, key, count, request);
}

// Answers with all that another rank has committed. False if the request must wait for that.
bool AnswerGet(World& world, Peer& peer, PmixReader& in, std::string_view request,
               PmixWriter& out) {
  const bool ours = in.Item().String() == world.name;
  const uint32_t rank = in.Item().Number();
  const std::string committed = CommitKey(rank, 0);
  if (!ours || rank >= world.ranks.size()) {
    out.Item().Number(kNotFound);
  } else if (!world.Value(peer, committed).empty()) {
    const bool near = world.ranks[rank].node == world.ranks[peer.rank].node;
    PmixWriter values;
    values.Item().String(world.name).Number(rank);
    values.Raw(world.Value(peer, CommitKey(rank, near ? kLocal : kRemote)));
    out.Item().Number(kSuccess).Item().Bytes(values.bytes);
  } else {
    // Nobody commits the standard's own keys, and "pmix.immediate" asks for no waiting.
    if (in.rest.find("pmix.") == std::string_view::npos && std::cmp_not_equal(rank, peer.rank)) {
      world.Await(peer, committed, request);
      return false;
    }
    out.Item().Number(kNotFound);
  }
  return true;
}

// Open MPI 5 has the server print its longer error messages.
void KeepMessage(World& world, PmixReader& in) {
  constexpr std::string_view kKey = "pmix.log.stderr";
  in.Raw(in.rest.find(kKey));
  in.Raw(kKey.size() + 1 + 4 + 2);  // The key's NUL, the entry's flags and the value's type.
  world.messages += in.String();
}

void GreetPmix(World& world, Peer& peer, std::string_view request) {
  // After its credential a client gives a 0 for its kind, its world's name and its rank.
  PmixWriter identity;
  identity.Number(0, 1).Raw(world.name).Number(0, 1).Number(peer.rank);
  if (request.find(identity.bytes) == std::string_view::npos) {
    return world.Reject(peer, {"sent something that is not PMI"});
  }
  peer.trusted = true;
  world.Join(peer);
  world.Send(peer, PmixWriter().Number(kSuccess).Number(peer.rank).bytes);
}

}  // namespace

size_t PmixLength(const Peer& peer) {
  if (peer.unread.size() < kPmixHeader) return 0;
  PmixReader header{{peer.unread.data() + 8, 4}};
  const uint32_t length = header.Number();
  return kPmixHeader + (peer.trusted ? length : __builtin_bswap32(length));
}

void ServePmix(World& world, Peer& peer, std::string_view request) {
  if (!peer.trusted) return GreetPmix(world, peer, request);
  PmixReader in{request};
  const std::string_view sender_and_tag = in.Raw(8);
  in.Raw(8);
  PmixWriter out;
  PmixStatus status = kSuccess;
  switch (in.Item().Number(1)) {
    case kJobInfo:
      WriteJobInfo(world, peer, out);
      break;
    case kAbort:
      return world.Abort(peer, static_cast<int32_t>(in.Item().Number()));
    case kCommit:
      StoreCommit(world, peer, in);
      break;
    case kFence:
      if (!PassFence(world, peer, in, request)) return;
      break;
    case kGet:
      if (!AnswerGet(world, peer, in, request, out)) return;
      break;
    case kFinalize:
      peer.joined = false;
      break;
    case kLog:
      KeepMessage(world, in);
      break;
    case kNotify:
    case kRegisterEvents:  // There are none: a failure ends the step.
      break;
    case kDeregisterEvents:  // It expects no reply.
      return;
    default:
      status = kNotSupported;
  }
  if (out.bytes.empty()) out.Item().Number(status);
  PmixWriter reply;
  world.Send(peer,
             reply.Raw(sender_and_tag).Number(out.bytes.size()).Number(0).Raw(out.bytes).bytes);
}

}  // namespace jobglot::run::mpi
