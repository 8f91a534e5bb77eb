// squeue, sinfo and scancel. The queue that they see holds only this job, on its own nodes.
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "runtime/base/text.h"
#include "runtime/client/client.h"
#include "runtime/job/state.h"
#include "runtime/slurm/commands.h"
#include "runtime/slurm/job_fields.h"
#include "runtime/slurm/job_variables.h"
#include "runtime/slurm/notation.h"

namespace jobglot::run::slurm {
namespace {

// A row is a column's letter for --format, its name for --Format, its heading and its value.
constexpr std::string_view kQueueColumns =
    "i jobarrayid JOBID {QueueId}\n"
    "A jobid JOBID {SLURM_JOB_ID}\n"
    "F arrayjobid ARRAY_JOB_ID {ArrayJobId}\n"
    "K arraytaskid ARRAY_TASK_ID {ArrayTaskId}\n"
    "j name NAME {SLURM_JOB_NAME}\n"
    "u username USER {SLURM_JOB_USER}\n"
    "P partition PARTITION {SLURM_JOB_PARTITION}\n"
    "T state STATE RUNNING\n"
    "t statecompact ST R\n"
    "M timeused TIME {RunTime}\n"
    "l timelimit TIME_LIMIT {TimeLimit}\n"
    "L timeleft TIME_LEFT {TimeLeft}\n"
    "S starttime START_TIME {StartTime}\n"
    "e endtime END_TIME {EndTime}\n"
    "D numnodes NODES {SLURM_JOB_NUM_NODES}\n"
    "C numcpus CPUS {NumCPUs}\n"
    "N nodelist NODELIST {SLURM_JOB_NODELIST}\n"
    "R reasonlist NODELIST(REASON) {SLURM_JOB_NODELIST}\n"
    "B batchhost EXEC_HOST {SLURMD_NODENAME}\n"
    "o command COMMAND {Command}\n"
    "Z workdir WORK_DIR {WorkDir}\n";

// Takes an option's letter or name off `word`, and returns its word among `known`, if any.
std::string_view ConsumeOption(std::string_view& word, bool is_long, std::string_view known) {
  const std::string_view given = is_long ? ConsumeUntil(word, '=') : word.substr(0, 1);
  if (!is_long) word.remove_prefix(1);
  while (!known.empty() && !given.empty()) {
    const std::string_view row = ConsumeUntil(known, ' ');
    if (row.substr(is_long ? 1 : 0).starts_with(given)) return row;
  }
  return {};
}

// A command's options and operands, and the job that it runs in.
struct Call {
  // `known` has a word for each option: its letter, its name, and "=" if it takes a value.
  bool Start(std::string_view command, const Words& arguments, std::string_view known) {
    name = command;
    for (size_t at = 0; at < arguments.size();) {
      std::string_view word = arguments[at++];
      const bool is_long = ConsumePrefix(word, "--");
      if (!is_long && !ConsumePrefix(word, "-")) {
        AddWord(operands, {word});
        continue;
      }
      while (!word.empty()) {
        const std::string_view row = ConsumeOption(word, is_long, known);
        if (row.empty()) return Refuse({"the option '", arguments[at - 1], "'", kNeedsSlurm});
        std::string_view value;
        if (row.ends_with('=') || is_long) value.swap(word);
        if (row.ends_with('=') && value.empty() && at < arguments.size()) value = arguments[at++];
        options.Set(row.substr(0, 1), value);
      }
    }
    if (options.Has("V")) PrintLine({kVersionLine});
    std::string error;
    return !options.Has("V") && (client.Connect(error) || Refuse({error}));
  }

  bool Refuse(Pieces pieces) {
    PrintError({name, ": error: ", Cat(pieces)});
    status = 1;
    return false;
  }

