#include "service/rpc/outbox.h"

#include <utility>

namespace jobglot::service {

void Outbox::Add(const std::string& peer, std::function<void()> send) {
  const std::scoped_lock lock(mutex_);
  by_peer_[peer].push_back(std::move(send));
}

void Outbox::Send() {
  std::unique_lock lock(mutex_);
  const auto by_peer = std::exchange(by_peer_, {});
  lock.unlock();
  for (const auto& waiting : by_peer) {
    const auto send_all = [&] {
      for (const std::function<void()>& send : waiting.second) send();
    };
    waiting.second.size() == 1 ? send_all() : connections_.WriteTogether(waiting.first, send_all);
  }
}

}  // namespace jobglot::service
