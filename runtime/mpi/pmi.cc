// A message of PMI-1 is a line, "cmd=put key=a value=b". One of PMI-2 is its length in six
// characters and then "cmd=kvs-put;key=a;value=b;", where ";;" stands for a semicolon. A client of
// PMI-2 begins with one line of PMI-1.
#include "runtime/mpi/pmi.h"

#include <algorithm>
#include <string>

namespace jobglot::run::mpi {
namespace {

constexpr size_t kLengthWidth = 6;
constexpr size_t kLongestValue = 1024;

// Which ranks share a node, as blocks of (first node, nodes, ranks on each). Empty if that is too
// long for a value; the ranks then compare their host names.
std::string ProcessMapping(const World& world) {
  const auto run_at = [&world](int start) {
    int end = start;
    while (end < world.size() && world.ranks[end].node == world.ranks[start].node) ++end;
    return end - start;
  };
  std::string text = Cat({"(vector"});
  for (int rank = 0; rank < world.size();) {
    const int first = world.ranks[rank].node;
    const int each = run_at(rank);
    int nodes = 0;
    for (; run_at(rank) == each && world.ranks[rank].node == first + nodes; rank += each) ++nodes;
    Append(text, {",(", first, ",", nodes, ",", each, ")"});
  }
  text += ')';
  if (text.size() >= kLongestValue) text.clear();
  return text;
}

class PmiRequest {
 public:
  PmiRequest(World& world, Peer& peer, std::string_view text)
      : world_(world), peer_(peer), text_(text), second_(peer.protocol == Peer::kPmi2) {
    command_ = Field("cmd");
  }

  void Serve() {
    if (!peer_.joined) return Greet();
    if (Is("put") || Is("kvs-put")) return Put(Cat({"job ", Field("key")}));
    if (Is("info-putnodeattr")) return Put(NodeKey());
    if (Is("get") || Is("kvs-get") || Is("info-getjobattr")) return GetOfJob();
    if (Is("info-getnodeattr")) return GetOfNode();
    if (Is("barrier_in") || Is("kvs-fence")) {
      if (world_.Barrier(peer_, "barrier", world_.size(), text_)) Reply("barrier_out", {});
    } else if (Is("get_maxes")) {
      Reply("maxes", {"kvsname_max=256 keylen_max=256 vallen_max=", kLongestValue});
    } else if (Is("get_appnum")) {
      Reply("appnum", {"appnum=0"});
    } else if (Is("get_universe_size")) {
      Reply("universe_size", {"size=", world_.size()});
    } else if (Is("get_my_kvsname") || Is("job-getid")) {
      Reply("my_kvsname", {second_ ? "jobid=" : "kvsname=", world_.name});
    } else if (Is("finalize")) {
      Reply("finalize_ack", {});
      peer_.joined = false;
      peer_.protocol = Peer::kPmi1;  // The task's next program may inherit the socket.
    } else if (Is("abort")) {
      world_.Abort(peer_, ParseNumber(Field("exitcode")).value_or(1));
    } else {
      world_.Reject(peer_, {"asked for more than a step offers, such as MPI_Comm_spawn or "
                            "MPI_Publish_name. Start the program with mpirun"});
    }
  }

 private:
  [[gnu::noinline]] bool Is(const char* command) const { return command_ == command; }

