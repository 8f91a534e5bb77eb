// The server's side of PMI-1 and PMI-2, the text protocols of MPICH and its descendants.
#ifndef JOBGLOT_RUNTIME_MPI_PMI_H_
#define JOBGLOT_RUNTIME_MPI_PMI_H_

#include <cstddef>
#include <string_view>

#include "runtime/mpi/world.h"

namespace jobglot::run::mpi {

// The length of the peer's next request, or 0 if that is not yet known.
size_t PmiLength(const Peer& peer);
void ServePmi(World& world, Peer& peer, std::string_view request);

}  // namespace jobglot::run::mpi

#endif  // JOBGLOT_RUNTIME_MPI_PMI_H_
