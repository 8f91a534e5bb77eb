// What the sections of all batch managers in a profile have in common.
#ifndef JOBGLOT_TRANSLATORS_BATCH_SITE_SECTION_H_
#define JOBGLOT_TRANSLATORS_BATCH_SITE_SECTION_H_

#include <map>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"
#include "translators/batch/header/directives.h"
#include "translators/batch/header/option_text.h"
#include "translators/batch/site/cluster.h"
#include "translators/core/profile.h"
#include "translators/document/cursor.h"
#include "translators/launch/container_settings.h"

namespace jobglot::batch {

// As a value of `gres`: the nodes have the resource, and the manager does not count it.
inline constexpr absl::string_view kNoGres = "none";

struct Site : Settings {
  // Also has the version and the limit on arrays.
  Cluster partitions;
  launch::ContainerSettings containers;
  // Options for jobs that do not set them, and before those the ones for interruptible jobs.
  std::vector<Directive> defaults;
  std::vector<Directive> interruptible;
  // The "NAME" or "NAME:TYPE" of each resource that jobs name otherwise.
  std::map<std::string, std::string> gres;
};

// Reads the keys about containers, `gres`, `max_array_size` and `partitions`, and refuses all but
// these and `own_keys`. Reports every problem through the cursor.
void LoadSite(const document::Cursor& section, std::vector<absl::string_view> own_keys, Site& site);

// The position of the key's value among `choices`, from 1, or zero if it is not set.
int ChoiceOf(const document::Cursor& section, absl::string_view key,
             absl::Span<const absl::string_view> choices);

// One entry of `options` as native_configs would hold it. Until the call of `check` returns, the
// report locates all fields at the entry.
void CheckAsNativeOption(const document::Cursor& entry, const IsFlag& is_flag,
                         absl::FunctionRef<void(const google::protobuf::Struct&)> check);

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_SITE_SECTION_H_
