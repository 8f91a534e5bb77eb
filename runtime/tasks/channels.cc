#include "runtime/tasks/channels.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <utility>

#include "runtime/wire/link.h"
#include "runtime/wire/message.h"
#include "runtime/wire/network.h"

namespace jobglot::run {
namespace {

constexpr int kMostChannels = 8;
// A socket's buffer is emptied in so many reads.
constexpr int kMostLastReads = 64;

}  // namespace

bool Channels::Open(Uplink& uplink, int task, const Launch& launch, Fd& task_end, int& port) {
  uplink_ = &uplink;
  task_ = task;
  if (!launch.channel_variable.empty()) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) return false;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    Add(0, Fd(ends[0]));
    task_end = Fd(ends[1]);
  }
  if (launch.channel_port) {
    // Without a loopback interface there is no port, which matters only to a task that dials it.
    listener_ = Listen(Address::Loopback());
    port = Address::Of(listener_.get()).port();
  }
  return true;
}

void Channels::Add(int number, Fd socket) {
  Channel& channel = channels_.emplace_front();
  channel.number = number;
  channel.socket = std::move(socket);
  ++open_;
}

void Channels::Watch(Poller& poller) {
  for (Channel& channel : channels_) {
    if (!channel.unsent.empty()) {
      const ssize_t sent =
          send(channel.socket.get(), channel.unsent.data(), channel.unsent.size(), MSG_NOSIGNAL);
      if (sent > 0) channel.unsent.erase(0, sent);
      if (sent < 0 && errno != EAGAIN) channel.unsent.clear();
    }
    // A task that leaves answers unread gets to ask no more.
    if (!channel.unsent.empty()) {
      poller.Watch(channel.socket.get(), POLLOUT);
    } else if (channel.closing) {
      channel.socket.Close();
    } else if (uplink_->credit > 0) {
      poller.Watch(channel.socket.get(), POLLIN);
    }
  }
  open_ -= channels_.remove_if([](const Channel& channel) { return !channel.socket; });
  if (open_ < kMostChannels) poller.Watch(listener_.get(), POLLIN);
}

void Channels::Work(const Poller& poller) {
  for (Channel& channel : channels_) {
    if (poller.Ready(channel.socket.get()) && channel.unsent.empty()) Read(channel);
  }
  if (!poller.Ready(listener_.get())) return;
  if (Fd socket = Accept(listener_)) Add(++accepted_, std::move(socket));
}

bool Channels::Read(Channel& channel) {
  if (!channel.socket) return false;
  std::string_view data;
  if (!ReadSome(channel.socket.get(), data)) channel.socket.Close();
  if (!channel.socket || !data.empty())
    uplink_->Send(Type::kFromChannel, task_, channel.number, data);
  return !data.empty();
}

void Channels::Send(int number, std::string_view data) {
  for (Channel& channel : channels_) {
    if (channel.number != number) continue;
    channel.unsent += data;
    channel.closing |= data.empty();
  }
}

void Channels::Close() {
  for (Channel& channel : channels_) {
    int reads = 0;
    while (reads < kMostLastReads && Read(channel)) ++reads;
  }
  channels_.clear();
  listener_.Close();
}

}  // namespace jobglot::run
