#include "runtime/wire/records.h"

namespace jobglot::run {

// Seven bits to a byte, lowest first. The eighth says that more follow.
uint64_t Codec::Number(uint64_t value) {
  if (!reading_) {
    uint64_t rest = value;
    for (; rest >= 0x80; rest >>= 7) written_ += static_cast<char>(rest | 0x80);
    written_ += static_cast<char>(rest);
    return value;
  }
  uint64_t number = 0;
  for (int shift = 0; shift < 64 && !unread_.empty(); shift += 7) {
    const uint64_t byte = static_cast<uint8_t>(unread_.front());
    unread_.remove_prefix(1);
    number |= (byte & 0x7f) << shift;
    if (byte < 0x80) return number;
  }
  failed_ = true;
  return 0;
}

void Codec::Field(std::string& text) {
  const uint64_t size = Number(text.size());
  if (!reading_) {
    written_ += text;
  } else if (size > unread_.size()) {
    failed_ = true;
  } else {
    text = unread_.substr(0, size);
    unread_.remove_prefix(size);
  }
}

void Codec::Field(Resources& resources) {
  Fields(resources.cpus, resources.memory_mb, resources.gpus);
}

void Codec::Field(Node& node) {
  Fields(node.name, node.address, node.group, node.gpus, node.total, node.free, node.steps);
}

void Codec::Field(JobState& job) {
  Fields(job.id, job.array_index, job.restarts, job.may_requeue, job.start_time, job.time_limit,
         job.nodes, job.cursor, job.variables.entries, job.command, job.folder, job.input,
         job.output, job.error);
}

void Codec::Field(Destination& destination) {
  Fields(destination.to_client, destination.to_log, destination.file);
}

void Codec::Field(Task& task) {
  Fields(task.command, task.variables, task.folder, task.input_from_client, task.input_file,
         task.output, task.error, task.label);
}

void Codec::Field(Limit& limit) { Fields(limit.resource, limit.value); }

void Codec::Field(Launch& launch) {
  Fields(launch.environment.entries, launch.over_replica_environment, launch.folder,
         launch.fallback_folder, launch.umask, launch.limits, launch.append, launch.whole_lines,
         launch.keep_leftovers, launch.error_prefix, launch.pid_variable, launch.channel_variable,
         launch.channel_port);
}

void Codec::Field(NodeLaunch& part) {
  Fields(part.caller_folder, part.launch, part.numbers, part.tasks);
  if (part.numbers.size() != part.tasks.size()) failed_ = true;
}

void Codec::Field(Introduction& replica) {
  Fields(replica.restarts, replica.age_ms, replica.address, replica.address_of_first,
         replica.can_write_hosts, replica.can_search_domain, replica.gpus);
}

void Codec::Field(Naming& naming) { Fields(naming.name, naming.address, naming.hosts); }

void Codec::Field(Vacancies& vacancies) {
  Fields(vacancies.free, vacancies.steps);
  if (vacancies.free.size() != vacancies.steps.size()) failed_ = true;
}

}  // namespace jobglot::run
