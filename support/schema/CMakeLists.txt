# JSON Schema and OpenAPI, made from the protos. Generated code keeps no comments, so the descriptors
# are embedded once more, with them.
jobglot_library(schema jobglot_document)

file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/jobglot/v1/*.proto)
set(descriptors ${JOBGLOT_GENERATED}/api.binpb)
add_custom_command(OUTPUT ${descriptors} DEPENDS ${protos}
  COMMAND protobuf::protoc -I${PROJECT_SOURCE_DIR}/proto --include_source_info --include_imports
          --descriptor_set_out=${descriptors} jobglot/v1/translation_service.proto)
set(unit ${CMAKE_CURRENT_BINARY_DIR}/descriptors.cc)
file(CONFIGURE OUTPUT ${unit} CONTENT [[
asm(R"(.pushsection .rodata
.globl jobglot_descriptors, jobglot_descriptors_end
jobglot_descriptors: .incbin "${descriptors}"
jobglot_descriptors_end:
.popsection)");
]])
target_sources(jobglot_schema PRIVATE ${unit} ${descriptors})
set_source_files_properties(${unit} PROPERTIES OBJECT_DEPENDS ${descriptors} COMPILE_OPTIONS -fno-lto
  SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
