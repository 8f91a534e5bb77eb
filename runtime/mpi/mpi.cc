#include "runtime/mpi/mpi.h"

namespace jobglot::run::mpi {

struct World {};
const std::span<const Command> kCommands;
void Prepare(JobState&) {}
bool IsType(std::string_view type) { return type.empty() || type == "none" || type == "pmi2" || type.starts_with("pmix"); }
Step::Step(Client&, std::string_view, Launch&, std::vector<Task>&) {}
Step::~Step() = default;
void Step::Handle(const Event&) {}
int Step::Status(int of_tasks) const { return of_tasks; }

}  // namespace jobglot::run::mpi
