#include "support/plugins/remote_plugin.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "support/plugins/remote_backend.h"
#include "translators/core/status_macros.h"

namespace jobglot::plugins {
namespace {

// However long its calls may take, a plugin that hangs shows as such after this.
constexpr absl::Duration kLongestCheck = absl::Seconds(5);
// How soon a caller that has left is noticed.
constexpr absl::Duration kCallerPoll = absl::Milliseconds(50);

// The deadline's timer may fire a moment before the caller's own clock says so.
absl::Status StatusOfCaller(const Caller& caller, const absl::Status& outcome) {
  if (absl::IsDeadlineExceeded(outcome) && caller.deadline - absl::Now() < absl::Milliseconds(2))
    return outcome;
  return caller.Check();
}

}  // namespace

RemotePlugin::RemotePlugin(config::PluginSpec spec)
    : spec_(std::move(spec)), channel_(OpenChannel(spec_)) {}

v1::BackendInfo RemotePlugin::Info() const {
  v1::BackendInfo info;
  info.set_name(spec_.name);
  info.set_plugin(true);
  const std::scoped_lock lock(mutex_);
  info.set_health(health_);
  info.set_health_reason(health_reason_);
  if (description_ == nullptr) return info;
  const BackendTraits& traits = description_->traits;
  info.set_description(traits.description);
  info.set_reads(description_->reads);
  info.set_writes(description_->writes);
  info.set_needs_image(traits.needs_image);
  info.set_file_extension(traits.file_extension);
  info.set_document_separator(traits.document_separator);
  for (const std::string& field : description_->dropped.fields())
    info.add_unsupported_fields(field);
  return info;
}

absl::StatusOr<std::unique_ptr<const Backend>> RemotePlugin::Open(const Caller& caller) const {
  {
    const std::scoped_lock lock(mutex_);
    if (health_ == v1::BACKEND_HEALTH_SERVING)
      return MakeRemoteBackend(*this, description_, caller);
  }
  // It may be back, and may be another release.
  const absl::StatusOr<std::string> reply = Call("Describe", "", caller);
  // A full cap or an impatient caller says nothing about its health.
  const bool is_verdict =
      !absl::IsResourceExhausted(reply.status()) && StatusOfCaller(caller, reply.status()).ok();
  if (!reply.ok() && !is_verdict) return Blame(reply.status(), caller);
  Described described = Record(reply);
  if (!described.ok()) return Blame(described.status(), caller);
  return MakeRemoteBackend(*this, *std::move(described), caller);
}

void RemotePlugin::StartCheck(Calls& calls, std::function<void()> done) const {
  calls.Start(channel_, "Describe", "", std::min(spec_.timeout, kLongestCheck),
              [this, done = std::move(done)](const absl::StatusOr<std::string>& reply) {
                if (absl::IsUnavailable(Record(reply).status())) RetrySoon(*channel_);
                done();
              });
}

absl::StatusOr<std::string> RemotePlugin::Call(absl::string_view method, const std::string& request,
                                               const Caller& caller) const {
  JOBGLOT_RETURN_IF_ERROR(caller.Check());
  {
    const std::scoped_lock lock(mutex_);
    if (calls_ >= spec_.max_concurrency) {
      return absl::ResourceExhaustedError(absl::StrCat("is at its max_concurrency of ",
                                                       spec_.max_concurrency,
                                                       "; try again, or raise that in its entry"));
    }
    ++calls_;
  }
  const absl::Cleanup release = [this] {
    const std::scoped_lock lock(mutex_);
    --calls_;
  };
  const absl::Duration left = absl::Ceil(caller.deadline - absl::Now(), absl::Milliseconds(1));
  std::optional<absl::StatusOr<std::string>> outcome;
  Calls calls;
  calls.Start(channel_, method, request, std::clamp(left, absl::ZeroDuration(), spec_.timeout),
              [&](absl::StatusOr<std::string> reply) { outcome = std::move(reply); });
  for (calls.Wait(kCallerPoll); !outcome; calls.Wait(kCallerPoll))
    JOBGLOT_RETURN_IF_ERROR(caller.Check());
  return *std::move(outcome);
}

absl::Status RemotePlugin::Blame(const absl::Status& failure, const Caller& caller) const {
  JOBGLOT_RETURN_IF_ERROR(caller.Check());
  return {failure.code(), absl::StrCat("the backend ", Quoted(spec_.name), " at ", spec_.endpoint,
                                       " ", failure.message())};
}

RemotePlugin::Described RemotePlugin::Record(const absl::StatusOr<std::string>& reply) const {
  Described described = reply.ok() ? Described(nullptr) : reply.status();
  std::unique_lock lock(mutex_);
  if (reply.ok() && description_ != nullptr && *reply == described_by_) {
    described = description_;
  } else if (reply.ok()) {
    lock.unlock();  // Info() never waits.
    described = TakeDescription(*reply, spec_.name);
    lock.lock();
  }
  if (described.ok()) {
    description_ = *described;
    described_by_ = *reply;
  }
  health_ = described.ok() ? v1::BACKEND_HEALTH_SERVING : v1::BACKEND_HEALTH_NOT_SERVING;
  health_reason_ = described.ok() ? "" : absl::StrCat("it ", described.status().message());
  return described;
}

}  // namespace jobglot::plugins
