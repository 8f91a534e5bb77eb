cmake_minimum_required(VERSION 3.25)
project(jobglot VERSION 0.1.0 LANGUAGES C CXX)

option(JOBGLOT_TESTS "Build the tests" ON)
option(JOBGLOT_WERROR "Treat compiler warnings as errors" OFF)
option(JOBGLOT_QUICK "Compile file by file against precompiled headers, for short edit cycles" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_package(PkgConfig REQUIRED)
find_package(Protobuf MODULE REQUIRED) # Debian ships no config file for it.
find_package(absl CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET yaml-0.1)

include(cmake/targets.cmake)

add_subdirectory(proto)
add_subdirectory(translators)
if(JOBGLOT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
