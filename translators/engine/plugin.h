// A backend that runs in another process, as the engine sees it.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_PLUGIN_H_
#define JOBGLOT_TRANSLATORS_ENGINE_PLUGIN_H_

#include <memory>

#include "absl/status/statusor.h"
#include "jobglot/v1/translation_service.pb.h"
#include "translators/core/backend.h"
#include "translators/engine/caller.h"

namespace jobglot {

// It is kept apart from the built-in backends, so that only a call that names it can reach it:
// detection, for one, never shows it a file. Safe to use from many threads.
class Plugin {
 public:
  virtual ~Plugin() = default;

  // What is known of it now. Never waits.
  virtual v1::BackendInfo Info() const = 0;

  // A backend for one call, which must not outlive `caller`. This, Read and Write may wait for the
  // plugin. Where the plugin rather than the job is at fault, they fail with another code than
  // INVALID_ARGUMENT and add no error to the report.
  virtual absl::StatusOr<std::unique_ptr<const Backend>> Open(const Caller& caller) const = 0;
};

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_PLUGIN_H_
