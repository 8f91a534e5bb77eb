// What must hold for any input to the runtime. The fuzzer and a test of the kept cases call these.
// None starts a process, or opens a file or a connection that its input names.
#ifndef JOBGLOT_TESTS_RUNTIME_CHECKS_CHECKS_H_
#define JOBGLOT_TESTS_RUNTIME_CHECKS_CHECKS_H_

#include <string_view>

namespace jobglot::run {

// Each returns what went wrong, or nothing.

// Takes the bytes as each kind of record, as a reply of DNS, and as a stream of messages.
std::string_view CheckWire(std::string_view bytes);
// The first line is a job's SETTINGS, and the rest are the words of an srun in that job.
std::string_view CheckOptions(std::string_view text);

}  // namespace jobglot::run

#endif  // JOBGLOT_TESTS_RUNTIME_CHECKS_CHECKS_H_
