# One target for each folder, made of the files in it.
#
# A folder is compiled and linted as one unit, because parsing Protobuf's and Abseil's headers costs more
# than most files do. So the names in a folder's unnamed namespaces must differ from file to file.

set(JOBGLOT_GENERATED ${PROJECT_BINARY_DIR}/generated)

# Debian's libraries are built with NDEBUG, and the inline code in their headers must agree with them.
add_compile_definitions(NDEBUG)

function(jobglot_configure target)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_include_directories(${target} SYSTEM PUBLIC $<BUILD_INTERFACE:${JOBGLOT_GENERATED}>)
  # -Wrestrict is off because GCC 12 raises it falsely for std::string.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> $<$<BOOL:${JOBGLOT_WERROR}>:-Werror>)
  if(NOT JOBGLOT_QUICK)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  elseif(target STREQUAL "jobglot_core")
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cmake/precompiled.h)
  elseif(TARGET jobglot_core) # The runtime comes before it, and includes none of those headers.
    target_precompile_headers(${target} REUSE_FROM jobglot_core)
  endif()
endfunction()

# Makes each file in the folder's embedded/ a constant in "FOLDER/embedded.h": run_script.sh becomes
# jobglot::NAME::embedded::kRunScriptSh, where NAME is the folder's own name.
function(jobglot_embed target)
  file(GLOB files CONFIGURE_DEPENDS embedded/*)
  if(NOT files)
    return()
  endif()
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(header ${JOBGLOT_GENERATED}/${folder}/embedded.h)
  add_custom_command(OUTPUT ${header}
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} -DHEADER=${header}
            -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${files} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
  target_sources(${target} PRIVATE ${header})
endfunction()

# jobglot_library(NAME DEPENDENCY...) makes the library jobglot_NAME of this folder's sources.
function(jobglot_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
  add_library(jobglot_${name} STATIC ${sources})
  target_link_libraries(jobglot_${name} PUBLIC ${ARGN})
  jobglot_configure(jobglot_${name})
  jobglot_embed(jobglot_${name})
endfunction()

# jobglot_test(NAME DEPENDENCY...) makes the GoogleTest program NAME_test of this folder's sources.
function(jobglot_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name}_test ${sources})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  target_link_libraries(${name}_test PRIVATE ${ARGN} GTest::gmock_main)
  jobglot_configure(${name}_test)
  # Optimising a test's own code takes far longer than running it.
  target_compile_options(${name}_test PRIVATE $<$<CONFIG:Release>:-O0>)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# Adds the folder of each CMakeLists.txt that matches one of the patterns, unless it is added already.
function(jobglot_add_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS ${ARGN})
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    get_directory_property(added SUBDIRECTORIES)
    if(NOT folder IN_LIST added)
      add_subdirectory(${folder})
    endif()
  endforeach()
endfunction()
