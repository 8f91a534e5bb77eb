// Signals for the processes that the runtime has started, and for no others.
#ifndef JOBGLOT_RUNTIME_TASKS_PROCESS_TREE_H_
#define JOBGLOT_RUNTIME_TASKS_PROCESS_TREE_H_

#include <vector>

namespace jobglot::run {

// Makes orphans this process's children, so that none leaves its tree.
void AdoptOrphans();

// Signals each descendant once, even one that is being forked. Fails if /proc does not tell.
bool SignalDescendants(int signal);

// Signals the descendants that are in one of these sessions, and theirs. Fails likewise.
bool SignalSessions(int signal, const std::vector<int>& sessions);

}  // namespace jobglot::run

#endif  // JOBGLOT_RUNTIME_TASKS_PROCESS_TREE_H_
