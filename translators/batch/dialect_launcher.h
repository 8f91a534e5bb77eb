// How the body of a script starts containers on a manager that has only a remote shell.

namespace jobglot::batch {

// The dialect must outlive the result. Its shell relies on the variables of start_block.h.
Launcher LauncherOf(const Dialect& dialect);

}  // namespace jobglot::batch
