# Builds jobglot-run against musl, with Debian's GCC for each architecture, whatever compiler the
# rest is built with. So every kind of build embeds the same bytes.

if(DEFINED ENV{XDG_CACHE_HOME})
  set(cache $ENV{XDG_CACHE_HOME})
else()
  set(cache $ENV{HOME}/.cache)
endif()
set(JOBGLOT_MUSL_ROOT ${cache}/jobglot/tools/musl CACHE PATH
  "Where Debian's musl-dev is unpacked, for an architecture whose package is not installed")
find_program(JOBGLOT_XZ xz)

# jobglot_static_runtime(ARCHITECTURE CPU XZ_OPTIONS SOURCE...) makes the target
# jobglot-run-ARCHITECTURE, which builds the program of that name in bin/, and NAME.xz and
# NAME.gz in the generated folder. If CPU is this machine's, it sets `native_runtime` and `native_target`.
function(jobglot_static_runtime architecture cpu xz_options)
  set(name jobglot-run-${architecture})
  find_program(JOBGLOT_GXX_${cpu} ${cpu}-linux-gnu-g++)
  find_path(JOBGLOT_MUSL_${cpu} lib/${cpu}-linux-musl/libc.a
    PATHS /usr ${JOBGLOT_MUSL_ROOT}/usr NO_DEFAULT_PATH)
  set(compiler ${JOBGLOT_GXX_${cpu}})
  set(musl ${JOBGLOT_MUSL_${cpu}})
  if(NOT compiler OR NOT musl OR NOT JOBGLOT_XZ)
    set(problem "${name} needs ${cpu}-linux-gnu-g++, xz and musl-dev for ${architecture}")
    if(JOBGLOT_REQUIRE_RUNTIME)
      message(FATAL_ERROR "${problem}. ./dev build installs them.")
    endif()
    message(STATUS "${problem}. This build goes without it.")
    return()
  endif()

  # Takes libstdc++'s and GCC's own headers from the compiler's list, and musl's in place of glibc's.
  execute_process(COMMAND ${compiler} -xc++ -E -v /dev/null OUTPUT_QUIET ERROR_VARIABLE listing)
  string(REGEX MATCHALL "\n /[^ \n]*/c\\+\\+/[^ \n]*" includes "${listing}")
  execute_process(COMMAND ${compiler} -print-file-name=include OUTPUT_VARIABLE builtin)
  list(APPEND includes ${musl}/include/${cpu}-linux-musl ${builtin})
  list(TRANSFORM includes STRIP)
  list(TRANSFORM includes PREPEND -isystem)

  set(text "")
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH source ${PROJECT_SOURCE_DIR} ${source})
    string(APPEND text "#include \"${source}\"\n")
  endforeach()
  set(unit ${CMAKE_CURRENT_BINARY_DIR}/unit.cc)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}")

  # These passes make code that is larger, or that repeats itself less and so packs worse.
  set(for_size -Oz -fno-inline-functions-called-once -fno-partial-inlining -fno-ipa-cp -fno-ipa-sra
    -fno-ipa-ra -fno-caller-saves -fno-schedule-insns -fno-schedule-insns2 -fno-tree-loop-optimize
    -fno-move-loop-invariants -fno-tree-dominator-opts -fno-optimize-sibling-calls -fno-tree-pre
    -fno-code-hoisting -fno-gcse -fno-thread-jumps -fno-shrink-wrap -fno-if-conversion
    -fomit-frame-pointer -fmerge-all-constants)
  if(cpu STREQUAL x86_64)
    list(APPEND for_size -malign-data=abi)
  else()
    list(APPEND for_size -mcmodel=tiny -fno-section-anchors -fno-schedule-fusion)
  endif()

  set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  add_custom_command(OUTPUT ${object} DEPENDS ${unit} DEPFILE ${object}.d VERBATIM
    COMMENT "Compiling ${name}"
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${compiler} -std=c++20 -c ${unit} -o ${object}
      -MD -MF ${object}.d -nostdinc ${includes} -I${PROJECT_SOURCE_DIR}
      -include cmake/libstdcxx_on_musl.h
      -DNDEBUG -DJOBGLOT_VERSION="${PROJECT_VERSION}" -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=
      -Wall -Wextra -Wno-missing-field-initializers -Wno-restrict
      $<IF:$<BOOL:${JOBGLOT_WERROR}>,-Werror,-Wno-error>
      ${for_size} -fwhole-program -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-pie -fno-ident
      -fno-unwind-tables -fno-asynchronous-unwind-tables -ffunction-sections -fdata-sections)

  # The library that the runtime preloads into MPICH. It names no C library, so it loads with any.
  set(preload ${CMAKE_CURRENT_BINARY_DIR}/ucx_finalize-${architecture})
  set(source ${PROJECT_SOURCE_DIR}/runtime/mpi/ucx_finalize.c)
  file(CONFIGURE OUTPUT ${preload}.s CONTENT [[
.section .note.GNU-stack,"",%progbits
.section .rodata
.globl jobglot_ucx_finalize, jobglot_ucx_finalize_end
jobglot_ucx_finalize: .incbin "${preload}.so"
jobglot_ucx_finalize_end:
]])
  add_custom_command(OUTPUT ${preload}.o DEPENDS ${source} ${preload}.s VERBATIM
    COMMENT "Compiling ucx_finalize for ${architecture}"
    COMMAND ${compiler} -xc ${source} -o ${preload}.so -nostdinc ${includes} -Wall -Wextra
      -Oz -fno-ident -fno-unwind-tables -fno-asynchronous-unwind-tables -shared -fPIC -nostdlib -s
      -Wl,--build-id=none,-z,norelro,-z,noseparate-code,-z,noexecstack
    COMMAND ${compiler} -c ${preload}.s -o ${preload}.o)

  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name})
  set(packed ${JOBGLOT_GENERATED}/${name})
  set(lib ${musl}/lib/${cpu}-linux-musl)
  set(script ${PROJECT_SOURCE_DIR}/cmake/discard.ld)
  add_custom_command(OUTPUT ${program} ${packed}.xz ${packed}.gz VERBATIM
    DEPENDS ${object} ${preload}.o ${lib}/libc.a ${script}
    COMMENT "Linking ${name}"
    COMMAND ${compiler} -static -no-pie -nostdlib -s -o ${program} -Wl,-T,${script}
      -Wl,--gc-sections,--build-id=none,-z,norelro,-z,noseparate-code,-z,noexecstack
      -Wl,--sort-section=alignment # Less padding, so it packs better.
      -Wl,--defsym=__dso_handle=0 # Static destructors name it, and musl ignores it.
      ${lib}/crt1.o ${lib}/crti.o ${object} ${preload}.o
      -Wl,--start-group ${lib}/libc.a -lgcc -Wl,--end-group ${lib}/crtn.o
    COMMAND ${JOBGLOT_XZ} --stdout --threads=1 --check=crc32 ${xz_options} ${program} > ${packed}.xz
    COMMAND gzip --stdout --no-name --best ${program} > ${packed}.gz)
  add_custom_target(${name} ALL DEPENDS ${program} ${packed}.xz ${packed}.gz)
  if(cpu STREQUAL CMAKE_SYSTEM_PROCESSOR)
    set(native_runtime ${program} PARENT_SCOPE)
    set(native_target ${name} PARENT_SCOPE)
  endif()
endfunction()