  // Semicolons stay doubled, since a value is only ever sent back.
  std::string_view Field(const char* name) const {
    std::string_view rest = text_;
    if (second_) rest.remove_prefix(kLengthWidth);
    while (!rest.empty()) {
      size_t end = 0;
      for (; end < rest.size(); ++end) {
        if (!second_ && (rest[end] == ' ' || rest[end] == '\n')) break;
        if (!second_ || rest[end] != ';') continue;
        if (end + 1 == rest.size() || rest[end + 1] != ';') break;
        ++end;
      }
      std::string_view field = rest.substr(0, end);
      if (ConsumeUntil(field, '=') == name) return field;
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
    return {};
  }

  // `name` is the reply's in PMI-1. PMI-2 names a reply after its request.
  void Reply(const char* name, Pieces fields) const {
    const std::string rest = Cat(fields);
    if (!second_) return world_.Send(peer_, Cat({"cmd=", name, " rc=0 ", rest, "\n"}));
    std::string body = Cat({"cmd=", command_, "-response;"});
    if (!Field("thrid").empty()) Append(body, {"thrid=", Field("thrid"), ";"});
    Append(body, {rest, rest.empty() ? "" : ";", "rc=0;"});
    world_.Send(peer_, Cat({Padded(body.size(), kLengthWidth, ' '), body}));
  }

  void Greet() {
    if (Field("pmiid") == world_.pmi_id || Field("pmirank") == world_.pmi_id) peer_.trusted = true;
    if (Is("init") && Field("pmi_version") == "2") {
      Reply("response_to_init", {"pmi_version=2 pmi_subversion=0"});
      peer_.protocol = Peer::kPmi2;
    } else if (peer_.trusted && Is("initack")) {
      world_.Send(peer_, Cat({"cmd=initack\ncmd=set size=", world_.size(),
                              "\ncmd=set rank=", peer_.rank, "\ncmd=set debug=0\n"}));
    } else if (peer_.trusted && Is("init")) {
      world_.Join(peer_);
      Reply("response_to_init", {"pmi_version=1 pmi_subversion=1"});
    } else if (peer_.trusted && Is("fullinit")) {
      world_.Join(peer_);
      Reply("", {"pmi-version=2;pmi-subversion=0;rank=", peer_.rank, ";size=", world_.size(),
                 ";appnum=0;debugged=FALSE;pmiverbose=FALSE"});
    } else {
      world_.Reject(peer_, {"sent something that is not PMI"});
    }
  }

  std::string NodeKey() const {
    return Cat({"node ", world_.ranks[peer_.rank].node, " ", Field("key")});
  }

  // The stored form has the field's name, so that an empty value differs from none.
  void Put(const std::string& key) {
    world_.Value(peer_, key) = Cat({"value=", Field("value")});
    Reply("put_result", {});
    if (Is("info-putnodeattr")) world_.Release(peer_, key);
  }

  void ReplyWithValue(std::string_view value) const {
    if (!value.empty()) return Reply("get_result", {second_ ? "found=TRUE;" : "", value});
    if (second_) return Reply("", {"found=FALSE"});
    world_.Send(peer_, "cmd=get_result rc=-1 msg=key_not_found\n");
  }

  void GetOfJob() {
    const std::string_view key = Field("key");
    std::string& value = world_.Value(peer_, Cat({"job ", key}));
    if (value.empty() && key == "universeSize") value = Cat({"value=", world_.size()});
    if (value.empty() && key == "PMI_process_mapping") {
      const std::string mapping = ProcessMapping(world_);
      if (!mapping.empty()) value = Cat({"value=", mapping});
    }
    ReplyWithValue(value);
  }

  void GetOfNode() {
    const std::string key = NodeKey();
    const std::string& value = world_.Value(peer_, key);
    const std::string_view wait = Field("wait");
    if (value.empty() && (wait == "TRUE" || wait == "true")) return world_.Await(peer_, key, text_);
    ReplyWithValue(value);
  }

  World& world_;
  Peer& peer_;
  std::string_view text_;
  bool second_;  // PMI-2.
  std::string_view command_;
};

}  // namespace

size_t PmiLength(const Peer& peer) {
  if (peer.protocol == Peer::kPmi1) return peer.unread.find('\n') + 1;
  if (peer.unread.size() < kLengthWidth) return 0;
  std::string_view digits(peer.unread.data(), kLengthWidth);
  while (digits.starts_with(' ')) digits.remove_prefix(1);
  return kLengthWidth + ConsumeNumber(digits).value_or(0);
}

void ServePmi(World& world, Peer& peer, std::string_view request) {
  PmiRequest(world, peer, request).Serve();
}

}  // namespace jobglot::run::mpi
