// Messages over a stream socket.
#ifndef JOBGLOT_RUNTIME_WIRE_LINK_H_
#define JOBGLOT_RUNTIME_WIRE_LINK_H_

#include <sys/un.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/poller.h"
#include "runtime/base/system.h"
#include "runtime/wire/message.h"

namespace jobglot::run {

// It never blocks. Senders bound what is queued, by waiting for credit.
class Link {
 public:
  // A stranger may send only small messages.
  static constexpr size_t kStrangerLimit = size_t{16} * 1024;
  static constexpr size_t kMemberLimit = size_t{256} * 1024 * 1024;

  void Open(Fd socket, size_t largest_message);
  // Takes over the connection of a stranger who has proved the key.
  void Adopt(Link& stranger);
  // Sends what the socket takes at once, and drops the rest.
  void Close();
  // False once the other side has closed it or has sent nonsense. Next may still have messages.
  bool open() const { return static_cast<bool>(socket_); }
  int fd() const { return socket_.get(); }
  // When something last came, on NowMs's clock.
  int64_t last_heard() const { return last_heard_; }

  void Send(const Message& message);
  // Writes what it can, and asks the poller for the rest and for input.
  void Watch(Poller& poller);
  // Reads what has come. This ends the life of earlier messages' data.
  void Receive(const Poller& poller);
  bool Next(Message& message);

 private:
  void Write();

  Fd socket_;
  size_t largest_message_ = 0;
  int64_t last_heard_ = 0;
  std::string in_, out_;
  size_t taken_ = 0, written_ = 0;
};

// Where the replica with this private folder listens for its commands.
sockaddr_un CommandAddress(std::string_view folder);

// Reads once, at most 64 KiB. The data lasts until the next call, and is empty if none is ready.
// Returns false at the end of the input, or after an error.
bool ReadSome(int fd, std::string_view& data);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_WIRE_LINK_H_
