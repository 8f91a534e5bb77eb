// Uses Slurm's own PMI-2 library, as an MPI that was built for `srun --mpi=pmi2` does.
#include <slurm/pmi2.h>
#include <stdio.h>

int main(void) {
  int spawned, size, rank, application, length, found;
  char job[256], key[16], value[16], next[64], shared[64], mapping[256];
  if (PMI2_Init(&spawned, &size, &rank, &application) || PMI2_Job_GetId(job, sizeof job)) return 1;
  sprintf(key, "key%d", rank);
  sprintf(value, "a;b=%d", rank);
  if (PMI2_KVS_Put(key, value) || PMI2_KVS_Fence()) return 2;
  sprintf(key, "key%d", (rank + 1) % size);
  if (PMI2_KVS_Get(job, PMI2_ID_NULL, key, next, sizeof next, &length)) return 3;
  if (rank % 2 == 1 && PMI2_Info_PutNodeAttr("shared", value)) return 4;
  if (PMI2_Info_GetNodeAttr("shared", shared, sizeof shared, &found, 1)) return 5;
  if (PMI2_Info_GetJobAttr("PMI_process_mapping", mapping, sizeof mapping, &found)) return 6;
  printf("%d/%d %s %s %s\n", rank, size, next, shared, mapping);
  return PMI2_Finalize();
}
