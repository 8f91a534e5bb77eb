#include "runtime/wire/link.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <utility>

#include "runtime/base/text.h"

namespace jobglot::run {
namespace {

// It is sent as it lies in memory, before the data.
struct Header {
  uint32_t size;
  uint16_t type;
  uint16_t node;
  uint64_t client;
  int32_t task;
  int32_t number;
};
static_assert(sizeof(Header) == 24 && std::endian::native == std::endian::little);

}  // namespace

bool ReadSome(int fd, std::string_view& data) {
  static char block[64 * 1024];
  const ssize_t size = read(fd, block, sizeof block);
  data = std::string_view(block, size > 0 ? size : 0);
  return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
}

sockaddr_un CommandAddress(std::string_view folder) {
  sockaddr_un address = {};
  address.sun_family = AF_UNIX;
  Cat({folder, "/socket"}).copy(address.sun_path, sizeof address.sun_path - 1);
  return address;
}

void Link::Open(Fd socket, size_t largest_message) {
  socket_ = std::move(socket);
  largest_message_ = largest_message;
  last_heard_ = NowMs();
  in_.clear();
  out_.clear();
  taken_ = written_ = 0;
}

void Link::Adopt(Link& stranger) {
  Open(std::move(stranger.socket_), kMemberLimit);
  stranger.socket_.Close();
  in_ = stranger.in_;
  taken_ = std::exchange(stranger.taken_, stranger.in_.size());
}

void Link::Close() {
  Write();
  socket_.Close();
}

void Link::Send(const Message& message) {
  if (!open()) return;
  const Header header = {static_cast<uint32_t>(message.data.size()),
                         static_cast<uint16_t>(message.type),
                         static_cast<uint16_t>(message.node),
                         message.client,
                         message.task,
                         message.number};
  out_.append(reinterpret_cast<const char*>(&header), sizeof header);
  out_ += message.data;
}

void Link::Write() {
  if (!open() || out_.empty()) return;
  const ssize_t sent = send(fd(), out_.data() + written_, out_.size() - written_, MSG_NOSIGNAL);
  if (sent >= 0) {
    written_ += sent;
  } else if (errno != EAGAIN && errno != EINTR) {
    // The other side's last words may still be unread, so it is Receive that closes the link.
    written_ = out_.size();
  }
  if (written_ * 2 >= out_.size()) out_.erase(0, std::exchange(written_, 0));
}

void Link::Watch(Poller& poller) {
  Write();
  poller.Watch(fd(), out_.empty() ? POLLIN : POLLIN | POLLOUT);
}

void Link::Receive(const Poller& poller) {
  if (!poller.Ready(fd())) return;
  in_.erase(0, std::exchange(taken_, 0));
  std::string_view data;
  if (!ReadSome(fd(), data)) socket_.Close();
  if (!data.empty()) last_heard_ = NowMs();
  in_ += data;
}

bool Link::Next(Message& message) {
  Header header;
  if (in_.size() - taken_ < sizeof header) return false;
  memcpy(&header, in_.data() + taken_, sizeof header);
  if (header.size > largest_message_ || header.type > static_cast<int>(Type::kNodeDone)) {
    socket_.Close();
    return false;
  }
  if (in_.size() - taken_ - sizeof header < header.size) return false;
  message = {static_cast<Type>(header.type),
             header.node,
             header.client,
             header.task,
             header.number,
             std::string_view(in_.data() + taken_ + sizeof header, header.size)};
  taken_ += sizeof header + header.size;
  return true;
}

}  // namespace jobglot::run
