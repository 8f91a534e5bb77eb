// An MPI program for the tests. Its ranks pass a large message round a ring, and then rank 0 prints
// the size of the world, the sum of its ranks, and how many share its node.
//
// With an argument, the last rank fails in that way while the others wait: abort, exit, crash or
// leave.
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { kCount = 1 << 18 };
static int sent[kCount], received[kCount];

int main(int argc, char** argv) {
  int rank, size, neighbours, sum = 0;
  MPI_Comm node;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (argc > 1) {
    MPI_Barrier(MPI_COMM_WORLD);
    while (rank < size - 1) pause();
    if (strcmp(argv[1], "abort") == 0) MPI_Abort(MPI_COMM_WORLD, 7);
    if (strcmp(argv[1], "crash") == 0) raise(SIGKILL);
    exit(strcmp(argv[1], "exit") == 0 ? 3 : 0);
  }
  const char* task = getenv("SLURM_PROCID");
  if (getenv("EXPECT_STEP") != NULL && (task == NULL || atoi(task) != rank)) return 1;
  sent[kCount - 1] = rank;
  MPI_Sendrecv(sent, kCount, MPI_INT, (rank + 1) % size, 0, received, kCount, MPI_INT,
               (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Reduce(&received[kCount - 1], &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  MPI_Comm_size(node, &neighbours);
  MPI_Comm_free(&node);
  if (rank == 0) printf("OUT world %d sum %d node %d\n", size, sum, neighbours);
  return MPI_Finalize();
}
