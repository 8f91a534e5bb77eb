// The few functions that libstdc++'s headers expect from its library. The static program cannot
// link that library, which is built for glibc. Without exceptions, each failure ends the program.
#include <unistd.h>

#include <cstdlib>
#include <new>
#include <string_view>

namespace {

[[noreturn]] void AbortBecause(std::string_view reason) {
  for (const std::string_view part : {{"jobglot-run: "}, reason, {"\n"}}) {
    if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
  }
  abort();
}

}  // namespace

// NOLINTBEGIN(bugprone-*, readability-*): the library chose these names and signatures.
void* operator new(size_t size) {
  void* memory = malloc(size);
  if (memory == nullptr) AbortBecause("out of memory");
  return memory;
}
void* operator new(size_t size, const std::nothrow_t&) noexcept { return malloc(size); }
void* operator new[](size_t size) { return operator new(size); }
void operator delete(void* memory) noexcept { free(memory); }
void operator delete(void* memory, size_t) noexcept { free(memory); }
void operator delete[](void* memory) noexcept { free(memory); }
void operator delete[](void* memory, size_t) noexcept { free(memory); }

extern "C" void __cxa_pure_virtual() { AbortBecause("a pure virtual function was called"); }

namespace std {

const nothrow_t nothrow{};

void __throw_bad_alloc() { AbortBecause("out of memory"); }
void __throw_bad_array_new_length() { AbortBecause("out of memory"); }
void __throw_bad_function_call() { AbortBecause("an empty function was called"); }
void __throw_length_error(const char* what) { AbortBecause(what); }
void __throw_logic_error(const char* what) { AbortBecause(what); }
void __throw_out_of_range(const char* what) { AbortBecause(what); }
// NOLINTNEXTLINE(modernize-avoid-variadic-functions): libstdc++ declares it so.
void __throw_out_of_range_fmt(const char* what, ...) { AbortBecause(what); }

}  // namespace std
// NOLINTEND(bugprone-*, readability-*)
