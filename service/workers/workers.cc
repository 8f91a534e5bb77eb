#include "service/workers/workers.h"

#include <chrono>
#include <thread>
#include <utility>

namespace jobglot::service {
namespace {

constexpr std::chrono::seconds kLongestIdleness{10};

}  // namespace

Workers::~Workers() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  task_added_.notify_all();
  thread_ended_.wait(lock, [this] { return threads_ == 0; });
}

void Workers::Submit(std::function<void()> task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  if (std::ssize(tasks_) > idle_ && threads_ < most_threads_) {
    ++threads_;
    std::thread([this] { Work(); }).detach();
  } else {
    lock.unlock();  // Or the woken thread would wait for it at once.
    task_added_.notify_one();
  }
}

void Workers::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_;
    task_added_.wait_for(lock, kLongestIdleness, [this] { return stopping_ || !tasks_.empty(); });
    --idle_;
    if (tasks_.empty()) break;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
    task = nullptr;
    lock.lock();
  }
  --threads_;
  thread_ended_.notify_all();
}

}  // namespace jobglot::service
