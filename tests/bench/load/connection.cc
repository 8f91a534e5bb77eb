#include "tests/bench/load/connection.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

namespace jobglot::bench {
namespace {

constexpr int32_t kWindow = 1 << 30;

absl::string_view TextOf(const uint8_t* bytes, size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

nghttp2_nv Header(absl::string_view name, absl::string_view value) {
  const auto bytes = [](absl::string_view text) {
    return reinterpret_cast<uint8_t*>(const_cast<char*>(text.data()));
  };
  return {bytes(name), bytes(value), name.size(), value.size(), NGHTTP2_NV_FLAG_NONE};
}

}  // namespace

Connection::Connection(uint16_t port, Tally& tally)
    : socket_(::socket(AF_INET, SOCK_STREAM, 0)), tally_(tally) {
  const sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const int on = 1;
  setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  // A failure shows at the first Send.
  static_cast<void>(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof(address)));

  nghttp2_session_callbacks* callbacks = nullptr;
  nghttp2_session_callbacks_new(&callbacks);
  nghttp2_session_callbacks_set_on_header_callback(callbacks, OnHeader);
  nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, OnClose);
  nghttp2_session_client_new(&session_, callbacks, this);
  nghttp2_session_callbacks_del(callbacks);
  const nghttp2_settings_entry window = {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, kWindow};
  nghttp2_submit_settings(session_, NGHTTP2_FLAG_NONE, &window, 1);
  nghttp2_session_set_local_window_size(session_, NGHTTP2_FLAG_NONE, 0, kWindow);
}

Connection::~Connection() {
  nghttp2_session_del(session_);
  close(socket_);
}

void Connection::Start(const Request& request, Clock::time_point due) {
  const std::array headers = {Header(":method", "POST"),
                              Header(":scheme", "http"),
                              Header(":authority", "localhost"),
                              Header(":path", request.path),
                              Header("content-type", "application/grpc"),
                              Header("te", "trailers")};
  const nghttp2_data_provider body = {.read_callback = OnBodyWanted};
  calls_[nghttp2_submit_request(session_, nullptr, headers.data(), headers.size(), &body,
                                nullptr)] = {due, request.body};
}

bool Connection::Send() {
  std::string out;
  const uint8_t* bytes = nullptr;
  ssize_t size = 0;
  while ((size = nghttp2_session_mem_send(session_, &bytes)) > 0)
    out.append(reinterpret_cast<const char*>(bytes), size);
  return size == 0 &&
         (out.empty() || send(socket_, out.data(), out.size(), MSG_NOSIGNAL) == std::ssize(out));
}

bool Connection::Receive() {
  std::array<uint8_t, 1 << 16> bytes;
  const ssize_t size = recv(socket_, bytes.data(), bytes.size(), 0);
  return size > 0 && nghttp2_session_mem_recv(session_, bytes.data(), size) == size;
}

ssize_t Connection::OnBodyWanted(nghttp2_session* /*session*/, int32_t stream, uint8_t* buffer,
                                 size_t room, uint32_t* flags, nghttp2_data_source* /*source*/,
                                 void* self) {
  absl::string_view& unsent = static_cast<Connection*>(self)->calls_[stream].unsent;
  const size_t size = unsent.copy(reinterpret_cast<char*>(buffer), room);
  unsent.remove_prefix(size);
  if (unsent.empty()) *flags |= NGHTTP2_DATA_FLAG_EOF;
  return static_cast<ssize_t>(size);
}

int Connection::OnHeader(nghttp2_session* /*session*/, const nghttp2_frame* frame,
                         const uint8_t* name, size_t name_size, const uint8_t* value,
                         size_t value_size, uint8_t /*flags*/, void* self) {
  if (TextOf(name, name_size) == "grpc-status")
    static_cast<Connection*>(self)->calls_[frame->hd.stream_id].status =
        std::string(TextOf(value, value_size));
  return 0;
}

int Connection::OnClose(nghttp2_session* /*session*/, int32_t stream, uint32_t /*error*/,
                        void* self) {
  Connection& connection = *static_cast<Connection*>(self);
  const auto call = connection.calls_.extract(stream);
  connection.tally_.latencies.push_back(Clock::now() - call.mapped().due);
  ++connection.tally_.statuses[call.mapped().status];
  return 0;
}

}  // namespace jobglot::bench
