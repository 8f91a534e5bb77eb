// What one group of a job asks of a partition.
#ifndef JOBGLOT_TRANSLATORS_BATCH_SITE_REQUEST_H_
#define JOBGLOT_TRANSLATORS_BATCH_SITE_REQUEST_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "translators/batch/site/cluster.h"

namespace jobglot::batch {

// One feature of a constraint, with the operator before it.
struct FeatureTerm {
  bool is_alternative = false;
  std::string feature;
};

// Sizes are in Slurm's megabytes. Zero stands for an option that is not given.
struct Request {
  int64_t minutes = 0;
  int64_t min_minutes = 0;
  std::string account;
  std::string qos;

  // As sbatch sends them, which is what a partition's limits are held against.
  int64_t stated_nodes = 0;
  int64_t stated_max_nodes = kNoLimit;
  int64_t total_cpus = 0;
  // With what follows from the other options.
  int64_t min_nodes = 1;
  int64_t max_nodes = kNoLimit;

  int64_t tasks = 0;
  int64_t tasks_per_node = 0;
  int64_t tasks_per_socket = 0;
  int64_t tasks_per_core = 0;
  int64_t cpus_per_task = 0;
  int64_t cpus_per_gpu = 0;
  int64_t cpus_per_node = 0;
  int64_t sockets = 0;
  int64_t cores_per_socket = 0;
  int64_t threads_per_core = 0;
  bool overcommit = false;
  bool exclusive = false;

  // Zero is all of a node's.
  std::optional<int64_t> memory;
  int64_t memory_per_cpu = 0;
  int64_t memory_per_gpu = 0;
  int64_t tmp = 0;

  std::vector<Gres> gres_per_node;
  Gres gpus;
  Gres gpus_per_task;

  std::vector<FeatureTerm> constraint;
  std::vector<std::string> listed;
  std::vector<std::string> excluded;

  // Why the manager refuses the options wherever the job goes, if it does.
  std::string contradiction;
  // An option whose effect is not worked out, if there is one.
  std::string unjudged;

  int64_t GpusPerNode() const;
};

}  // namespace jobglot::batch

#endif  // JOBGLOT_TRANSLATORS_BATCH_SITE_REQUEST_H_
