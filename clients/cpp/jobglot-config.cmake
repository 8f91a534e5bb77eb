# What find_package(jobglot) reads. It gives the target jobglot::engine.

include(CMakeFindDependencyMacro)
find_dependency(Protobuf MODULE)
find_dependency(absl CONFIG)
find_dependency(simdjson CONFIG)
find_dependency(PkgConfig)
pkg_check_modules(libyaml QUIET IMPORTED_TARGET yaml-0.1)
if(NOT libyaml_FOUND)
  set(jobglot_FOUND FALSE)
  set(jobglot_NOT_FOUND_MESSAGE "libyaml is missing; on Debian, install libyaml-dev")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/jobglot-targets.cmake)
