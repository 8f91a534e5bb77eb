// Slurm's notations for lists of hosts, counts, times and file names.
#ifndef JOBGLOT_RUNTIME_SLURM_NOTATION_H_
#define JOBGLOT_RUNTIME_SLURM_NOTATION_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/base/environment.h"
#include "runtime/base/text.h"
#include "runtime/job/manager.h"
#include "runtime/job/settings.h"
#include "runtime/job/state.h"

namespace jobglot::run::slurm {

// Adds the names of a list such as "a[1-2,5],b" to `hosts`. Fails if it is malformed or too long.
bool ExpandHosts(std::string_view list, Words& hosts);
// The reverse. The order and repeated names are kept.
std::string CompressHosts(const Words& hosts);
// Sorts by the text before the last digits, and then by those.
void SortHosts(Words& hosts);
// The list for a variable. It has no ranges unless it would be too long for the environment: JAX
// and Open MPI lose what follows a bracket, and many scripts cut at the first comma.
std::string HostsForVariable(const Words& hosts);

// {4, 4, 2} is "4(x2),2".
std::string CompressCounts(const std::vector<int>& counts);
// The count at a position of such a list. `fallback` if there is none.
int64_t CountAt(std::string_view list, int position, int64_t fallback);

// Each of these gives -1 for text that is not valid.
int64_t ParseMegabytes(std::string_view text);
// A time limit such as "90", "1:30:00" or "2-12", rounded up. It is 0 for "UNLIMITED".
int64_t ParseMinutes(std::string_view text);
// A number, "USR1" or "SIGUSR1".
int ParseSignal(std::string_view text);
// The GPUs in "2", "a100:2" or "a100:1,v100:1".
int64_t ParseGpus(std::string_view text);

// Reads sbatch's [R:][B:]SIGNAL[@SECONDS] into the plan. Empty text asks for no signal.
bool PlanWarning(std::string_view option, Plan& plan, std::string& error);

// [DAYS-]HH:MM:SS, or with `brief` without hours that are zero, as squeue has it.
std::string FormatDuration(int64_t seconds, bool brief);
// As 2025-01-31T23:59:00, in UTC.
std::string FormatDate(int64_t seconds);

// Fills in a name such as "%x-%j.%t.out" from a task's variables.
std::string ExpandFileName(std::string_view pattern, const Environment& variables);
// Sets the script's input, output and error files from their patterns in the settings.
void NameScriptFiles(const Settings& settings, const Environment& variables, JobState& job);

bool EqualsIgnoringCase(std::string_view a, std::string_view b);

}  // namespace jobglot::run::slurm

#endif  // JOBGLOT_RUNTIME_SLURM_NOTATION_H_
