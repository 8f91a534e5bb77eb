#include "support/plugins/remote_backend.h"

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "translators/core/status_macros.h"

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

}  // namespace

std::unique_ptr<const Backend> MakeRemoteBackend(
    const RemotePlugin& plugin, const std::shared_ptr<const Description>& description,
    const Caller& caller) {
  const auto calls = std::make_shared<PluginCalls>(plugin, description, caller);
  return std::make_unique<Backend>(Backend{description->traits,
                                           {.read = std::bind_front(&PluginCalls::Read, calls),
                                            .write = std::bind_front(&PluginCalls::Write, calls)}});
}

}  // namespace jobglot::plugins
