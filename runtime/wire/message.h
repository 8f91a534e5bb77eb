// What replicas and commands say to each other. All of it passes through the first replica.
#ifndef JOBGLOT_RUNTIME_WIRE_MESSAGE_H_
#define JOBGLOT_RUNTIME_WIRE_MESSAGE_H_

#include <cstdint>
#include <string_view>

namespace jobglot::run {

// The order matters: a message's range says where it goes.
enum class Type : uint8_t {
  // Between the first replica and another.
  kChallenge,  // data: the job's tag and a nonce.
  kJoin,       // node; data: a proof, a nonce and an Introduction.
  kWelcome,    // data: a proof.
  kHeartbeat,
  kNaming,   // number: the restart count; data: a Naming.
  kLog,      // Like kOutput, but for the first replica's log, which gives the credit.
  kLeaving,  // The sender was told to stop, or has given up on the first replica.
  kStop,     // End all processes. number: whether the job is to restart, should the first vanish.
  kIdle,     // All processes have ended.
  kEnd,      // number: the job's status; task: an Ending.

  // From a client to the first replica.
  kAskState,
  kAskStopping,
  kQueue,  // data: the shape.
  kHold,   // number: the cursor; data: the shares.
  kRequeue,
  kCancel,
  kSignalScript,  // number: the signal; task: as for kSignal.
  kSignalStep,    // number: the signal; task: the step, or -1 for all.
  kClientEnded,   // Its replica sends this for it.

  // From a client to `node`.
  kStart,      // number: the bytes of output that may be under way; data: a NodeLaunch.
  kInput,      // data: input, or nothing for its end. The next waits for kInputTaken.
  kSignal,     // task, or -1 for all, or kProcessGroup; number: the signal.
  kToChannel,  // task; number: the channel; data, or nothing to close it.
  kCredit,     // number: the bytes of output that the client has dealt with.
  kGone,       // The client has ended.

  // To a client, from the first replica or from `node`.
  kState,        // node: the client's own; data: the JobState.
  kTurn,         // number: the cursor, with data: what is free. Without data, the job is stopping.
  kAnswer,       // number: the step's number or 0, or -1 for no.
  kOutput,       // task; number: the stream; data.
  kFromChannel,  // task; number: the channel; data, or nothing for its end.
  kExit,         // task; number: the status from wait().
  kInputTaken,   // number: whether a task still reads.
  kNodeDone,     // Nothing more comes from the node. A task without a kExit has been lost.
};

inline bool IsFromClient(Type type) { return type >= Type::kAskState && type < Type::kState; }
inline bool IsForNode(Type type) { return type >= Type::kStart && type < Type::kState; }
inline bool IsForClient(Type type) { return type >= Type::kState; }

// How an attempt ends. After the last two the job runs again.
enum class Ending : uint8_t { kFinal, kTimeLimit, kReplicaLost, kRequeued };

// A client's node is in the upper half, and a serial number from 1 in the lower.
using ClientId = uint64_t;
inline uint64_t NodeOf(ClientId client) { return client >> 32; }
// Stands for the first replica itself, which starts the script as a client would.
inline constexpr ClientId kScriptClient = 0;

// In place of a task that is to be signalled: every task, with the rest of its process group.
inline constexpr int kProcessGroup = -2;

struct Message {
  Type type = Type::kHeartbeat;
  int node = 0;
  ClientId client = 0;
  int task = 0;
  int number = 0;
  std::string_view data = {};  // NOLINT(readability-redundant-member-init): it may be left out.
};

// Takes messages towards where they go.
class Router {
 public:
  virtual void Route(const Message& message) = 0;

 protected:
  ~Router() = default;
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_WIRE_MESSAGE_H_
