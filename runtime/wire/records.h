// The records that travel as a message's data.
#ifndef JOBGLOT_RUNTIME_WIRE_RECORDS_H_
#define JOBGLOT_RUNTIME_WIRE_RECORDS_H_

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/base/text.h"
#include "runtime/job/launch.h"
#include "runtime/job/state.h"

namespace jobglot::run {

// What a replica tells the first about itself.
struct Introduction {
  int restarts = 0;
  int64_t age_ms = -1;  // How much of its time limit the manager has counted, or -1 if none.
  std::string address;
  std::string address_of_first;
  bool can_write_hosts = false;    // It can add to /etc/hosts.
  bool can_search_domain = false;  // LOCALDOMAIN would let its programs resolve short names.
  Words gpus;
};

// What the first tells a replica once all have come.
struct Naming {
  std::string name;
  std::string address;
  std::string hosts;  // Lines for /etc/hosts, if the nodes go by names that DNS does not know.
};

// One node's part of a step.
struct NodeLaunch {
  std::string caller_folder;  // The runtime's folder on the client's node.
  Launch launch;
  std::vector<int> numbers;  // Each task's position in the whole step.
  std::vector<Task> tasks;
};

// The part of a JobState that changes.
struct Vacancies {
  std::vector<Resources> free;
  std::vector<int> steps;
};

// Writes or reads, so that one list of a record's fields serves for both.
class Codec {
 public:
  Codec() = default;
  explicit Codec(std::string_view bytes) : reading_(true), unread_(bytes) {}

  std::string TakeBytes() { return std::move(written_); }
  bool ReadAll() const { return !failed_ && unread_.empty(); }

  template <typename... T>
  void Fields(T&... fields) {
    (Field(fields), ...);
  }

 private:
  uint64_t Number(uint64_t value);

  template <std::integral T>
  void Field(T& value) {
    const uint64_t number = Number(value);
    if (reading_) value = static_cast<T>(number);
  }
  template <typename T>
  void Field(std::vector<T>& items) {
    const uint64_t size = Number(items.size());
    for (uint64_t i = 0; i < size && !failed_; ++i) {
      if (reading_) items.push_back(T());
      Field(items[i]);
    }
  }
  void Field(std::string& text);
  void Field(Resources& resources);
  void Field(Node& node);
  void Field(JobState& job);
  void Field(Destination& destination);
  void Field(Task& task);
  void Field(Limit& limit);
  void Field(Launch& launch);
  void Field(NodeLaunch& part);
  void Field(Introduction& replica);
  void Field(Naming& naming);
  void Field(Vacancies& vacancies);

  bool reading_ = false;
  bool failed_ = false;
  std::string_view unread_;
  std::string written_;
};

// Records that are encoded one after the other decode as a record that has them as its fields.
template <typename... T>
std::string Encode(const T&... records) {
  Codec codec;
  codec.Fields(const_cast<T&>(records)...);  // Writing changes nothing.
  return codec.TakeBytes();
}

// `record` must be new.
template <typename T>
bool Decode(std::string_view bytes, T& record) {
  Codec codec(bytes);
  codec.Fields(record);
  return codec.ReadAll();
}

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_WIRE_RECORDS_H_