  std::string_view name;
  Environment options;  // By their letters.
  Words operands;
  Client client;
  int status = 0;
};

struct Table {
  // Adds the column with this letter or name. `size` is [.]WIDTH, where the dot aligns right.
  bool AddColumn(std::string_view wanted, std::string_view size, int64_t width) {
    constexpr int64_t kWidest = 1024;
    const bool right = ConsumePrefix(size, ".");
    width = std::min(ConsumeNumber(size).value_or(width), kWidest);
    for (std::string_view rows = kQueueColumns; !rows.empty();) {
      std::string_view row = ConsumeUntil(rows, '\n');
      const bool by_letter = ConsumeUntil(row, ' ') == wanted;
      if (!EqualsIgnoringCase(ConsumeUntil(row, ' '), wanted) && !by_letter) continue;
      for (std::string& line : lines) {
        const std::string cell = FillFields(ConsumeUntil(row, ' '), fields);
        const std::string_view shown =
            std::string_view(cell).substr(0, width > 0 ? width : cell.size());
        if (!right) line += shown;
        for (int64_t filled = shown.size(); filled < width; ++filled) line += ' ';
        if (right) line += shown;
      }
      AddText(size);
      return true;
    }
    return false;
  }
  void AddText(std::string_view text) {
    for (std::string& line : lines) line += text;
  }

  Environment fields;
  std::string lines[2];  // The heading and the job.
};

int PrintQueue(Call& call, std::string_view format) {
  Table table = {JobFields(call.client.job(), true)};
  std::string_view column;
  bool known = true;
  if (call.options.Has("O")) {
    for (std::string_view columns = call.options.Get("O"); known && !columns.empty();) {
      std::string_view size = ConsumeUntil(columns, ',');
      const int width = size.find(':') == std::string_view::npos ? 20 : 0;
      column = ConsumeUntil(size, ':');
      known = table.AddColumn(column, size, width);
    }
    format = {};
  }
  if (call.options.Has("o")) format = call.options.Get("o");
  while (known && !format.empty()) {
    table.AddText(ConsumeUntil(format, '%'));
    const size_t at = format.find_first_not_of(".0123456789");
    if (at == std::string_view::npos) break;
    column = format.substr(at, 1);
    known = table.AddColumn(column, format.substr(0, at), 0);
    format.remove_prefix(at + 1);
  }
  if (!known) return !call.Refuse({"the column '", column, "'", kNeedsSlurm});
  if (!call.options.Has("h")) PrintLine({table.lines[0]});
  PrintLine({table.lines[1]});
  return 0;
}

}  // namespace

int Squeue(const Words& arguments) {
  Call call;
  if (!call.Start("squeue", arguments, "jjobs= hnoheader oformat= OFormat= Vversion"))
    return call.status;
  // Any other question is about the cluster's queue, and an answer from here would mislead.
  if (GroupWithId(call.options.Get("j"), call.client.job()) != 0) {
    return !call.Refuse({"any job but the one in -j $SLURM_JOB_ID", kNeedsSlurm});
  }
  return PrintQueue(call, "%.18i %.9P %.8j %.8u %.2t %.10M %.6D %R");
}

int Sinfo(const Words& arguments) {
  Call call;
  if (!call.Start("sinfo", arguments, "hnoheader Vversion")) return call.status;
  return PrintQueue(call, "%9P %.10l %.6D %N");
}

int Scancel(const Words& arguments) {
  Call call;
  if (!call.Start("scancel", arguments, "ssignal= bbatch ffull Qquiet vverbose Vversion"))
    return call.status;
  const int signal = call.options.Has("s") ? ParseSignal(call.options.Get("s")) : SIGKILL;
  if (signal < 0) return !call.Refuse({"Unknown job signal: ", call.options.Get("s")});
  if (call.operands.empty()) return !call.Refuse({"No job identification provided"});
  for (std::string_view step : call.operands) {
    const std::string_view id = ConsumeUntil(step, '.');
    const bool script = step == "batch" || call.options.Has("b");
    const bool full = call.options.Has("f");
    if (GroupWithId(id, call.client.job()) != 0) {
      call.Refuse({"signalling another job, ", id, ",", kNeedsSlurm});
    } else if (!step.empty() && !script) {
      const int64_t number = ParseNumber(step).value_or(INT32_MAX);
      if (number >= INT32_MAX || !call.client.SignalStep(signal, number)) {
        call.Refuse(
            {"Kill job error on job step id ", id, ".", step, ": Invalid job id specified"});
      }
    } else if (signal == SIGKILL && !script) {
      call.client.Cancel();
    } else {
      call.client.SignalJob(signal, script || full, !script || full);
    }
  }
  return call.status;
}

}  // namespace jobglot::run::slurm
