// The server's side of PMIx, the protocol of Open MPI, as far as starting and ending a world go.
#ifndef JOBGLOT_RUNTIME_MPI_PMIX_H_
#define JOBGLOT_RUNTIME_MPI_PMIX_H_

#include <cstddef>
#include <string_view>

#include "runtime/mpi/world.h"

namespace jobglot::run::mpi {

// The length of the peer's next request, or 0 if that is not yet known.
size_t PmixLength(const Peer& peer);
void ServePmix(World& world, Peer& peer, std::string_view request);

}  // namespace jobglot::run::mpi

#endif  // JOBGLOT_RUNTIME_MPI_PMIX_H_
