# What the daemon and the command line need beyond the engine: gRPC's generated code, and a main.

find_package(gRPC CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
if(JOBGLOT_QUICK)
  # gRPC brings -pthread by way of RE2, and Clang then refuses the precompiled header.
  set_property(TARGET re2::re2 PROPERTY INTERFACE_COMPILE_OPTIONS "")
endif()

find_path(JOBGLOT_GRPC_PROTO_DIR grpc/health/v1/health.proto REQUIRED
  PATHS /usr/share/grpc-proto DOC "The root of gRPC's own proto files")
find_path(JOBGLOT_GOOGLEAPIS_DIR google/rpc/status.proto REQUIRED
  PATHS /usr/share/gocode/src/github.com/gogo/googleapis DOC "The root of Google's API proto files")

# jobglot_protoc(TARGET ROOT PROTO INFIX FLAG...) adds the code that protoc makes of ROOT/PROTO.
function(jobglot_protoc target root proto infix)
  string(REGEX REPLACE "\\.proto$" ${infix} stem ${JOBGLOT_GENERATED}/${proto})
  add_custom_command(OUTPUT ${stem}.cc ${stem}.h
    COMMAND protobuf::protoc ${ARGN} -I${root} ${root}/${proto}
    DEPENDS ${root}/${proto})
  target_sources(${target} PRIVATE ${stem}.cc ${stem}.h)
endfunction()

add_library(jobglot_grpc STATIC)
target_link_libraries(jobglot_grpc PUBLIC jobglot_proto gRPC::grpc++)
jobglot_protoc(jobglot_grpc ${PROJECT_SOURCE_DIR}/proto jobglot/v1/translation_service.proto .grpc.pb
  --grpc_out=${JOBGLOT_GENERATED} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
jobglot_protoc(jobglot_grpc ${JOBGLOT_GOOGLEAPIS_DIR} google/rpc/status.proto .pb
  --cpp_out=${JOBGLOT_GENERATED})
jobglot_protoc(jobglot_grpc ${JOBGLOT_GRPC_PROTO_DIR} grpc/health/v1/health.proto .pb
  --cpp_out=${JOBGLOT_GENERATED})

# An allocator that is faster than the C library's, most of all with several threads. The sanitizers
# bring their own.
add_library(jobglot_allocator INTERFACE)
if(NOT JOBGLOT_SANITIZE)
  find_library(JOBGLOT_MIMALLOC mimalloc REQUIRED)
  target_link_libraries(jobglot_allocator INTERFACE ${JOBGLOT_MIMALLOC})
endif()

# jobglot_program(NAME DEPENDENCY...) makes the program NAME of this folder's sources.
function(jobglot_program name)
  file(GLOB sources CONFIGURE_DEPENDS *.cc)
  add_executable(${name} ${sources})
  target_link_libraries(${name} PRIVATE ${ARGN} CLI11::CLI11)
  # gRPC names dozens of libraries, and each one that is loaded delays the start.
  target_link_options(${name} PRIVATE LINKER:--as-needed)
  target_compile_definitions(${name} PRIVATE JOBGLOT_VERSION="${PROJECT_VERSION}")
  jobglot_configure(${name})
endfunction()
