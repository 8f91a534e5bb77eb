#include "runtime/slurm/job_fields.h"

#include <algorithm>
#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>

#include "runtime/base/environment.h"
#include "runtime/base/text.h"
#include "runtime/job/state.h"
#include "runtime/slurm/notation.h"

namespace jobglot::run::slurm {

Environment JobFields(const JobState& job, bool brief) {
  Environment fields = job.variables;
  const int64_t run_time = std::max<int64_t>(time(nullptr) - job.start_time, 0);

  fields.Set("RunTime", FormatDuration(run_time, brief));
  fields.Set("StartTime", FormatDate(job.start_time));
  if (job.time_limit > 0) {
    fields.Set("TimeLimit", FormatDuration(job.time_limit, brief));
    fields.Set("TimeLeft", FormatDuration(std::max<int64_t>(job.time_limit - run_time, 0), brief));
    fields.Set("EndTime", FormatDate(job.start_time + job.time_limit));
  } else {
    fields.Set("TimeLimit", "UNLIMITED");
    fields.Set("TimeLeft", "UNLIMITED");
    fields.Set("EndTime", brief ? "NONE" : "Unknown");
  }
  fields.Set("Requeue", job.may_requeue);
  fields.Set("Restarts", job.restarts);
  int64_t cpus = 0;
  int64_t nodes = 0;
  for (const Node& node : job.nodes) {
    cpus += node.group == 0 ? node.total.cpus : 0;
    nodes += node.group == 0 ? 1 : 0;
  }
  fields.Set("NumCPUs", cpus);
  fields.Set("NumTasks", fields.Number("SLURM_NTASKS", nodes));
  fields.Set("CpusPerTask", fields.Number("SLURM_CPUS_PER_TASK", 1));
  fields.Set("Command", job.command);
  fields.Set("WorkDir", job.folder);
  const auto set_file = [&](std::string_view name, const std::string& file, const char* fallback) {
    const char* path = file.empty() ? fallback : file.c_str();
    fields.Set(name, path[0] == '/' ? Piece(path) : Cat({job.folder, "/", path}));
  };
  set_file("StdIn", job.input, "/dev/null");
  set_file("StdOut", job.output, "/dev/stdout");
  set_file("StdErr", job.error.empty() ? job.output : job.error, "/dev/stderr");
  const bool in_array = job.array_index >= 0;
  fields.Set("ArrayJobId", in_array ? job.id : fields.Number("SLURM_JOB_ID", 0));
  fields.Set("ArrayTaskId", in_array ? Piece(job.array_index) : "N/A");
  fields.Set("QueueId",
             in_array ? Cat({job.id, "_", job.array_index}) : Piece(fields.Get("SLURM_JOB_ID")));
  return fields;
}

std::string FillFields(std::string_view text, const Environment& fields) {
  std::string filled;
  while (!text.empty()) {
    Append(filled, {ConsumeUntil(text, '{')});
    const std::string_view name = ConsumeUntil(text, '}');
    if (!name.empty()) Append(filled, {fields.Has(name) ? fields.Get(name) : "(null)"});
  }
  return filled;
}

}  // namespace jobglot::run::slurm
