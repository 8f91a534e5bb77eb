// The way by which sources of configuration reach the daemon.
#ifndef JOBGLOT_SERVICE_CONFIG_FEED_H_
#define JOBGLOT_SERVICE_CONFIG_FEED_H_

#include <string>

#include "jobglot/v1/config.pb.h"
#include "translators/config/source.h"

namespace jobglot::service {

// Safe to use from many threads. No method waits for a reload.
class Feed {
 public:
  virtual ~Feed() = default;

  // These are now all the sources of `origin`, such as "configmaps". Until its first offer, an
  // origin's sources are those of the cache. A source that has not changed should keep its pointer,
  // which spares comparing it.
  virtual void Offer(const std::string& origin, config::Sources sources) = 0;

  // Replaces what is known of the watch with this `resource`, which is also its origin. Its
  // `objects` are counted here.
  virtual void Report(v1::ConfigWatch watch) = 0;
};

}  // namespace jobglot::service

#endif  // JOBGLOT_SERVICE_CONFIG_FEED_H_
