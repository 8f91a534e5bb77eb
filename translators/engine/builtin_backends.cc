// The one list of backends.
#include <cstdlib>
#include <memory>
#include <utility>

#include "translators/backends/gridengine/backend.h"
#include "translators/backends/htcondor/backend.h"
#include "translators/backends/jobglot/backend.h"
#include "translators/backends/kuberay/backend.h"
#include "translators/backends/kubernetes/backend.h"
#include "translators/backends/lsf/backend.h"
#include "translators/backends/pbs/backend.h"
#include "translators/backends/ray/backend.h"
#include "translators/backends/skyshift/backend.h"
#include "translators/backends/slurm/backend.h"
#include "translators/batch/header/option_text.h"
#include "translators/core/backend.h"
#include "translators/engine/catalog.h"

namespace jobglot {

std::shared_ptr<const Catalog> BuiltinCatalog() {
  static const auto* const kBuiltin = [] {
    auto catalog = std::make_shared<Catalog>();
    for (const Backend& backend : {
             kuberay::NewBackend(),
             kubernetes::NewBackend(),
             neutral::NewBackend({{"gridengine", batch::KeepValuesAsWritten},
                                  {"htcondor", batch::KeepValuesAsWritten},
                                  {"lsf", batch::KeepValuesAsWritten},
                                  {"pbs", batch::KeepValuesAsWritten},
                                  {"slurm", batch::slurm::KeepSbatchValuesAsWritten}}),
             batch::gridengine::NewBackend(),
             batch::htcondor::NewBackend(),
             batch::lsf::NewBackend(),
             batch::pbs::NewBackend(),
             ray::NewBackend(),
             skyshift::NewBackend(),
             batch::slurm::NewBackend(),
         }) {
      if (!catalog->backends.Add(backend).ok()) std::abort();  // Two backends share a name.
    }
    catalog->revision = RevisionOf({});
    return new std::shared_ptr<const Catalog>(std::move(catalog));
  }();
  return *kBuiltin;
}

}  // namespace jobglot
