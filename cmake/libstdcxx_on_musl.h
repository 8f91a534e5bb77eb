// The first include of the static jobglot-run. Debian's libstdc++ headers are set up for glibc;
// this makes the ones that need no library compile against musl.
#ifndef JOBGLOT_CMAKE_LIBSTDCXX_ON_MUSL_H_
#define JOBGLOT_CMAKE_LIBSTDCXX_ON_MUSL_H_

#define __GLIBC_PREREQ(major, minor) 0
#define __locale_t locale_t
#include <bits/c++config.h>

// The runtime has one thread.
#undef _GLIBCXX_HAS_GTHREADS
#undef _GLIBCXX_HAVE_LINUX_FUTEX

// <memory> includes <ostream>, whose tables of characters are glibc's. Declarations are enough.
#define _GLIBCXX_OSTREAM
#include <iosfwd>
#include <string_view>

// When it optimises for size, GCC calls this for every literal, which takes a twentieth more code.
template <>
[[gnu::always_inline,
  gnu::nonnull]] constexpr std::string_view::basic_string_view(const char* text) noexcept
    : _M_len(__builtin_strlen(text)), _M_str(text) {}

#endif  // JOBGLOT_CMAKE_LIBSTDCXX_ON_MUSL_H_
