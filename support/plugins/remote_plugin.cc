#include "support/plugins/remote_plugin.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "translators/core/backend.h"
#include "translators/core/status_macros.h"
#include "translators/engine/caller.h"

namespace jobglot::plugins {
namespace {

// For all the replies to one call, which a batch holds in memory together.
constexpr int64_t kMostBytesForACall = int64_t{128} << 20;

// What one call of the service asks of a plugin.
class PluginCalls {
 public:
  PluginCalls(const RemotePlugin& plugin, std::shared_ptr<const Description> description,
              const Caller& caller)
      : plugin_(plugin), description_(std::move(description)), caller_(caller) {}

  absl::StatusOr<std::vector<ParsedJob>> Read(absl::string_view text, const Context& context,
                                              Report& report) const {
    if (!description_->reads) return Refuse("source.format", "read", "target", report);
    auto request = RequestIn<v1::ReadRequest>(context);
    request.set_content(text.data(), text.size());
    JOBGLOT_ASSIGN_OR_RETURN(const std::string reply, Ask("Read", request));
    return Blamed(TakeJobs(reply, text, report));
  }

  absl::StatusOr<std::vector<v1::Document>> Write(const v1::Job& job, const Context& context,
                                                  Report& report) const {
    if (!description_->writes) return Refuse("target", "write", "source", report);
    auto request = RequestIn<v1::WriteRequest>(context);
    *request.mutable_job() = job;
    JOBGLOT_ASSIGN_OR_RETURN(const std::string reply, Ask("Write", request));
    description_->dropped.Apply(std::move(*request.mutable_job()), report);
    return Blamed(TakeDocuments(reply, report));
  }

 private:
  template <typename Request>
  Request RequestIn(const Context& context) const {
    Request request;
    request.set_backend(description_->traits.name);
    if (const auto* settings =
            SectionOf<PluginSettings>(context.profile, description_->traits.name))
      *request.mutable_settings() = settings->values;
    return request;
  }

  absl::Status Refuse(const char* field, absl::string_view verb, absl::string_view role,
                      Report& report) const {
    report.AddAt(Code::kUnsupported, {field},
                 absl::StrCat(description_->traits.name, " does not ", verb, " files"),
                 absl::StrCat("it can only be a ", role));
    return report.status();
  }

  absl::StatusOr<std::string> Ask(absl::string_view method,
                                  const google::protobuf::Message& request) const {
    const std::string bytes = request.SerializeAsString();
    const std::scoped_lock lock(mutex_);
    JOBGLOT_RETURN_IF_ERROR(given_up_);
    absl::StatusOr<std::string> reply = Blamed(plugin_.Call(method, bytes, caller_));
    if (reply.ok()) received_bytes_ += std::ssize(*reply);
    if (absl::IsDeadlineExceeded(reply.status()) || absl::IsUnavailable(reply.status())) {
      given_up_ = {reply.status().code(), absl::StrCat("not tried, since earlier in this call ",
                                                       reply.status().message())};
    } else if (reply.ok() && received_bytes_ > kMostBytesForACall) {
      given_up_ = plugin_.Blame(
          absl::UnknownError(absl::StrCat("has sent more than ", kMostBytesForACall,
                                          " bytes for one call; send fewer jobs at once")),
          caller_);
      return given_up_;
    }
    return reply;
  }

  template <typename T>
  absl::StatusOr<T> Blamed(absl::StatusOr<T> outcome) const {
    if (outcome.ok() || absl::IsInvalidArgument(outcome.status())) return outcome;
    return plugin_.Blame(outcome.status(), caller_);
  }

  const RemotePlugin& plugin_;
  const std::shared_ptr<const Description> description_;
  const Caller& caller_;

  // Held while the plugin is asked. The items of a batch may run on several threads, and would
  // otherwise fill the plugin's cap and fail each other.
  mutable std::mutex mutex_;
  mutable absl::Status given_up_;
  mutable int64_t received_bytes_ = 0;
};

// The plugin as the backend of one call. It sends one request at a time, and no more once the
// plugin has been slow or unreachable.
// `plugin` and `caller` must outlive it.
std::unique_ptr<const Backend> MakeRemoteBackend(
    const RemotePlugin& plugin, const std::shared_ptr<const Description>& description,
    const Caller& caller) {
  const auto calls = std::make_shared<PluginCalls>(plugin, description, caller);
  return std::make_unique<Backend>(Backend{description->traits,
                                           {.read = std::bind_front(&PluginCalls::Read, calls),
                                            .write = std::bind_front(&PluginCalls::Write, calls)}});
}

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
  // The plugin was down. It may be back as another release, so its description is fetched again.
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
