#include "service/webhook/acceptor.h"

#include <sys/socket.h>
#include <unistd.h>

#include <utility>

namespace jobglot::service {
namespace {

constexpr int kConnectionThreads = 16;
constexpr size_t kMostWaitingConnections = 256;
constexpr std::chrono::seconds kPatience{10};
// While other connections wait for a thread.
constexpr std::chrono::seconds kPatienceInCrowd{1};

}  // namespace

Acceptor::Acceptor(int listener, Serve serve)
    : listener_(listener),
      serve_(std::move(serve)),
      workers_(kConnectionThreads),
      thread_([this] { Accept(); }) {}

Acceptor::~Acceptor() {
  stopping_ = true;
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

void Acceptor::Accept() {
  while (!stopping_) {
    const int socket = accept4(listener_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0) {
      // Such as when there is no descriptor to be had.
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      continue;
    }
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(socket);
    if (waiting_.size() > kMostWaitingConnections) {
      close(waiting_.front());
      waiting_.pop_front();
    } else {
      ++open_;
      workers_.Submit([this] { ServeNewest(); });
    }
  }
}

// In order of arrival, a new connection would have to outwait every stalled one.
void Acceptor::ServeNewest() {
  std::unique_lock lock(mutex_);
  const int socket = waiting_.back();
  waiting_.pop_back();
  lock.unlock();
  const auto start = std::chrono::steady_clock::now();
  serve_(socket, [this, start] { return HasPatience(std::chrono::steady_clock::now() - start); });
  --open_;
}

bool Acceptor::HasPatience(std::chrono::steady_clock::duration spent) const {
  return !stopping_ && spent < (open_ > kConnectionThreads ? kPatienceInCrowd : kPatience);
}

}  // namespace jobglot::service
