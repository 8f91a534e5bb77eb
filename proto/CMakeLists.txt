# The messages, without gRPC, so that a program can embed the engine alone.

file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} jobglot/v1/*.proto)
list(TRANSFORM protos REPLACE "(.*)\\.proto$" "${JOBGLOT_GENERATED}/\\1.pb.cc" OUTPUT_VARIABLE sources)
list(TRANSFORM protos REPLACE "(.*)\\.proto$" "${JOBGLOT_GENERATED}/\\1.pb.h" OUTPUT_VARIABLE headers)
file(MAKE_DIRECTORY ${JOBGLOT_GENERATED})
add_custom_command(OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc --cpp_out=${JOBGLOT_GENERATED} -I. ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${protos})

add_library(jobglot_proto STATIC ${sources} ${headers})
target_include_directories(jobglot_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${JOBGLOT_GENERATED}>)
target_link_libraries(jobglot_proto PUBLIC protobuf::libprotobuf)
