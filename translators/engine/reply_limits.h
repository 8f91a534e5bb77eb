// Keeps a reply within what its caller can take, however small the request that asks for it.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_REPLY_LIMITS_H_
#define JOBGLOT_TRANSLATORS_ENGINE_REPLY_LIMITS_H_

#include <atomic>
#include <cstdint>

#include "jobglot/v1/job.pb.h"
#include "translators/core/limits.h"
#include "translators/core/report.h"

namespace jobglot {

// For the request's list `field`, each entry of which costs a translation.
void CheckBatchSize(int size, const char* field, const Limits& limits, Report& report);

// Adds up the parts of one reply, which may come from several threads.
class ReplyBudget {
 public:
  explicit ReplyBudget(const Limits& limits) : most_bytes_(limits.reply_bytes) {}

  void Spend(const google::protobuf::MessageLite& part) {
    bytes_ += static_cast<int64_t>(part.ByteSizeLong());
  }
  bool overspent() const { return bytes_ > most_bytes_; }
  // INVALID_ARGUMENT if it is overspent, naming the request's list `field`.
  absl::Status Check(const char* field) const;

 private:
  const int64_t most_bytes_;
  std::atomic<int64_t> bytes_ = 0;
};

// A file may nest deeper than a message: Protobuf reads 100 levels, and takes three for a mapping.
void CheckNestingForReply(const v1::Job& job, Report& report);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_REPLY_LIMITS_H_
