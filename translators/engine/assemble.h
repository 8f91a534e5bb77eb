// Joins configuration sources, each read by itself, into one catalog.
#ifndef JOBGLOT_TRANSLATORS_ENGINE_ASSEMBLE_H_
#define JOBGLOT_TRANSLATORS_ENGINE_ASSEMBLE_H_

#include "absl/types/span.h"
#include "translators/engine/catalog.h"
#include "translators/engine/config_source.h"

namespace jobglot {

// A source, and where findings about it go.
struct ReportedSource {
  const ConfigSource* source;
  Report* report;
};

// Adds the profiles and clusters to `catalog`. A profile with an error is left out.
void AssembleCatalog(absl::Span<const ReportedSource> sources, const LoadOptions& options,
                     Catalog& catalog);

}  // namespace jobglot

#endif  // JOBGLOT_TRANSLATORS_ENGINE_ASSEMBLE_H_
