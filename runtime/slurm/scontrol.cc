// scontrol: host lists, the job's own record and nodes, and requeueing.
#include <cstddef>
#include <iterator>
#include <optional>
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

// The lines of a record are parted by "|".
constexpr std::string_view kJobRecord =
    "JobName={SLURM_JOB_NAME}|"
    "UserId={SLURM_JOB_USER}({SLURM_JOB_UID})|"
    "Account={SLURM_JOB_ACCOUNT} QOS={SLURM_JOB_QOS}|"
    "JobState=RUNNING Reason=None Dependency=(null)|"
    "Requeue={Requeue} Restarts={Restarts} BatchFlag=1 Reboot=0 ExitCode=0:0|"
    "RunTime={RunTime} TimeLimit={TimeLimit} TimeMin=N/A|"
    "StartTime={StartTime} EndTime={EndTime} Deadline=N/A|"
    "Partition={SLURM_JOB_PARTITION}|"
    "ReqNodeList=(null) ExcNodeList=(null)|"
    "NodeList={SLURM_JOB_NODELIST}|"
    "BatchHost={SLURMD_NODENAME}|"
    "NumNodes={SLURM_JOB_NUM_NODES} NumCPUs={NumCPUs} NumTasks={NumTasks} CPUs/Task={CpusPerTask}|"
    "Command={Command}|WorkDir={WorkDir}|StdErr={StdErr}|StdIn={StdIn}|StdOut={StdOut}";

// Whether `word` is `name`, or at least `shortest` letters from its start.
bool Abbreviates(std::string_view word, std::string_view name, size_t shortest) {
  return word.size() >= shortest && EqualsIgnoringCase(word, name.substr(0, word.size()));
}

int Complain(Pieces pieces) {
  PrintError(pieces);
  return 1;
}

int ShowHosts(std::string_view what, std::string_view list) {
  std::optional<std::string> file;
  if (list.starts_with('/')) file = ReadFile(Cat({list}));
  Words hosts;
  if ((list.starts_with('/') && !file) || !ExpandHosts(file ? *file : list, hosts)) {
    return Complain({"Invalid hostlist: ", list});
  }
  if (Abbreviates(what, "hostnames", 5)) {
    if (!hosts.empty()) PrintLine({Join(hosts, "\n")});
    return 0;
  }
  if (!Abbreviates(what, "hostlist", 5)) SortHosts(hosts);
  PrintLine({CompressHosts(hosts)});
  return 0;
}

int ShowJob(const JobState& job, std::string_view id, std::string_view line_break) {
  if (!id.empty() && GroupWithId(id, job) != 0 && ParseNumber(id) != job.id) {
    return Complain({"slurm_load_jobs error: Invalid job id specified"});
  }
  const std::string record =
      Cat({"JobId={SLURM_JOB_ID} ",
           job.array_index < 0 ? "" : "ArrayJobId={ArrayJobId} ArrayTaskId={ArrayTaskId} ",
           ReplaceAll(kJobRecord, "|", line_break), line_break == " " ? "" : "\n"});
  PrintLine({FillFields(record, JobFields(job, false))});
  return 0;
}

int ShowNodes(const JobState& job, std::string_view list, std::string_view line_break) {
  Words wanted;
  ExpandHosts(list, wanted);
  size_t shown = 0;
  for (const Node& node : job.nodes) {
    if (!list.empty() && IndexOf(wanted, node.name) < 0) continue;
    ++shown;
    PrintLine({"NodeName=",      node.name,         line_break,
               "CPUAlloc=",      node.total.cpus,   " CPUTot=",
               node.total.cpus,  line_break,        "Gres=gpu:",
               node.gpus.size(), line_break,        "NodeAddr=",
               node.address,     " NodeHostName=",  node.name,
               line_break,       "RealMemory=",     node.total.memory_mb,
               line_break,       "State=ALLOCATED", line_break == " " ? "" : "\n"});
  }
  return shown > 0 && shown >= wanted.size() ? 0 : Complain({"Node ", list, " not found"});
}

int Requeue(Client& client, std::string_view id) {
  if (GroupWithId(id, client.job()) < 0) return Complain({"Invalid job id specified for job ", id});
  return client.Requeue() ? 0
                          : Complain({"Requested operation is presently disabled for job ", id});
}

struct CommandLine {
  explicit CommandLine(const Words& arguments) {
    for (const std::string_view word : arguments) {
      version |= word == "-V" || word == "--version" || (count == 0 && word == "version");
      if (word.starts_with('-')) {
        const bool one_line = word.starts_with("--") ? word.starts_with("--o")
                                                     : word.find('o') != std::string_view::npos;
        if (one_line) line_break = " ";
        understood &= !word.starts_with("--json") && !word.starts_with("--yaml");
      } else if (count < std::size(words)) {
        words[count++] = word;
      } else {
        understood = false;
      }
    }
  }

  std::string_view words[3];  // Those that are not options.
  size_t count = 0;
  std::string_view line_break = "\n   ";
  bool version = false;
  bool understood = true;
};

}  // namespace

int Scontrol(const Words& arguments) {
  const auto [words, count, line_break, version, understood] = CommandLine(arguments);
  if (version) {
    PrintLine({kVersionLine});
    return 0;
  }
  const bool show = understood && Abbreviates(words[0], "show", 3);
  std::string_view subject = words[1];
  const std::string_view what = ConsumeUntil(subject, '=');
  if (count == 3) subject = words[2];
  if (show && (Abbreviates(what, "hostnames", 5) || Abbreviates(what, "hostlistsorted", 5))) {
    return ShowHosts(what, count == 3 ? subject : GetVariable("SLURM_JOB_NODELIST"));
  }
  Client client;
  if (std::string error; !client.Connect(error)) return Complain({"scontrol: error: ", error});
  if (show && (Abbreviates(what, "jobs", 1) || Abbreviates(what, "jobid", 1))) {
    return ShowJob(client.job(), subject, line_break);
  }
  if (show && Abbreviates(what, "nodes", 1)) return ShowNodes(client.job(), subject, line_break);
  if (understood && count == 2 && Abbreviates(words[0], "requeue", 3)) {
    return Requeue(client, subject.empty() ? what : subject);
  }
  return Complain({"scontrol: error: '", Join(arguments, " "), "'", kNeedsSlurm,
                   ". It can show hostnames, hostlist, job and node, and requeue this job."});
}

}  // namespace jobglot::run::slurm
