#include "service/workers/runs.h"

#include <thread>
#include <utility>

namespace jobglot::service {
namespace {

constexpr std::chrono::microseconds kLongestHold{500};
constexpr std::chrono::milliseconds kBehindAfter{2};

}  // namespace

void Runs::Submit(std::function<Reply()> task) {
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  waiting_.push_back({std::move(task), now});
  if (threads_ < (most_threads_ + 1) / 2) return StartRun(lock);
  if (std::exchange(watched_, true)) return;
  lock.unlock();
  workers_.Submit([this] { Watch(); });
}

// Gives up the lock.
void Runs::StartRun(std::unique_lock<std::mutex>& lock) {
  ++threads_;
  lock.unlock();
  workers_.Submit([this] { Run(); });
}

void Runs::Watch() {
  while (true) {
    std::this_thread::sleep_for(kBehindAfter);
    const Clock::time_point late = Clock::now() - kBehindAfter;
    std::unique_lock lock(mutex_);
    if (!replies_.empty() && replies_due_ < late) SendReplies(lock);
    if (waiting_.empty() && replies_.empty()) {
      watched_ = false;
      return;
    }
    if (!waiting_.empty() && waiting_.front().arrival < late && threads_ < most_threads_)
      StartRun(lock);
  }
}

void Runs::Run() {
  std::unique_lock lock(mutex_);
  while (!waiting_.empty() || !replies_.empty()) {
    if (waiting_.empty() || (!replies_.empty() && Clock::now() >= replies_due_)) {
      SendReplies(lock);
    } else {
      WorkOnNext(lock);
    }
  }
  --threads_;
}

void Runs::WorkOnNext(std::unique_lock<std::mutex>& lock) {
  Waiting next = std::move(waiting_.front());
  waiting_.pop_front();
  lock.unlock();
  // The task is freed here too, outside the lock.
  Reply reply = std::exchange(next.task, nullptr)();
  lock.lock();
  if (replies_.empty()) replies_due_ = Clock::now() + kLongestHold;
  replies_.push_back(std::move(reply));
}

void Runs::SendReplies(std::unique_lock<std::mutex>& lock) {
  const std::vector<Reply> replies = std::exchange(replies_, {});
  lock.unlock();
  for (const Reply& reply : replies) reply();
  lock.lock();
}

}  // namespace jobglot::service
