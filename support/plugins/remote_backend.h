// A plugin as the backend of one call.
#ifndef JOBGLOT_SUPPORT_PLUGINS_REMOTE_BACKEND_H_
#define JOBGLOT_SUPPORT_PLUGINS_REMOTE_BACKEND_H_

#include <memory>

#include "support/plugins/remote_plugin.h"
#include "support/plugins/replies.h"
#include "translators/core/backend.h"
#include "translators/engine/caller.h"

namespace jobglot::plugins {

// It asks one thing at a time, and nothing more once the plugin has been slow or unreachable.
// `plugin` and `caller` must outlive it.
std::unique_ptr<const Backend> MakeRemoteBackend(
    const RemotePlugin& plugin, const std::shared_ptr<const Description>& description,
    const Caller& caller);

}  // namespace jobglot::plugins

#endif  // JOBGLOT_SUPPORT_PLUGINS_REMOTE_BACKEND_H_
