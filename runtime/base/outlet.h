// Writing to descriptors whose readers may stall.
#ifndef JOBGLOT_RUNTIME_BASE_OUTLET_H_
#define JOBGLOT_RUNTIME_BASE_OUTLET_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/list.h"
#include "runtime/base/poller.h"

namespace jobglot::run {

// A queue of output. Standard output is shared with other processes, so it cannot be made
// non-blocking; a timer interrupts a write that stalls. Lines of up to PIPE_BUF bytes are written
// whole, so that they do not mix with those of other writers.
class Outlet {
 public:
  void Add(int fd, std::string_view data);
  // Writes what it can, and watches for room if something is left.
  void Write(Poller& poller);
  // Blocks until all is written, or until nothing has been taken for `patience_ms`.
  void Flush(int64_t patience_ms);

  bool empty() const { return size_ == 0; }
  // Whether its sources should pause.
  bool full() const { return size_ >= kFullSize; }
  // The errno of the latest write that failed, or 0. What that write held is dropped.
  int error() const { return error_; }

 private:
  static constexpr size_t kFullSize = size_t{256} * 1024;

  struct Chunk {
    int fd = -1;
    std::string data;
    size_t written = 0;
  };

  // Returns whether the chunk is finished with.
  bool WriteChunk(Chunk& chunk);

  List<Chunk> chunks_;
  Chunk* last_ = nullptr;
  size_t size_ = 0;
  int error_ = 0;
};

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_BASE_OUTLET_H_
