// Shares a few threads among connections, so that those that stall cannot keep the others out.
#ifndef JOBGLOT_SERVICE_WEBHOOK_ACCEPTOR_H_
#define JOBGLOT_SERVICE_WEBHOOK_ACCEPTOR_H_

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "service/workers/workers.h"

namespace jobglot::service {

class Acceptor {
 public:
  // Must close the socket, and may wait for the peer only while `patient` says so.
  using Serve = std::function<void(int socket, std::function<bool()> patient)>;

  // Takes over `listener`, a socket that listens.
  Acceptor(int listener, Serve serve);
  // Finishes what is being worked on, but waits for no peer.
  ~Acceptor();

 private:
  void Accept();
  void ServeNewest();
  bool HasPatience(std::chrono::steady_clock::duration spent) const;

  const int listener_;
  const Serve serve_;
  std::atomic<bool> stopping_ = false;
  // Being served, or waiting for a thread.
  std::atomic<int> open_ = 0;
  std::mutex mutex_;
  std::deque<int> waiting_;
  Workers workers_;
  std::thread thread_;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_WEBHOOK_ACCEPTOR_H_
