# jobglot-run. All of this folder, with those below it, is compiled as one unit.

file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS *.cc)
set(sources ${all_sources})
list(FILTER sources EXCLUDE REGEX "/runtime/(commands/main\\.cc|standalone/[^/]+)$")
add_subdirectory(standalone)

# Against the system's own libraries, for unit tests, the fuzzer, the sanitizers and the linter.
add_library(jobglot_runtime STATIC EXCLUDE_FROM_ALL ${sources} contract.h)
set_target_properties(jobglot_runtime PROPERTIES LINKER_LANGUAGE CXX)
add_executable(jobglot_run_dynamic EXCLUDE_FROM_ALL commands/main.cc)
target_link_libraries(jobglot_run_dynamic PRIVATE jobglot_runtime)
foreach(target jobglot_runtime jobglot_run_dynamic)
  jobglot_configure(${target})
  target_compile_definitions(${target} PRIVATE JOBGLOT_VERSION="${PROJECT_VERSION}")
endforeach()

include(${PROJECT_SOURCE_DIR}/cmake/static_runtime.cmake)
jobglot_static_runtime(amd64 x86_64 "--x86;--lzma2=preset=9e,dict=1MiB,lc=3,pb=0" ${all_sources})
# Without the filter for arm64, which xz before 5.4 cannot read.
jobglot_static_runtime(arm64 aarch64 "--lzma2=preset=9e,dict=1MiB,lc=1,lp=2,pb=2,mf=bt2,nice=32" ${all_sources})

# bin/jobglot-run is the one for this machine.
set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/jobglot-run)
if(JOBGLOT_SANITIZE)
  set_target_properties(jobglot_run_dynamic PROPERTIES OUTPUT_NAME jobglot-run)
  add_custom_target(jobglot-run ALL)
  add_dependencies(jobglot-run jobglot_run_dynamic)
elseif(native_runtime)
  add_custom_command(OUTPUT ${program} DEPENDS ${native_runtime}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${program} # It may be running.
    COMMAND ${CMAKE_COMMAND} -E copy ${native_runtime} ${program})
  add_custom_target(jobglot-run ALL DEPENDS ${program})
  add_dependencies(jobglot-run ${native_target})
endif()
