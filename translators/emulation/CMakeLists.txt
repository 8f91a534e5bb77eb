# What a job needs when it leaves the manager that it was written for: the JOBGLOT_ variables, the
# runtime, the amounts of whole nodes and, in survey/, what of a script cannot travel. It knows no
# particular manager. It may use core/, document/ and shell/.
jobglot_library(emulation jobglot_core jobglot_document jobglot_shell)
add_subdirectory(survey)

# The runtime's bytes get a unit of their own, so that a change to it compiles nothing else.
set(assembly "")
set(files "")
foreach(architecture amd64 arm64)
  set(name jobglot-run-${architecture})
  set(bytes ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  set(xz ${JOBGLOT_GENERATED}/${name}.xz)
  set(gz ${JOBGLOT_GENERATED}/${name}.gz)
  foreach(form bytes xz gz)
    set(symbol jobglot_runtime_${architecture}_${form})
    string(APPEND assembly ".globl ${symbol}, ${symbol}_end\n.hidden ${symbol}, ${symbol}_end\n${symbol}:\n")
    if(TARGET ${name})
      string(APPEND assembly ".incbin \"${${form}}\"\n")
      list(APPEND files ${${form}})
      add_dependencies(jobglot_emulation ${name})
    endif()
    string(APPEND assembly "${symbol}_end:\n")
  endforeach()
endforeach()
set(unit ${CMAKE_CURRENT_BINARY_DIR}/runtime_bytes.cc)
file(CONFIGURE OUTPUT ${unit} CONTENT "asm(R\"(.pushsection .rodata\n${assembly}.popsection)\");\n")
target_sources(jobglot_emulation PRIVATE ${unit})
set_source_files_properties(${unit} PROPERTIES OBJECT_DEPENDS "${files}" COMPILE_OPTIONS -fno-lto
  SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
