#include "service/workers/rounds.h"

#include <chrono>
#include <functional>
#include <mutex>
#include <utility>

namespace jobglot::service {

void Rounds::Submit(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
}

bool Rounds::RunOne() {
  const auto end = std::chrono::steady_clock::now() + kLength;
  std::unique_lock lock(mutex_);
  while (!tasks_.empty() && std::chrono::steady_clock::now() < end) {
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }
  return !tasks_.empty();
}

}  // namespace jobglot::service
