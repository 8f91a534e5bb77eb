// The runtime's libFuzzer program. FUZZ_TARGET is runtime-wire or runtime-options.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "runtime/base/environment.h"
#include "runtime/base/system.h"
#include "tests/runtime/checks/checks.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  namespace run = jobglot::run;
  static const auto check =
      run::GetVariable("FUZZ_TARGET") == "runtime-wire" ? run::CheckWire : run::CheckOptions;
  const std::string_view fault = check({reinterpret_cast<const char*>(data), size});
  if (fault.empty()) return 0;
  run::PrintError({"FAULT: ", fault});
  abort();
}
