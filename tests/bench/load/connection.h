// A gRPC client that costs far less than the server that it measures: HTTP/2, and no more.
#ifndef JOBGLOT_TESTS_BENCH_LOAD_CONNECTION_H_
#define JOBGLOT_TESTS_BENCH_LOAD_CONNECTION_H_

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/container/node_hash_map.h"
#include "nghttp2/nghttp2.h"

namespace jobglot::bench {

using Clock = std::chrono::steady_clock;

struct Request {
  std::string path;
  // With gRPC's five bytes in front.
  std::string body;
};

struct Tally {
  std::vector<Clock::duration> latencies;
  // By gRPC's number, or "none" if a call ended without one.
  std::map<std::string, int64_t> statuses;
};

// To a port on 127.0.0.1. A method that returns false has found it broken.
class Connection {
 public:
  Connection(uint16_t port, Tally& tally);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // The latency counts from `due`. The request must outlive the call.
  void Start(const Request& request, Clock::time_point due);
  bool Send();
  bool Receive();

  int socket() const { return socket_; }
  size_t in_flight() const { return calls_.size(); }

 private:
  struct Call {
    Clock::time_point due;
    absl::string_view unsent;
    std::string status = "none";
  };

  static ssize_t OnBodyWanted(nghttp2_session* session, int32_t stream, uint8_t* buffer,
                              size_t room, uint32_t* flags, nghttp2_data_source* source,
                              void* self);
  static int OnHeader(nghttp2_session* session, const nghttp2_frame* frame, const uint8_t* name,
                      size_t name_size, const uint8_t* value, size_t value_size, uint8_t flags,
                      void* self);
  static int OnClose(nghttp2_session* session, int32_t stream, uint32_t error, void* self);

  const int socket_;
  Tally& tally_;
  nghttp2_session* session_ = nullptr;
  absl::node_hash_map<int32_t, Call> calls_;
};

}  // namespace jobglot::bench

#endif  // JOBGLOT_TESTS_BENCH_LOAD_CONNECTION_H_
