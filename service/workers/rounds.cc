#include "service/workers/rounds.h"

#include <chrono>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace jobglot::service {

void Rounds::Submit(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
}

void Rounds::PutOff(std::function<void()> step) {
  const std::scoped_lock lock(mutex_);
  steps_.push_back(std::move(step));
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
  const std::vector<std::function<void()>> steps = std::exchange(steps_, {});
  const bool tasks_left = !tasks_.empty();
  lock.unlock();
  for (const std::function<void()>& step : steps) step();
  return tasks_left;
}

}  // namespace jobglot::service
