// An entry of `backends`: where a plugin is, and how it is called.
#ifndef JOBGLOT_TRANSLATORS_CONFIG_PLUGIN_SPEC_H_
#define JOBGLOT_TRANSLATORS_CONFIG_PLUGIN_SPEC_H_

#include <optional>
#include <string>

#include "absl/time/time.h"
#include "translators/document/cursor.h"

namespace jobglot::config {

struct PluginTls {
  // The certificates to trust, in PEM. Empty: the system's.
  std::string ca;
  // The name that the plugin's certificate must have. Empty: the endpoint's host.
  std::string server_name;

  bool operator==(const PluginTls&) const = default;
};

struct PluginSpec {
  // As requests name it.
  std::string name;
  // HOST:PORT, in lower case. It is never one of gRPC's other forms of address.
  std::string endpoint;
  absl::Duration timeout = absl::Seconds(5);
  int max_concurrency = 8;
  std::optional<PluginTls> tls;

  bool operator==(const PluginSpec&) const = default;
};

// Reports every problem through the cursor. The name is left as it is written.
PluginSpec ReadPluginSpec(const document::Cursor& entry);

// All the fields in one string, for use as a key or in a hash.
std::string TextOf(const PluginSpec& spec);

}  // namespace jobglot::config

#endif  // JOBGLOT_TRANSLATORS_CONFIG_PLUGIN_SPEC_H_
