# Profile-guided optimisation, for release builds with Clang 14.
#
# tuning.profdata says how often each branch was taken while `./dev tune` translated the examples. A
# function that has changed since is compiled as if there were no such file.

option(JOBGLOT_COUNT_BRANCHES "Build programs that count their branches, for ./dev tune" OFF)
if(NOT "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
   MATCHES "^Release Clang 14\\.")
  return()
endif()

# Keeps the build folder's path out of the names of functions.
add_compile_options("SHELL:-mllvm -static-func-full-module-prefix=false")
if(JOBGLOT_COUNT_BRANCHES)
  add_compile_options(-fprofile-generate)
  add_link_options(-fprofile-generate)
else()
  set(counts ${CMAKE_CURRENT_LIST_DIR}/tuning.profdata)
  add_compile_options(-fprofile-use=${counts} -Wno-backend-plugin)
  # Clang does not list the file among an object's inputs, so new counts must change the command.
  file(SHA256 ${counts} digest)
  add_compile_definitions(JOBGLOT_TUNING=${digest})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${counts})
endif()
